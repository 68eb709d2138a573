// RLE (PS3.5 G). GDCM's codec mixes up the bytes of 16-bit colour.
//
//     count of segments (4) │ where each begins (15 x 4) │ segments
//
// A segment holds one byte of one channel for every pixel, and the high byte's comes first.
#include "tools/hunch-dicom/samples.h"

constexpr size_t HEADER_SIZE = 64;
constexpr size_t MOST_PADDING = 16; // More than this after the pixels means that they are too few.

static size_t header_number(std::string_view stream, size_t index) {
    uint32_t number = 0;
    memcpy(&number, stream.data() + index * sizeof number, sizeof number);
    return number;
}

// A run begins with n. From 0 up, n + 1 bytes follow. From -1 to -127, one stands for 1 - n.
static void unpack(std::string_view &runs, char *to, size_t step, size_t count) {
    for (size_t done = 0; done < count;) {
        const int n = runs.empty() ? 0 : static_cast<int8_t>(runs[0]);
        const size_t length = n == INT8_MIN ? 0 : std::min<size_t>(std::abs(n) + 1, count - done);
        const size_t size = 1 + (n < 0 ? length > 0 : length);
        if (runs.size() < size) {
            damaged("its image cannot be decompressed");
        }
        for (size_t i = 0; i < length; i++) {
            to[done++ * step] = runs[n < 0 ? 1 : 1 + i];
        }
        runs.remove_prefix(size);
    }
}

std::string decompress_run_lengths(std::string_view stream, const hn_reply &r) {
    const size_t segments = size_t{r.channels} * r.sample_size;
    if (stream.size() < HEADER_SIZE || header_number(stream, 0) != segments) {
        damaged("its compressed image does not have the samples that it describes");
    }
    std::string samples(size_of(r), '\0');
    for (size_t s = 0; s < segments; s++) {
        const size_t start = std::min(header_number(stream, s + 1), stream.size());
        const size_t end = s + 1 < segments ? header_number(stream, s + 2) : stream.size();
        std::string_view runs = stream.substr(start, end - start);
        unpack(runs, &samples[r.sample_size == 2 ? s ^ 1 : s], segments, samples.size() / segments);
        if (runs.find_first_not_of('\0', MOST_PADDING) != std::string_view::npos) {
            damaged("its compressed image is not the " + shape_of(r) + " that it describes");
        }
    }
    return samples;
}
