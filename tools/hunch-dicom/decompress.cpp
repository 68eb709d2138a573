// Compressed Pixel Data. This calls GDCM's codecs itself, since its image reader mends what is
// inconsistent without a word, and may hand the image to another program through /tmp.
#include <algorithm>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>

#include "tools/hunch-dicom/samples.h"

using namespace std::literals;

void follow_header(const stream_header &header, hn_reply &r) {
    if (header.width != r.width || header.height != r.height) {
        damaged("its compressed image is not the " + shape_of(r) + " that it describes");
    }
    if ((header.channels != 1 && header.channels != 3) || header.precision - 1 >= 16) {
        unsupported("has a compressed image of " + std::to_string(header.channels) +
                    " channels and " + std::to_string(header.precision) + " bits");
    }
    r.channels = header.channels;
    r.sample_size = (header.precision + 7) / 8;
}

// Gives the channels as they are stored, which GDCM does if it takes them for YBR_FULL.
static std::string run_codec(gdcm::ImageCodec &codec, std::string_view stream, const hn_reply &r) {
    using photometric = gdcm::PhotometricInterpretation;
    const unsigned dimensions[] = {r.width, r.height, 1};
    const uint16_t bits = 8 * r.sample_size; // All of them: the library picks those that count.
    codec.SetNumberOfDimensions(2);
    codec.SetDimensions(dimensions);
    codec.SetPlanarConfiguration(0);
    codec.SetPhotometricInterpretation(r.channels == 1 ? photometric::MONOCHROME2
                                                       : photometric::YBR_FULL);
    codec.SetPixelFormat(gdcm::PixelFormat(r.channels, bits, bits, bits - 1, 0));
    gdcm::Fragment fragment;
    fragment.SetByteValue(stream.data(), stream.size());
    gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
    fragments->AddFragment(fragment);
    gdcm::DataElement encoded(PIXEL_DATA.tag());
    encoded.SetValue(*fragments);

    // Where libjpeg makes pixels up it only prints a warning, and GDCM lets one warning pass.
    static char printed[1024];
    stderr = fmemopen(printed, sizeof printed - 1, "w");
    gdcm::DataElement decoded(PIXEL_DATA.tag());
    if (!codec.Decode(encoded, decoded) || !decoded.GetByteValue() || fflush(stderr) != 0 ||
        (strstr(printed, "Corrupt JPEG") && !strstr(printed, "extraneous bytes"))) {
        damaged("its image cannot be decompressed");
    }
    return {decoded.GetByteValue()->GetPointer(), decoded.GetByteValue()->GetLength()};
}

// Bits Stored counts if the samples keep to it, since a negative value may have been compressed
// without its sign extended. One bit more is the ringing of lossy compression, and is no whiter.
static void follow_depth(const stream_header &header, std::string_view samples, hn_dicom_reply &r) {
    uint32_t used = 0;
    for (size_t i = 0; i < samples.size() / r.head.sample_size; i++) {
        used |= sample_at(samples, i, r.head.sample_size);
    }
    used &= (1U << header.precision) - 1;
    if (r.bits + r.low_bit > header.precision || (r.low_bit && used % (1U << r.low_bit))) {
        r.low_bit = 0;
    }
    r.is_signed &= header.sign != stream_header::no_sign || header.precision >= r.bits;
    const bool overflows = used >> r.low_bit >> r.bits;
    if (overflows || header.precision < r.bits || header.sign == stream_header::own_sign) {
        r.bits = header.precision - r.low_bit;
    }
    const bool too_deep = !r.is_signed && used >> r.low_bit >> r.range_bits > 1;
    r.range_bits = too_deep ? r.bits : std::min(r.range_bits, r.bits);
}

std::string decompress(std::string_view stream, bool run_lengths, hn_dicom_reply &reply,
                       colours &colour) {
    decoder_allow(stream.size() + size_of(reply.head));
    if (run_lengths) {
        return decompress_run_lengths(stream, reply.head);
    }
    stream_header header{};
    std::string samples;
    if (stream.substr(0, 2) == "\xff\x4f"sv || stream.substr(0, 8) == "\0\0\0\x0cjP  "sv) {
        samples = decompress_jpeg_2000(stream, header, reply.head);
    } else {
        const tidy_jpeg jpeg = tidy(stream);
        gdcm::JPEGCodec plain;
        gdcm::JPEGLSCodec ls;
        header = jpeg.header;
        follow_header(header, reply.head);
        samples = run_codec(jpeg.is_ls ? static_cast<gdcm::ImageCodec &>(ls) : plain, jpeg.bytes,
                            reply.head);
    }
    follow_depth(header, samples, reply);
    colour = header.colour;
    return samples;
}
