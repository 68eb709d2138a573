// The values of attributes.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <gdcmDicts.h>
#include <gdcmGlobal.h>
#include <gdcmSequenceOfItems.h>
#include <sstream>

#include "tools/hunch-dicom/program.h"

constexpr attribute SHARED_GROUPS{0x5200, 0x9229, "Shared Functional Groups Sequence"};
constexpr attribute FRAME_GROUPS{0x5200, 0x9230, "Per-Frame Functional Groups Sequence"};

attribute attribute_named(const char *keyword) {
    gdcm::Tag tag;
    gdcm::Global::GetInstance().GetDicts().GetPublicDict().GetDictEntryByKeyword(keyword, tag);
    if (tag.GetGroup() == UINT16_MAX) {
        unsupported(std::string("needs the attribute ") + keyword + ", which this GDCM lacks");
    }
    return {tag.GetGroup(), tag.GetElement(), keyword};
}

std::string_view bytes_of(const gdcm::DataSet &set, attribute a) {
    const gdcm::ByteValue *value = set.GetDataElement(a.tag()).GetByteValue();
    return value ? std::string_view(value->GetPointer(), value->GetLength()) : "";
}

std::string text_of(const gdcm::DataSet &set, attribute a) {
    std::string_view text = bytes_of(set, a);
    text = text.substr(0, std::min(text.find('\\'), text.find('\0')));
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    return std::string(
        text.substr(std::min(text.find_first_not_of(' '), text.size()), sizeof(hn_dicom_text) - 1));
}

double number_of(const gdcm::DataSet &set, attribute a, double fallback) {
    const std::string text = text_of(set, a);
    char *end = nullptr;
    const double number = strtod(text.c_str(), &end); // This program never sets a locale.
    if (*end || !std::isfinite(number)) {
        damaged(std::string("its ") + a.name + ", \"" + text + "\", is not a number");
    }
    return text.empty() ? fallback : number;
}

gdcm::DataSet item_of(const gdcm::DataSet &set, attribute sequence) {
    const gdcm::DataElement &element = set.GetDataElement(sequence.tag());
    if (element.IsEmpty()) {
        return {};
    }
    const gdcm::SmartPointer<gdcm::SequenceOfItems> items = element.GetValueAsSQ();
    if (!items) {
        damaged(std::string("its ") + sequence.name + " cannot be read");
    }
    return items->GetNumberOfItems() ? items->GetItem(1).GetNestedDataSet() : gdcm::DataSet();
}

// GDCM has put binary values in this machine's order.
uint16_t word_of(const gdcm::DataSet &set, attribute a, size_t index) {
    const std::string_view bytes = bytes_of(set, a);
    uint16_t word = 0;
    if (bytes.size() < (index + 1) * sizeof word) {
        damaged(std::string("its ") + a.name + " is missing or too short");
    }
    memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
    return word;
}

std::vector<int32_t> integers_of(const gdcm::DataSet &set, attribute a) {
    std::istringstream values{std::string(bytes_of(set, a))};
    std::vector<int32_t> numbers;
    for (std::string text; std::getline(values, text, '\\');) {
        char *end = nullptr;
        const double number = strtod(text.c_str(), &end);
        if (end == text.c_str() || !(std::fabs(number) < 1e9)) {
            return {};
        }
        numbers.push_back(static_cast<int32_t>(number));
    }
    return numbers;
}

gdcm::DataSet holder_of(const gdcm::DataSet &set, attribute group) {
    for (const attribute groups : {FRAME_GROUPS, SHARED_GROUPS}) {
        const gdcm::DataSet item = item_of(item_of(set, groups), group);
        if (!item.IsEmpty()) {
            return item;
        }
    }
    return set;
}

// PS3.3 C.11.1.1.1. Devices write the first input as US where it is negative, and as SS where it is
// not, so of its two readings this takes the one that covers more of the inputs.
void read_lut(const gdcm::DataSet &set, attribute descriptor, std::string_view data,
              value_range inputs, hn_dicom_lut &lut) {
    if (bytes_of(set, descriptor).size() < 3 * sizeof(uint16_t) || data.size() < 2) {
        return;
    }
    const size_t declared = static_cast<uint16_t>(word_of(set, descriptor, 0) - 1) + size_t{1};
    const bool packed = word_of(set, descriptor, 2) <= 8 && data.size() <= declared + declared % 2;
    const size_t entry_size = packed ? 1 : 2;
    lut.count = std::min(declared, data.size() / entry_size);
    lut.bits = 8;
    for (size_t i = 0; i < lut.count; i++) {
        memcpy(&lut.entries[i], data.data() + i * entry_size, entry_size);
        while (lut.entries[i] > 1 << lut.bits) { // Some end one past their white.
            lut.bits++;
        }
    }
    const auto covered = [&](double first) {
        return std::min(first + lut.count - 1, inputs.high) - std::max(first, inputs.low);
    };
    const uint16_t first = word_of(set, descriptor, 1);
    const int32_t with_sign = static_cast<int16_t>(first);
    lut.first = covered(with_sign) >= covered(first) ? with_sign : first;
}
