// From attributes as JSON to a DICOM file.
#include <algorithm>
#include <gdcmDicts.h>
#include <gdcmGlobal.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmWriter.h>
#include <jansson.h>
#include <sstream>

#include "tools/hunch-dicom/program.h"

// PS3.5 6.2. A backslash would part a short text into several values.
static std::string fit(std::string text, gdcm::VR vr) {
    const bool is_short = vr == gdcm::VR::LO || vr == gdcm::VR::SH || vr == gdcm::VR::UC;
    if (is_short || vr == gdcm::VR::PN) {
        std::replace(text.begin(), text.end(), '\\', '/');
    }
    const size_t most = vr == gdcm::VR::SH ? 16 : vr == gdcm::VR::LO ? 64 : SIZE_MAX;
    size_t end = 0;
    for (size_t characters = 0; end < text.size(); end++) {
        if ((text[end] & 0xc0) != 0x80 && ++characters > most) {
            break;
        }
    }
    text.resize(end);
    return text.append(end % 2, vr == gdcm::VR::UI ? '\0' : ' ');
}

template <typename number> static std::string binary(number value) {
    return {reinterpret_cast<const char *>(&value), sizeof value};
}

static std::string bytes_for(json_t *value, gdcm::VR vr) {
    if (json_is_string(value)) {
        return fit(json_string_value(value), vr);
    }
    if (json_is_integer(value)) {
        return binary(static_cast<uint16_t>(json_integer_value(value)));
    }
    std::string floats;
    for (size_t i = 0; i < json_array_size(value); i++) {
        floats += binary(static_cast<float>(json_number_value(json_array_get(value, i))));
    }
    return floats;
}

static void fill(json_t *object, gdcm::DataSet &set) {
    const char *keyword = nullptr;
    json_t *value = nullptr;
    json_object_foreach(object, keyword, value) {
        const gdcm::Tag tag = attribute_named(keyword).tag();
        const gdcm::VR vr = gdcm::Global::GetInstance().GetDicts().GetDictEntry(tag).GetVR();
        gdcm::DataElement element(tag, 0, vr);
        if (vr == gdcm::VR::SQ) {
            const gdcm::SmartPointer<gdcm::SequenceOfItems> items = gdcm::SequenceOfItems::New();
            for (size_t i = 0; i < json_array_size(value); i++) {
                fill(json_array_get(value, i),
                     items->AddNewUndefinedLengthItem().GetNestedDataSet());
            }
            element.SetValue(*items);
            element.SetVLToUndefined();
        } else {
            const std::string bytes = bytes_for(value, vr);
            element.SetByteValue(bytes.data(), static_cast<uint32_t>(bytes.size()));
        }
        set.Insert(element);
    }
}

std::string encode(std::string_view request) {
    const size_t end = request.find('\0');
    json_t *json = json_loadb(request.data(), std::min(end, request.size()), 0, nullptr);
    if (!json || end == std::string_view::npos) {
        damaged("its attributes are not JSON");
    }
    gdcm::Writer writer;
    fill(json, writer.GetFile().GetDataSet());
    json_decref(json);
    std::string pixels(request.substr(end + 1));
    if (!pixels.empty()) {
        pixels.append(pixels.size() % 2, '\0');
        gdcm::DataElement element(PIXEL_DATA.tag(), 0, gdcm::VR::OB);
        element.SetByteValue(pixels.data(), static_cast<uint32_t>(pixels.size()));
        writer.GetFile().GetDataSet().Insert(element);
    }
    std::ostringstream file;
    writer.GetFile().GetHeader().SetDataSetTransferSyntax(
        gdcm::TransferSyntax::ExplicitVRLittleEndian);
    writer.SetStream(file);
    if (!writer.Write()) {
        unsupported("could not be written");
    }
    return file.str();
}
