// Pixel Data, decompressed. This calls GDCM's codecs itself, since its image reader mends what is
// inconsistent without a word, and may hand the image to another program through /tmp.
#include <algorithm>
#include <cstring>
#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmRLECodec.h>
#include <gdcmSequenceOfFragments.h>
#include <sstream>

#include "runtime/image/gdcm/program.h"

constexpr attribute CHANNELS{0x0028, 0x0002, "Samples per Pixel"};
constexpr attribute PLANAR{0x0028, 0x0006, "Planar Configuration"};
constexpr attribute ROWS{0x0028, 0x0010, "Rows"};
constexpr attribute COLUMNS{0x0028, 0x0011, "Columns"};
constexpr attribute BITS_ALLOCATED{0x0028, 0x0100, "Bits Allocated"};
constexpr attribute BITS_STORED{0x0028, 0x0101, "Bits Stored"};
constexpr attribute HIGH_BIT{0x0028, 0x0102, "High Bit"};
constexpr attribute REPRESENTATION{0x0028, 0x0103, "Pixel Representation"};

// Some writers pad the samples. More than this means that the rows are not as long as stated.
constexpr size_t MOST_PADDING = 512;

static size_t size_of(const hn_dicom_reply &r) {
    return size_t{r.width} * r.height * r.channels * r.sample_size;
}

static std::string shape_of(const hn_dicom_reply &r) {
    return std::to_string(r.width) + "x" + std::to_string(r.height) + " pixels";
}

