// What an image is of, and how it lies.
#include <cmath>
#include <ctime>

#include "tools/hunch-dicom/program.h"

constexpr attribute STUDY_DATE{0x0008, 0x0020, "Study Date"};
constexpr attribute MODALITY{0x0008, 0x0060, "Modality"};
constexpr attribute CODE_VALUE{0x0008, 0x0100, "Code Value"};
constexpr attribute CODE_MEANING{0x0008, 0x0104, "Code Meaning"};
constexpr attribute ANATOMIC_REGIONS{0x0008, 0x2218, "Anatomic Region Sequence"};
constexpr attribute PATIENT_ID{0x0010, 0x0020, "Patient ID"};
constexpr attribute BIRTH_DATE{0x0010, 0x0030, "Patient's Birth Date"};
constexpr attribute AGE{0x0010, 0x1010, "Patient's Age"};
constexpr attribute BODY_PART{0x0018, 0x0015, "Body Part Examined"};
constexpr attribute VIEW{0x0018, 0x5101, "View Position"};
constexpr attribute ORIENTATION{0x0020, 0x0020, "Patient Orientation"};
constexpr attribute VIEW_CODES{0x0054, 0x0220, "View Code Sequence"};

static void read_term(const gdcm::DataSet &set, attribute plain, attribute codes,
                      hn_dicom_term &term) {
    const gdcm::DataSet item = item_of(set, codes);
    put(term.plain, text_of(set, plain));
    put(term.code, text_of(item, CODE_VALUE));
    put(term.meaning, text_of(item, CODE_MEANING));
}

// YYYYMMDD as years, evenly enough that the difference of two is whole on a birthday.
static double years_of(const std::string &date) {
    std::tm parts{};
    const char *end = strptime(date.c_str(), "%Y%m%d", &parts);
    return end && !*end ? parts.tm_year + (parts.tm_mon * 31 + parts.tm_mday) / 512.0 : NAN;
}

// An age is a number and D, W, M or Y (PS3.5 6.2). Some devices leave the Y off.
static double age_of(const gdcm::DataSet &set) {
    const std::string age = text_of(set, AGE);
    char *unit = nullptr;
    const double count = static_cast<double>(strtol(age.c_str(), &unit, 10));
    if (unit == age.c_str()) {
        return years_of(text_of(set, STUDY_DATE)) - years_of(text_of(set, BIRTH_DATE));
    }
    switch (toupper(static_cast<unsigned char>(*unit))) {
    case 'D':
        return count / 365.25;
    case 'W':
        return count * 7 / 365.25;
    case 'M':
        return count / 12;
    default:
        return count;
    }
}

void describe_subject(const gdcm::DataSet &set, hn_dicom_reply &reply) {
    put(reply.modality.plain, text_of(set, MODALITY));
    read_term(set, BODY_PART, ANATOMIC_REGIONS, reply.body_part);
    read_term(set, VIEW, VIEW_CODES, reply.view);
    reply.age = age_of(set);
    const std::string patient = text_of(set, PATIENT_ID);
    reply.patient = patient.empty() ? 0 : std::hash<std::string>{}(patient);
    const std::string_view directions = bytes_of(set, ORIENTATION);
    const size_t second = directions.find_first_not_of("\\ ", directions.find('\\'));
    if (second != std::string_view::npos) {
        put(reply.across, text_of(set, ORIENTATION));
        put(reply.down, std::string(directions.substr(second)));
    }
}
