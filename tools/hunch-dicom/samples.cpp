// From Pixel Data to samples, as the attributes lay them out.
#include "tools/hunch-dicom/samples.h"

#include <gdcmSequenceOfFragments.h>

constexpr attribute CHANNELS{0x0028, 0x0002, "Samples per Pixel"};
constexpr attribute PLANAR{0x0028, 0x0006, "Planar Configuration"};
constexpr attribute ROWS{0x0028, 0x0010, "Rows"};
constexpr attribute COLUMNS{0x0028, 0x0011, "Columns"};
constexpr attribute BITS_ALLOCATED{0x0028, 0x0100, "Bits Allocated"};
constexpr attribute BITS_STORED{0x0028, 0x0101, "Bits Stored"};
constexpr attribute HIGH_BIT{0x0028, 0x0102, "High Bit"};
constexpr attribute REPRESENTATION{0x0028, 0x0103, "Pixel Representation"};

static uint32_t channels_of(const std::string &photometric) {
    if (photometric == "MONOCHROME1" || photometric == "MONOCHROME2" ||
        photometric == "PALETTE COLOR") {
        return 1;
    }
    for (const char *colour : {"RGB", "YBR_FULL", "YBR_FULL_422", "YBR_RCT", "YBR_ICT"}) {
        if (photometric == colour) {
            return 3;
        }
    }
    unsupported("has the photometric interpretation \"" + photometric + "\", which cannot be read");
}

static void read_layout(const gdcm::DataSet &set, hn_dicom_reply &r) {
    r.head.width = word_of(set, COLUMNS);
    r.head.height = word_of(set, ROWS);
    decoder_check_size(r.head.width, r.head.height, 1);
    r.head.channels = channels_of(text_of(set, PHOTOMETRIC));
    r.bits = r.range_bits = word_of(set, BITS_STORED);
    r.is_signed = word_of(set, REPRESENTATION);
    const uint32_t allocated = word_of(set, BITS_ALLOCATED);
    const uint32_t high_bit = word_of(set, HIGH_BIT);
    if (allocated != 8 && allocated != 16) {
        unsupported("has samples of " + std::to_string(allocated) + " bits; expected 8 or 16");
    }
    r.head.sample_size = allocated / 8;
    r.low_bit = high_bit + 1 - r.bits;
    if (!size_of(r.head) || word_of(set, CHANNELS) != r.head.channels || r.is_signed > 1 ||
        !r.bits || high_bit + 1 < r.bits || high_bit >= allocated) {
        damaged("its size, samples per pixel and bit depths do not agree");
    }
}

// Some writers pad the samples. A good deal more than is needed, in an amount that longer rows or
// more frames would explain, means that the stated size is wrong.
static void check_length(std::string_view samples, size_t needed, const hn_reply &r) {
    const size_t excess = samples.size() - needed;
    if (samples.size() < needed ||
        (excess > 512 && samples.find_first_not_of('\0', needed) != std::string_view::npos &&
         excess % (size_t{r.height} * r.channels * r.sample_size) == 0)) {
        damaged("its " + shape_of(r) + " need " + std::to_string(needed) + " bytes, but it has " +
                std::to_string(samples.size()));
    }
}

std::string_view read_samples(const parsed &dicom, hn_dicom_reply &reply, std::string &room) {
    const gdcm::DataSet &set = dicom.file->GetDataSet();
    const gdcm::DataElement &pixels = set.GetDataElement(PIXEL_DATA.tag());
    if (pixels.IsEmpty() && dicom.in_place.empty()) {
        unsupported("has no pixel data: it is not an image of whole numbers, or it is truncated");
    }
    std::string_view samples = pixels.IsEmpty() ? dicom.in_place : bytes_of(set, PIXEL_DATA);
    read_layout(set, reply);
    const std::string photometric = text_of(set, PHOTOMETRIC);
    colour_layout layout = {false, false, photometric.rfind("YBR_FULL", 0) == 0};
    if (const auto *fragments = pixels.IsEmpty() ? nullptr : pixels.GetSequenceOfFragments()) {
        std::string stream(fragments->ComputeByteLength(), '\0');
        fragments->GetBuffer(stream.data(), stream.size());
        colours colour = colours::unstated;
        samples = room = decompress(stream, dicom.run_lengths, reply, colour);
        layout.ybr = colour == colours::unstated ? layout.ybr : colour == colours::ybr;
    } else {
        layout.planar = !bytes_of(set, PLANAR).empty() && word_of(set, PLANAR);
        // A program that decompresses may leave this name on samples that it has made whole.
        layout.halved = photometric == "YBR_FULL_422" && samples.size() < size_of(reply.head);
    }
    const size_t pairs = (size_t{reply.head.width} * reply.head.height + 1) / 2;
    check_length(samples, layout.halved ? pairs * 4 * reply.head.sample_size : size_of(reply.head),
                 reply.head);
    if (reply.head.channels != 1) {
        return room = to_rgb(samples, layout, reply);
    }
    if (photometric == "PALETTE COLOR") {
        return room = apply_palette(set, samples, reply);
    }
    return samples.substr(0, size_of(reply.head));
}