static uint32_t channels_of(const std::string &photometric) {
    if (photometric == "MONOCHROME1" || photometric == "MONOCHROME2") {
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
    r.width = word_of(set, COLUMNS);
    r.height = word_of(set, ROWS);
    if (size_t{r.width} * r.height > HN_MAX_IMAGE_PIXELS) {
        refuse(HUNCH_ERROR_LIMIT, shape_of(r) + " is past the limit of " +
                                      std::to_string(HN_MAX_IMAGE_PIXELS / 1000000) +
                                      " megapixels");
    }
    r.channels = channels_of(text_of(set, PHOTOMETRIC));
    r.bits = word_of(set, BITS_STORED);
    r.is_signed = word_of(set, REPRESENTATION);
    const uint32_t allocated = word_of(set, BITS_ALLOCATED);
    const uint32_t high_bit = word_of(set, HIGH_BIT);
    if (allocated != 8 && (allocated != 16 || r.channels != 1)) {
        unsupported("has samples of " + std::to_string(allocated) +
                    " bits; grey needs 8 or 16, and colour 8");
    }
    r.sample_size = allocated / 8;
    r.low_bit = high_bit + 1 - r.bits;
    if (!size_of(r) || word_of(set, CHANNELS) != r.channels || r.is_signed > 1 || !r.bits ||
        high_bit + 1 < r.bits || high_bit >= allocated || (r.channels != 1 && r.bits != 8)) {
        damaged("its size, samples per pixel and bit depths do not agree");
    }
}

static gdcm::PixelFormat format_of(const hn_dicom_reply &r) {
    const uint16_t bits = 8 * r.sample_size; // All of them: the library picks those that count.
    return gdcm::PixelFormat(r.channels, bits, bits, bits - 1, r.is_signed);
}

// A compressed image has a header of its own, which GDCM's codecs trust to fit the attributes.
static void follow_header(gdcm::ImageCodec &codec, const std::string &compressed, bool lossy,
                          hn_dicom_reply &r) {
    std::istringstream stream(compressed);
    gdcm::TransferSyntax syntax;
    codec.SetPixelFormat(format_of(r));
    if (!codec.GetHeaderInfo(stream, syntax)) {
        damaged("its compressed image has no sound header");
    }
    const uint32_t precision = codec.GetPixelFormat().GetBitsStored();
    if (codec.GetDimensions()[0] != r.width || codec.GetDimensions()[1] != r.height ||
        codec.GetPixelFormat().GetSamplesPerPixel() != r.channels ||
        precision > 8 * r.sample_size) {
        damaged("its compressed image is not the " + shape_of(r) + " that it describes");
    }
    r.sample_size = (precision + 7) / 8;
    r.bits = std::min(r.bits, 8 * r.sample_size);
    if (lossy && !r.is_signed && r.low_bit == 0) {
        r.bits = std::max(r.bits, precision); // Or ringing above white would wrap round to black.
    }
}

static gdcm::DataElement run_codec(gdcm::ImageCodec &codec, const std::string &compressed,
                                   const std::string &photometric, const hn_dicom_reply &r) {
    const unsigned dimensions[] = {r.width, r.height, 1};
    codec.SetNumberOfDimensions(2);
    codec.SetDimensions(dimensions);
    codec.SetPlanarConfiguration(0);
    codec.SetPhotometricInterpretation(
        gdcm::PhotometricInterpretation::GetPIType(photometric.c_str()));
    codec.SetPixelFormat(format_of(r));
    gdcm::Fragment fragment;
    fragment.SetByteValue(compressed.data(), compressed.size());
    gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
    fragments->AddFragment(fragment);
    gdcm::DataElement encoded(PIXEL_DATA.tag());
    encoded.SetValue(*fragments);

    // Where libjpeg makes pixels up it only prints a warning, and GDCM lets one warning pass.
    static char printed[1024];
    stderr = fmemopen(printed, sizeof printed - 1, "w");
    gdcm::DataElement decoded(PIXEL_DATA.tag());
    if (!codec.Decode(encoded, decoded) || fflush(stderr) != 0 || strstr(printed, "Corrupt JPEG")) {
        damaged("its image cannot be decompressed");
    }
    return decoded;
}

static gdcm::DataElement decompress(const gdcm::DataElement &pixels, gdcm::TransferSyntax syntax,
                                    const std::string &photometric, hn_dicom_reply &r) {
    gdcm::RLECodec rle;
    gdcm::JPEGCodec jpeg;
    gdcm::JPEGLSCodec jpeg_ls;
    gdcm::JPEG2000Codec jpeg_2000;
    for (gdcm::ImageCodec *codec :
         std::initializer_list<gdcm::ImageCodec *>{&rle, &jpeg, &jpeg_ls, &jpeg_2000}) {
        if (!codec->CanDecode(syntax)) {
            continue;
        }
        const gdcm::SequenceOfFragments *fragments = pixels.GetSequenceOfFragments();
        if (!fragments) {
            damaged("its pixels are not compressed, as its transfer syntax says they are");
        }
        std::string compressed(fragments->ComputeByteLength(), '\0');
        fragments->GetBuffer(compressed.data(), compressed.size());
        if (codec != &rle) {
            follow_header(*codec, compressed, syntax.IsLossy(), r);
        }
        allow_for(compressed.size() + size_of(r));
        rle.SetBufferLength(size_of(r));
        return run_codec(*codec, compressed, photometric, r);
    }
    unsupported(std::string("has the transfer syntax ") + syntax.GetString() +
                ", which cannot be read");
}

struct colour_layout {
    bool planar; // All of one channel, then the next.
    bool halved; // Y Y Cb Cr for each two pixels.
    bool ybr;
};

// PS3.3 C.7.6.3.1.2.
static gdcm::DataElement to_rgb(const uint8_t *from, size_t count, colour_layout layout) {
    std::string rgb(3 * count + count % 2, '\0'); // A value's length is even.
    for (size_t i = 0; i < count; i++) {
        float p[3];
        for (size_t c = 0; c < 3; c++) {
            p[c] = from[layout.halved   ? i / 2 * 4 + (c ? c + 1 : i % 2)
                        : layout.planar ? c * count + i
                                        : 3 * i + c];
        }
        const float cb = p[1] - 128;
        const float cr = p[2] - 128;
        const float converted[] = {p[0] + 1.402F * cr, p[0] - 0.344136F * cb - 0.714136F * cr,
                                   p[0] + 1.772F * cb};
        for (size_t c = 0; c < 3; c++) {
            const float level = layout.ybr ? std::clamp(converted[c], 0.F, 255.F) + 0.5F : p[c];
            rgb[3 * i + c] = static_cast<char>(static_cast<uint8_t>(level));
        }
    }
    gdcm::DataElement samples(PIXEL_DATA.tag());
    samples.SetByteValue(rgb.data(), rgb.size());
    return samples;
}

// Makes these samples the data set's own, and gives their bytes.
static std::string_view keep(gdcm::DataSet &set, const gdcm::DataElement &samples) {
    set.Replace(samples);
    return bytes_of(set, PIXEL_DATA);
}

std::string_view read_samples(const parsed &dicom, hn_dicom_reply &reply) {
    gdcm::File &file = *dicom.file;
    gdcm::DataSet &set = file.GetDataSet();
    const gdcm::DataElement pixels = set.GetDataElement(PIXEL_DATA.tag());
    if (pixels.IsEmpty() && dicom.in_place.empty()) {
        unsupported("has no pixel data: it is not an image of whole numbers, or it is truncated");
    }
    std::string_view samples = pixels.IsEmpty() ? dicom.in_place : bytes_of(set, PIXEL_DATA);
    read_layout(set, reply);
    const std::string photometric = text_of(set, PHOTOMETRIC);
    const gdcm::TransferSyntax syntax = file.GetHeader().GetDataSetTransferSyntax();
    // JPEG 2000 itself undoes YBR_RCT and YBR_ICT.
    colour_layout layout = {false, false, photometric.rfind("YBR_FULL", 0) == 0};
    if (syntax == gdcm::TransferSyntax::ImplicitVRLittleEndian ||
        syntax == gdcm::TransferSyntax::ExplicitVRLittleEndian ||
        syntax == gdcm::TransferSyntax::ExplicitVRBigEndian) {
        layout.planar = !bytes_of(set, PLANAR).empty() && word_of(set, PLANAR);
        layout.halved = photometric == "YBR_FULL_422";
    } else {
        samples = keep(set, decompress(pixels, syntax, photometric, reply));
    }
    const size_t count = size_t{reply.width} * reply.height;
    const size_t needed = layout.halved ? (count + 1) / 2 * 4 : size_of(reply);
    if (samples.size() < needed || samples.size() > needed + MOST_PADDING) {
        damaged("its " + shape_of(reply) + " need " + std::to_string(needed) +
                " bytes, but it has " + std::to_string(samples.size()));
    }
    if (reply.channels != 1) {
        samples =
            keep(set, to_rgb(reinterpret_cast<const uint8_t *>(samples.data()), count, layout));
    }
    return samples.substr(0, size_of(reply));
}
