// hunch-dicom: from a DICOM file to its stored samples and what says how to show them.
#ifndef HUNCH_TOOLS_HUNCH_DICOM_PROGRAM_H
#define HUNCH_TOOLS_HUNCH_DICOM_PROGRAM_H

#include <gdcmFile.h>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/image/dicom_reply.h"
#include "tools/decoders/exchange.h"

[[noreturn]] inline void damaged(const std::string &cause) {
    decoder_refuse(HUNCH_ERROR_INVALID, "the DICOM file is damaged: %s", cause.c_str());
}

[[noreturn]] inline void unsupported(const std::string &what) {
    decoder_refuse(HUNCH_ERROR_UNSUPPORTED, "the DICOM file %s", what.c_str());
}

struct attribute {
    uint16_t group, element;
    const char *name;

    gdcm::Tag tag() const {
        return gdcm::Tag(group, element);
    }
};

// Each of these reads an attribute's first value. Where it is absent or empty, they give nothing,
// or the fallback.
std::string_view bytes_of(const gdcm::DataSet &set, attribute a);
std::string text_of(const gdcm::DataSet &set, attribute a);
double number_of(const gdcm::DataSet &set, attribute a, double fallback);
gdcm::DataSet item_of(const gdcm::DataSet &set, attribute sequence);
uint16_t word_of(const gdcm::DataSet &set, attribute a, size_t index = 0); // Must be there.

// Every value of an attribute that holds whole numbers as text. None, if any is not one.
std::vector<int32_t> integers_of(const gdcm::DataSet &set, attribute a);

// An enhanced image keeps some attributes in a functional group, and any other at the top.
gdcm::DataSet holder_of(const gdcm::DataSet &set, attribute group);

// Reads a table as viewers do, by what it holds rather than by what it declares. The inputs that it
// may get settle the sign of its first. It is left empty if it has no entries.
struct value_range {
    double low, high;
};
void read_lut(const gdcm::DataSet &set, attribute descriptor, std::string_view data,
              value_range inputs, hn_dicom_lut &lut);

// What the stored values can be.
inline value_range stored_range(const hn_dicom_reply &r) {
    const double count = 1U << r.bits;
    return r.is_signed ? value_range{-count / 2, count / 2 - 1} : value_range{0, count - 1};
}

constexpr attribute PHOTOMETRIC{0x0028, 0x0004, "Photometric Interpretation"};
constexpr attribute PIXEL_DATA{0x7fe0, 0x0010, "Pixel Data"};

struct parsed {
    gdcm::SmartPointer<gdcm::File> file;
    bool run_lengths;          // Whether the transfer syntax is RLE. Other streams name themselves.
    std::string_view in_place; // Pixel Data, if it was left in the bytes and is not in `file`.
};

parsed parse(std::string_view bytes);

// Refuses what is not one image that is meant to be looked at.
void check_kind(const gdcm::DataSet &set);

// Sets the reply's head, and its fields from `bits` to `is_signed`. The samples lie in `dicom`, or
// else in `room`.
std::string_view read_samples(const parsed &dicom, hn_dicom_reply &reply, std::string &room);

inline void put(hn_dicom_text &to, const std::string &text) {
    text.copy(to.text, sizeof to.text - 1);
}

// Sets the reply's fields from `modality` to `age`.
void describe_subject(const gdcm::DataSet &set, hn_dicom_reply &reply);

void describe_shutter(const gdcm::DataSet &image, hn_dicom_reply &reply);

// Sets those and the reply's other fields.
void describe(const gdcm::DataSet &set, hn_dicom_reply &reply);

// By its keyword in the standard, such as "PatientName".
attribute attribute_named(const char *keyword);

// All of an attribute's text, from the data set's character sets into UTF-8.
std::string utf8_of(const gdcm::DataSet &set, attribute a);

// See dicom_reply.h.
std::string identify(const gdcm::DataSet &set);
std::string encode(std::string_view request);

#endif
