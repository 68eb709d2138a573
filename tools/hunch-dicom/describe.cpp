// How an image's stored values are to be shown (PS3.3 C.11).
#include <algorithm>
#include <cmath>

#include "tools/hunch-dicom/program.h"

constexpr attribute SOP_CLASS{0x0008, 0x0016, "SOP Class UID"};
constexpr attribute INTENT{0x0008, 0x0068, "Presentation Intent Type"};
constexpr attribute FRAMES{0x0028, 0x0008, "Number of Frames"};
constexpr attribute PADDING{0x0028, 0x0120, "Pixel Padding Value"};
constexpr attribute PADDING_LIMIT{0x0028, 0x0121, "Pixel Padding Range Limit"};
constexpr attribute WINDOW_CENTER{0x0028, 0x1050, "Window Center"};
constexpr attribute WINDOW_WIDTH{0x0028, 0x1051, "Window Width"};
constexpr attribute INTERCEPT{0x0028, 0x1052, "Rescale Intercept"};
constexpr attribute SLOPE{0x0028, 0x1053, "Rescale Slope"};
constexpr attribute WINDOW_FUNCTION{0x0028, 0x1056, "VOI LUT Function"};
constexpr attribute MODALITY_LUTS{0x0028, 0x3000, "Modality LUT Sequence"};
constexpr attribute LUT_DESCRIPTOR{0x0028, 0x3002, "LUT Descriptor"};
constexpr attribute LUT_DATA{0x0028, 0x3006, "LUT Data"};
constexpr attribute VOI_LUTS{0x0028, 0x3010, "VOI LUT Sequence"};
constexpr attribute FRAME_VOI{0x0028, 0x9132, "Frame VOI LUT Sequence"};
constexpr attribute FRAME_RESCALE{0x0028, 0x9145, "Pixel Value Transformation Sequence"};
constexpr attribute PRESENTATION_LUTS{0x2050, 0x0010, "Presentation LUT Sequence"};
constexpr attribute PRESENTATION_SHAPE{0x2050, 0x0020, "Presentation LUT Shape"};

static bool is_for_processing(const gdcm::DataSet &set) {
    const std::string kind = text_of(set, SOP_CLASS);
    return text_of(set, INTENT) == "FOR PROCESSING" ||
           kind == "1.2.840.10008.5.1.4.1.1.1.1.1" || // Digital x-ray,
           kind == "1.2.840.10008.5.1.4.1.1.1.2.1" || // mammography
           kind == "1.2.840.10008.5.1.4.1.1.1.3.1";   // and intra-oral.
}

void check_kind(const gdcm::DataSet &set) {
    if (is_for_processing(set)) {
        unsupported("is marked FOR PROCESSING, so it holds raw detector values; "
                    "export the image FOR PRESENTATION");
    }
    if (number_of(set, FRAMES, 1) > 1) {
        unsupported("is multi-frame, with " + text_of(set, FRAMES) + " frames; export one frame");
    }
    if (!item_of(set, PRESENTATION_LUTS).IsEmpty()) {
        unsupported("has a presentation LUT, which cannot be applied");
    }
}

static void read_first_lut(const gdcm::DataSet &set, attribute sequence, value_range inputs,
                           hn_dicom_lut &lut) {
    const gdcm::DataSet item = item_of(set, sequence);
    read_lut(item, LUT_DESCRIPTOR, bytes_of(item, LUT_DATA), inputs, lut);
}

// Gives what the values can then be. As in DCMTK, a slope of 0 means that there is no rescale.
static value_range read_modality(const gdcm::DataSet &set, hn_dicom_reply &r) {
    const value_range stored = stored_range(r);
    read_first_lut(set, MODALITY_LUTS, stored, r.modality_lut);
    const double slope = number_of(set, SLOPE, 1);
    r.slope = slope != 0 ? slope : 1;
    r.intercept = slope != 0 ? number_of(set, INTERCEPT, 0) : 0;
    if (r.modality_lut.count) {
        return {0, UINT16_MAX};
    }
    const double ends[] = {stored.low * r.slope + r.intercept, stored.high * r.slope + r.intercept};
    return {std::min(ends[0], ends[1]), std::max(ends[0], ends[1])};
}

// The library passes over a window that lacks a number. One with a comma is refused, since that
// could be a decimal mark or could part two windows.
static double window_number(const gdcm::DataSet &set, attribute a) {
    const std::string text = text_of(set, a);
    return text.find_first_of("0123456789") == std::string::npos ? NAN : number_of(set, a, NAN);
}

static void read_window(const gdcm::DataSet &set, hn_dicom_reply &reply) {
    reply.window_center = window_number(set, WINDOW_CENTER);
    reply.window_width = window_number(set, WINDOW_WIDTH);
    if (!std::isnan(reply.window_width)) {
        const std::string function = text_of(set, WINDOW_FUNCTION);
        put(reply.window_function, function.empty() ? "LINEAR" : function);
    }
}

// C.7.5.1.1.2. The values have the pixels' sign, whatever their own VR.
static void read_padding(const gdcm::DataSet &set, hn_dicom_reply &r) {
    const auto value_of = [&](attribute a) -> int32_t {
        return r.is_signed ? static_cast<int16_t>(word_of(set, a)) : word_of(set, a);
    };
    if (bytes_of(set, PADDING).size() == 2) {
        const int32_t value = value_of(PADDING);
        const int32_t limit =
            bytes_of(set, PADDING_LIMIT).size() == 2 ? value_of(PADDING_LIMIT) : value;
        r.first_padding = std::min(value, limit);
        r.padding_count = std::abs(value - limit) + 1;
    }
}

void describe(const gdcm::DataSet &set, hn_dicom_reply &reply) {
    describe_subject(set, reply);
    describe_shutter(set, reply);
    if (reply.head.channels != 1) {
        return;
    }
    read_padding(set, reply);
    const value_range values = read_modality(holder_of(set, FRAME_RESCALE), reply);
    const gdcm::DataSet voi = holder_of(set, FRAME_VOI);
    read_first_lut(voi, VOI_LUTS, values, reply.voi_lut);
    read_window(voi, reply);
    // In a DX image INVERSE goes with MONOCHROME1, and the two state the same inversion.
    reply.inverted =
        text_of(set, PHOTOMETRIC) == "MONOCHROME1" || text_of(set, PRESENTATION_SHAPE) == "INVERSE";
}
