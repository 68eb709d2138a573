// How an image's stored values are to be shown (PS3.3 C.11).
#include <algorithm>
#include <cmath>

#include "runtime/image/gdcm/program.h"

constexpr attribute SOP_CLASS{0x0008, 0x0016, "SOP Class UID"};
constexpr attribute INTENT{0x0008, 0x0068, "Presentation Intent Type"};
constexpr attribute FRAMES{0x0028, 0x0008, "Number of Frames"};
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
constexpr attribute SHARED_GROUPS{0x5200, 0x9229, "Shared Functional Groups Sequence"};
constexpr attribute FRAME_GROUPS{0x5200, 0x9230, "Per-Frame Functional Groups Sequence"};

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

// An enhanced image keeps some attributes in a functional group, and any other at the top.
static gdcm::DataSet holder_of(const gdcm::DataSet &set, attribute group) {
    for (const attribute groups : {FRAME_GROUPS, SHARED_GROUPS}) {
        const gdcm::DataSet item = item_of(item_of(set, groups), group);
        if (!item.IsEmpty()) {
            return item;
        }
    }
    return set;
}

// C.11.1.1.1 and C.11.2.1.1. With implicit VR, only the input's range says if `first` is signed.
static void read_lut(const gdcm::DataSet &set, attribute sequence, bool signed_input,
                     hn_dicom_lut &lut) {
    const gdcm::DataSet item = item_of(set, sequence);
    if (item.IsEmpty()) {
        return;
    }
    const uint16_t count = word_of(item, LUT_DESCRIPTOR, 0);
    const uint16_t first = word_of(item, LUT_DESCRIPTOR, 1);
    const gdcm::VR vr = item.GetDataElement(LUT_DESCRIPTOR.tag()).GetVR();
    lut.count = count ? count : uint32_t{HN_DICOM_MOST_ENTRIES};
    lut.first = signed_input || vr == gdcm::VR::SS ? static_cast<int16_t>(first) : first;
    lut.bits = word_of(item, LUT_DESCRIPTOR, 2);
    const std::string_view data = bytes_of(item, LUT_DATA);
    const bool packed = lut.bits == 8 && data.size() == lut.count + lut.count % 2;
    for (size_t i = 0; i < lut.count; i++) {
        lut.entries[i] = packed ? static_cast<uint8_t>(data[i]) : word_of(item, LUT_DATA, i);
    }
    if (lut.bits < 8 || lut.bits > 16 ||
        *std::max_element(lut.entries, lut.entries + lut.count) >> lut.bits) {
        damaged(std::string("the entries of its ") + sequence.name + " do not suit their " +
                std::to_string(lut.bits) + " bits");
    }
}

static bool can_be_negative(const hn_dicom_reply &r) {
    const double lowest = r.is_signed ? -std::ldexp(0.5, r.bits) : 0;
    const double highest = lowest + std::ldexp(1, r.bits) - 1;
    return !r.modality_lut.count && std::min(lowest * r.slope, highest * r.slope) + r.intercept < 0;
}

static void read_window(const gdcm::DataSet &set, hn_dicom_reply &reply) {
    reply.window_center = number_of(set, WINDOW_CENTER, NAN);
    reply.window_width = number_of(set, WINDOW_WIDTH, NAN);
    if (std::isnan(reply.window_center) != std::isnan(reply.window_width)) {
        damaged("it has only one of Window Center and Window Width");
    }
    if (!std::isnan(reply.window_width)) {
        const std::string function = text_of(set, WINDOW_FUNCTION);
        put(reply.window_function, function.empty() ? "LINEAR" : function);
    }
}

void describe(const gdcm::DataSet &set, hn_dicom_reply &reply) {
    describe_subject(set, reply);
    if (reply.channels != 1) {
        return;
    }
    const gdcm::DataSet rescale = holder_of(set, FRAME_RESCALE);
    read_lut(rescale, MODALITY_LUTS, reply.is_signed, reply.modality_lut);
    reply.slope = number_of(rescale, SLOPE, 1);
    reply.intercept = number_of(rescale, INTERCEPT, 0);

    const gdcm::DataSet voi = holder_of(set, FRAME_VOI);
    read_lut(voi, VOI_LUTS, can_be_negative(reply), reply.voi_lut);
    if (!reply.voi_lut.count) {
        read_window(voi, reply);
    }
    // In a DX image INVERSE goes with MONOCHROME1, and the two state the same inversion.
    reply.inverted =
        text_of(set, PHOTOMETRIC) == "MONOCHROME1" || text_of(set, PRESENTATION_SHAPE) == "INVERSE";
}
