// hunch-dicom: from a DICOM file to its stored samples and what says how to show them. GDCM
// asserts, crashes and loops on bad files, so it runs in this process and never in the caller's.
#ifndef HUNCH_RUNTIME_IMAGE_GDCM_PROGRAM_H
#define HUNCH_RUNTIME_IMAGE_GDCM_PROGRAM_H

#include <gdcmFile.h>
#include <string>
#include <string_view>

#include "runtime/image/gdcm/reply.h"

// Replies with a failure, and ends the process.
[[noreturn]] void refuse(hunch_status status, const std::string &message);

[[noreturn]] inline void damaged(const std::string &cause) {
    refuse(HUNCH_ERROR_INVALID, "the DICOM file is damaged: " + cause);
}

[[noreturn]] inline void unsupported(const std::string &what) {
    refuse(HUNCH_ERROR_UNSUPPORTED, "the DICOM file " + what);
}

// Limits the process's memory, and its time from now, to what this many bytes can honestly need.
void allow_for(size_t bytes);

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

constexpr attribute PHOTOMETRIC{0x0028, 0x0004, "Photometric Interpretation"};
constexpr attribute PIXEL_DATA{0x7fe0, 0x0010, "Pixel Data"};

struct parsed {
    gdcm::SmartPointer<gdcm::File> file;
    std::string_view in_place; // Pixel Data, if it was left in the bytes and is not in `file`.
};

parsed parse(std::string_view bytes);

// Refuses what is not one image that is meant to be looked at.
void check_kind(const gdcm::DataSet &set);

// Sets the reply's fields from `width` to `is_signed`. The samples last as long as `dicom` does.
std::string_view read_samples(const parsed &dicom, hn_dicom_reply &reply);

inline void put(hn_dicom_text &to, const std::string &text) {
    text.copy(to.text, sizeof to.text - 1);
}

// Sets the reply's fields from `modality` to `age`.
void describe_subject(const gdcm::DataSet &set, hn_dicom_reply &reply);

// Sets those and the reply's other fields.
void describe(const gdcm::DataSet &set, hn_dicom_reply &reply);

#endif
