// DICOM's character sets, and the escapes that switch between them (PS3.3 C.12.1.1.2).
#include <iconv.h>

#include "tools/hunch-dicom/program.h"

constexpr attribute CHARACTER_SET{0x0008, 0x0005, "Specific Character Set"};

struct character_set {
    std::string_view number, escape;
    const char *encoding;
    const char *lead = nullptr; // If not NULL, pairs of 7-bit bytes, which EUC has after this.
};

// The first is the default, which is ASCII. Devices that go beyond it unannounced use this.
static const character_set sets[] = {
    {"100", "-A", "CP1252"},      {"101", "-B", "ISO-8859-2"}, {"109", "-C", "ISO-8859-3"},
    {"110", "-D", "ISO-8859-4"},  {"144", "-L", "ISO-8859-5"}, {"127", "-G", "ISO-8859-6"},
    {"126", "-F", "ISO-8859-7"},  {"138", "-H", "ISO-8859-8"}, {"148", "-M", "ISO-8859-9"},
    {"203", "-b", "ISO-8859-15"}, {"166", "-T", "TIS-620"},    {"13", ")I", "SHIFT_JIS"},
    {"14", "(J", "SHIFT_JIS"},    {"87", "$B", "EUC-JP", ""},  {"159", "$(D", "EUC-JP", "\x8f"},
    {"149", "$)C", "EUC-KR"},     {"58", "$)A", "GB2312"},     {"192", "", "UTF-8"},
    {"GB18030", "", "GB18030"},   {"GBK", "", "GBK"},
};

static const character_set *first_set(const gdcm::DataSet &set) {
    const std::string term = text_of(set, CHARACTER_SET);
    for (const character_set &each : sets) {
        if (each.number == term.substr(term.find_last_of(' ') + 1) && !each.lead) {
            return &each;
        }
    }
    return sets;
}

// What is no character of the set becomes U+FFFD.
static std::string decode(std::string_view run, const character_set &set) {
    std::string from;
    for (size_t i = 0; i < run.size(); i++) {
        from += set.lead && i % 2 == 0 ? set.lead : "";
        from += static_cast<char>(set.lead ? run[i] | 0x80 : run[i]);
    }
    iconv_t decoder = iconv_open("UTF-8", set.encoding);
    if (reinterpret_cast<intptr_t>(decoder) == -1) {
        unsupported(std::string("has text in ") + set.encoding + ", which this system cannot read");
    }
    std::string text(4 * from.size(), '\0');
    char *in = from.data();
    char *out = text.data();
    size_t left = from.size();
    size_t room = text.size();
    while (left > 0 && iconv(decoder, &in, &left, &out, &room) == SIZE_MAX && room >= 3) {
        out += std::string_view("\ufffd").copy(out, 3);
        room -= 3;
        in++;
        left--;
    }
    iconv_close(decoder);
    return text.substr(0, text.size() - room);
}

std::string utf8_of(const gdcm::DataSet &set, attribute a) {
    std::string_view rest = bytes_of(set, a).substr(0, 1024);
    rest = rest.substr(0, rest.find('\0'));
    const character_set *current = first_set(set);
    std::string text;
    for (size_t end = 0; (end = rest.find('\x1b')) != std::string_view::npos;) {
        text += decode(rest.substr(0, end), *current);
        rest.remove_prefix(end + 1);
        size_t length = std::min<size_t>(2, rest.size()); // Of the escape back to ASCII.
        current = first_set(set);
        for (const character_set &each : sets) {
            if (!each.escape.empty() && rest.substr(0, each.escape.size()) == each.escape) {
                current = &each;
                length = each.escape.size();
            }
        }
        rest.remove_prefix(length);
    }
    text += decode(rest, *current);
    text.erase(text.find_last_not_of(' ') + 1);
    return text.erase(0, text.find_first_not_of(' '));
}
