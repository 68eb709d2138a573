// From the ways of storing colour to RGB.
#include <algorithm>
#include <cmath>
#include <memory>

#include "tools/hunch-dicom/samples.h"

static uint32_t value_at(std::string_view samples, size_t index, const hn_dicom_reply &r) {
    return sample_at(samples, index, r.head.sample_size) >> r.low_bit & ((1U << r.bits) - 1);
}

// PS3.3 C.7.6.3.1.2.
std::string to_rgb(std::string_view samples, colour_layout layout, hn_dicom_reply &r) {
    const size_t count = size_t{r.head.width} * r.head.height;
    const size_t size = r.head.sample_size;
    const float middle = static_cast<float>(1U << r.range_bits) / 2;
    const float white = size == 1 ? UINT8_MAX : UINT16_MAX;
    const float gain = white / (2 * middle - 1);
    std::string rgb(size_of(r.head), '\0');
    for (size_t i = 0; i < count; i++) {
        float p[3];
        for (size_t c = 0; c < 3; c++) {
            const size_t index = layout.halved   ? i / 2 * 4 + (c ? c + 1 : i % 2)
                                 : layout.planar ? c * count + i
                                                 : 3 * i + c;
            p[c] = static_cast<float>(value_at(samples, index, r));
        }
        const float cb = p[1] - middle;
        const float cr = p[2] - middle;
        const float converted[] = {p[0] + 1.402F * cr, p[0] - 0.344136F * cb - 0.714136F * cr,
                                   p[0] + 1.772F * cb};
        for (size_t c = 0; c < 3; c++) {
            const float level = std::clamp((layout.ybr ? converted[c] : p[c]) * gain, 0.F, white);
            const uint16_t sample = static_cast<uint16_t>(std::lround(level));
            memcpy(&rgb[(3 * i + c) * size], &sample, size);
        }
    }
    return rgb;
}

// PS3.3 C.7.9.2. Each segment is its kind, its length, and its entries or the last of them.
static std::string expand_segments(std::string_view segments, size_t word_size) {
    enum {
        DISCRETE,
        LINEAR
    };
    std::vector<uint16_t> entries;
    const size_t words = segments.size() / word_size;
    for (size_t at = 0; at + 2 < words && entries.size() < HN_DICOM_MOST_ENTRIES;) {
        const uint32_t kind = sample_at(segments, at++, word_size);
        const uint32_t length = sample_at(segments, at++, word_size);
        if (kind == DISCRETE && length <= words - at) {
            for (uint32_t i = 0; i < length; i++) {
                entries.push_back(sample_at(segments, at++, word_size));
            }
        } else if (kind == LINEAR && !entries.empty()) {
            const double from = entries.back();
            const double to = sample_at(segments, at++, word_size);
            for (uint32_t i = 1; i <= length; i++) {
                entries.push_back(
                    static_cast<uint16_t>(std::lround(from + (to - from) * i / length)));
            }
        } else {
            unsupported("has a palette with a segment that is indirect, or is damaged");
        }
    }
    return {reinterpret_cast<const char *>(entries.data()), 2 * entries.size()};
}

// PS3.3 C.7.6.3.1.5. A table that is declared as 16 bits may hold fewer.
std::string apply_palette(const gdcm::DataSet &set, std::string_view samples, hn_dicom_reply &r) {
    const auto tables = std::make_unique<hn_dicom_lut[]>(3);
    uint32_t bits = 8;
    for (uint16_t c = 0; c < 3; c++) {
        const auto of_channel = [&](uint16_t red) {
            return attribute{0x0028, static_cast<uint16_t>(red + c), "Palette Color Lookup Table"};
        };
        const std::string_view plain = bytes_of(set, of_channel(0x1201));
        const size_t word_size = word_of(set, of_channel(0x1101), 2) <= 8 ? 1 : 2;
        const std::string entries =
            plain.empty() ? expand_segments(bytes_of(set, of_channel(0x1221)), word_size)
                          : std::string(plain);
        read_lut(set, of_channel(0x1101), entries, stored_range(r), tables[c]);
        if (!tables[c].count) {
            damaged("it is in PALETTE COLOR, but its palette is empty");
        }
        bits = std::max(bits, tables[c].bits);
    }
    const size_t count = size_t{r.head.width} * r.head.height;
    const size_t size = bits > 8 ? 2 : 1;
    const uint32_t white = (1U << bits) - 1;
    for (size_t c = 0; c < 3; c++) {
        for (size_t i = 0; i < tables[c].count; i++) {
            uint16_t &entry = tables[c].entries[i];
            entry = std::min<uint32_t>(entry, white) * ((1U << 8 * size) - 1) / white;
        }
    }
    decoder_allow(3 * count * size);
    std::string rgb(3 * count * size, '\0');
    for (size_t i = 0; i < count; i++) {
        const int32_t code = static_cast<int32_t>(value_at(samples, i, r));
        const int32_t value = code - (r.is_signed && code >> (r.bits - 1) ? 1 << r.bits : 0);
        for (size_t c = 0; c < 3; c++) {
            const hn_dicom_lut &table = tables[c];
            const int32_t entry = std::clamp<int32_t>(value - table.first, 0, table.count - 1);
            memcpy(&rgb[(3 * i + c) * size], &table.entries[entry], size);
        }
    }
    r.head.channels = 3;
    r.head.sample_size = size;
    return rgb;
}
