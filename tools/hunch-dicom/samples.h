// The steps from Pixel Data to samples.
#ifndef HUNCH_TOOLS_HUNCH_DICOM_SAMPLES_H
#define HUNCH_TOOLS_HUNCH_DICOM_SAMPLES_H

#include <cstring>

#include "tools/hunch-dicom/program.h"

inline size_t size_of(const hn_reply &r) {
    return size_t{r.width} * r.height * r.channels * r.sample_size;
}

inline std::string shape_of(const hn_reply &r) {
    return std::to_string(r.width) + "x" + std::to_string(r.height) + " pixels";
}

inline uint32_t sample_at(std::string_view samples, size_t index, size_t sample_size) {
    uint32_t sample = 0;
    memcpy(&sample, samples.data() + index * sample_size, sample_size == 1 ? 1 : 2);
    return sample;
}

enum class colours {
    unstated,
    rgb,
    ybr
};

// What a compressed image's own header says. Where the attributes disagree, this is right.
struct stream_header {
    uint32_t width, height, channels, precision;
    colours colour;
    enum {
        no_sign,     // JPEG holds a negative value's bits, and says nothing.
        header_sign, // The attributes say whether the top bit of `precision` is a sign,
        own_sign,    // or the stream says that it is.
    } sign;
};

// Refuses a stream of another size, and sets the reply's channels and sample size to the stream's.
void follow_header(const stream_header &header, hn_reply &reply);

// A JPEG or JPEG-LS stream without the oddities that GDCM would refuse.
struct tidy_jpeg {
    std::string bytes;
    stream_header header;
    bool is_ls;
};
tidy_jpeg tidy(std::string_view stream);

std::string decompress_run_lengths(std::string_view stream, const hn_reply &reply);
std::string decompress_jpeg_2000(std::string_view bytes, stream_header &header, hn_reply &reply);

// Also sets the reply's depth and sign to those of the samples that it gives.
std::string decompress(std::string_view stream, bool run_lengths, hn_dicom_reply &reply,
                       colours &colour);

struct colour_layout {
    bool planar; // All of one channel, then the next.
    bool halved; // Y Y Cb Cr for each two pixels.
    bool ybr;
};

// These give RGB that uses every bit of its samples, and set the reply's head to match.
std::string to_rgb(std::string_view samples, colour_layout layout, hn_dicom_reply &reply);
std::string apply_palette(const gdcm::DataSet &set, std::string_view samples,
                          hn_dicom_reply &reply);

#endif
