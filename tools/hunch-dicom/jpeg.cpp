// The header of a JPEG or JPEG-LS stream. GDCM aborts on anything there that libjpeg warns of, such
// as a JFIF version or a stray byte, so it gets only the segments that decoding needs.
//
//     segment: 0xff marker │ length, which counts itself (2) │ body
//     frame:   precision │ height (2) │ width (2) │ channels │ for each: id, sampling, table
#include "tools/hunch-dicom/samples.h"

using namespace std::literals;

enum marker {
    BASELINE = 0xc0,
    PROGRESSIVE = 0xc2,
    LOSSLESS = 0xc3,
    SCAN = 0xda,
    JFIF = 0xe0,
    LS_TRANSFORM = 0xe8,
    ADOBE = 0xee,
    LS_FRAME = 0xf7,
    LS_PARAMETERS = 0xf8,
};

static uint32_t byte_at(std::string_view bytes, size_t at) {
    if (at >= bytes.size()) {
        damaged("its compressed image has no sound header");
    }
    return static_cast<uint8_t>(bytes[at]);
}

static uint32_t word_at(std::string_view bytes, size_t at) {
    return byte_at(bytes, at) << 8 | byte_at(bytes, at + 1);
}

// Takes the next segment off the front, and any bytes before it that are none.
static std::string_view take_segment(std::string_view &rest) {
    while (byte_at(rest, 0) != 0xff || byte_at(rest, 1) == 0xff || byte_at(rest, 1) < BASELINE) {
        rest.remove_prefix(1);
    }
    const std::string_view segment = rest.substr(0, 2 + word_at(rest, 2));
    byte_at(segment, 3);
    rest.remove_prefix(segment.size());
    return segment;
}

// As pydicom and libjpeg have it. No one halves the resolution of red, green or blue. Lossless
// encoders write JFIF whatever the channels are, so there only the attributes count.
static colours colours_of(std::string_view frame, colours marked) {
    const std::string ids = {frame[10], frame[13], frame[16]};
    if (ids == "RGB" || ids == "rgb") {
        return colours::rgb;
    }
    if (byte_at(frame, 1) > PROGRESSIVE) {
        return colours::unstated;
    }
    return marked == colours::unstated && frame[11] != frame[14] ? colours::ybr : marked;
}

// Zeros in place of the end marker would decode as pixels. Without them, a stream that lacks any
// pixels is found out.
static std::string ended(std::string_view scans, bool progressive) {
    const size_t end = scans.rfind("\xff\xd9");
    if (end != std::string_view::npos) {
        return std::string(scans.substr(0, end + 2));
    }
    if (progressive) {
        damaged("its compressed image has no end");
    }
    return std::string(scans.substr(0, scans.find_last_not_of('\0') + 2)) + "\xff\xd9";
}

tidy_jpeg tidy(std::string_view stream) {
    const size_t start = stream.substr(0, 64).find("\xff\xd8");
    if (start == std::string_view::npos) {
        damaged("its compressed image is not JPEG, JPEG-LS or JPEG 2000");
    }
    stream.remove_prefix(start + 2);
    std::string bytes = "\xff\xd8";
    std::string_view frame;
    colours marked = colours::unstated;
    for (uint32_t kind = 0; kind != SCAN;) {
        const std::string_view segment = take_segment(stream);
        kind = byte_at(segment, 1);
        if (kind <= LOSSLESS || kind == LS_FRAME) {
            frame = segment;
        } else if (kind == JFIF && segment.substr(4, 5) == "JFIF\0"sv) {
            marked = colours::ybr;
        } else if (kind == ADOBE && segment.size() >= 16 && marked == colours::unstated) {
            marked = segment[15] ? colours::ybr : colours::rgb;
        }
        if (kind < JFIF || kind == LS_FRAME || kind == LS_PARAMETERS ||
            (kind == LS_TRANSFORM && segment.substr(4, 4) == "mrfx")) {
            bytes += segment;
        }
    }
    if (byte_at(frame, 1) < PROGRESSIVE) { // The scan's range of coefficients can only be all.
        bytes.replace(bytes.size() - 3, 3, "\0\x3f\0"sv);
    }
    const bool is_ls = byte_at(frame, 1) == LS_FRAME;
    const bool in_colour = byte_at(frame, 9) == 3 && frame.size() >= 19;
    bytes += ended(stream, byte_at(frame, 1) == PROGRESSIVE);
    bytes.append(bytes.size() % 2, '\0'); // A fragment's length is even.
    const stream_header header = {word_at(frame, 7),
                                  word_at(frame, 5),
                                  byte_at(frame, 9),
                                  byte_at(frame, 4),
                                  in_colour ? colours_of(frame, marked) : colours::unstated,
                                  is_ls ? stream_header::header_sign : stream_header::no_sign};
    return {bytes, header, is_ls};
}
