// From a file's bytes to its attributes.
#define ZLIB_CONST
#include <algorithm>
#include <cstring>
#include <gdcmReader.h>
#include <sys/mman.h>
#include <zlib.h>

#include "tools/hunch-dicom/program.h"

using namespace std::literals;

constexpr size_t PREAMBLE_SIZE = 128;
constexpr std::string_view MARK = "DICM";
constexpr attribute TRANSFER_SYNTAX{0x0002, 0x0010, "Transfer Syntax UID"};

[[noreturn]] static void truncated() {
    decoder_refuse(HUNCH_ERROR_INVALID, "the DICOM file is truncated, or its structure is damaged");
}

// GDCM fills the missing part of a truncated image with zeros, and succeeds. So this watches what
// it reads. A whole file runs out once, when GDCM looks for a tag after the last attribute.
class watched_bytes : public std::streambuf {
  public:
    // Reads as `prefix` and then `bytes`.
    explicit watched_bytes(std::string_view bytes, std::string_view prefix = "")
        : parts{prefix, bytes}, size(prefix.size() + bytes.size()) {
    }

  private:
    const std::string_view parts[2];
    const size_t size;
    size_t at = 0;
    bool ended = false;

    // As far as the end of the part.
    std::string_view next() const {
        return at < parts[0].size() ? parts[0].substr(at) : parts[1].substr(at - parts[0].size());
    }

    int_type underflow() override {
        return at < size ? traits_type::to_int_type(next()[0]) : traits_type::eof();
    }

    int_type uflow() override {
        const int_type byte = underflow();
        at += at < size;
        return byte;
    }

    std::streamsize xsgetn(char *to, std::streamsize wanted) override {
        if (static_cast<size_t>(wanted) > size - at) {
            const bool only_padding = next().find_first_not_of('\0') == std::string_view::npos;
            if (ended || wanted != sizeof(gdcm::Tag) || !only_padding) {
                truncated();
            }
            ended = true;
        }
        std::streamsize given = 0;
        while (given < wanted && at < size) {
            const size_t count = next().copy(to + given, wanted - given);
            given += static_cast<std::streamsize>(count);
            at += count;
        }
        return given;
    }

    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode which) override {
        const size_t base = from == std::ios::beg ? 0 : from == std::ios::cur ? at : size;
        return seekpos(static_cast<off_type>(base) + offset, which);
    }

    pos_type seekpos(pos_type position, std::ios::openmode) override {
        if (position < 0 || static_cast<size_t>(position) > size) {
            truncated();
        }
        at = position;
        return position;
    }
};

// GDCM's own inflation has no limit, and never ends if the file is truncated.
static std::string_view inflated(std::string_view bytes) {
    constexpr size_t BEST_RATIO = 1032; // Of deflate.
    const size_t most = std::min(BEST_RATIO * (bytes.size() + 1), HN_MAX_IMAGE_BYTES);
    void *room = mmap(nullptr, most, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); // Beyond RLIMIT_DATA.
    z_stream z{};
    if (room == MAP_FAILED || inflateInit2(&z, -MAX_WBITS) != Z_OK) {
        throw std::bad_alloc();
    }
    z.next_in = reinterpret_cast<const Bytef *>(bytes.data());
    z.avail_in = bytes.size();
    z.next_out = static_cast<Bytef *>(room);
    z.avail_out = most;
    const int result = inflate(&z, Z_FINISH);
    if (result == Z_BUF_ERROR && z.avail_out == 0) {
        decoder_refuse(HUNCH_ERROR_LIMIT, "inflates to more than the limit of %zu MiB",
                       HN_MAX_IMAGE_BYTES >> 20);
    } else if (result == Z_BUF_ERROR) {
        truncated();
    } else if (result != Z_STREAM_END) {
        damaged("it cannot be inflated");
    }
    decoder_allow(z.total_out);
    return {static_cast<const char *>(room), z.total_out};
}

struct file_header {
    std::string syntax; // Empty if there is no header.
    size_t size;
};

static file_header read_header(std::string_view bytes) {
    const bool has_preamble =
        bytes.size() > PREAMBLE_SIZE && bytes.substr(PREAMBLE_SIZE, 4) == MARK;
    const size_t start = has_preamble                 ? PREAMBLE_SIZE + MARK.size()
                         : bytes.substr(0, 4) == MARK ? MARK.size()
                                                      : 0;
    if (bytes.substr(start, 2) != "\2\0"sv) {
        return {"", start};
    }
    watched_bytes source(bytes);
    std::istream stream(&source);
    gdcm::FileMetaInformation header;
    try {
        header.ReadCompat(stream.seekg(start));
    } catch (const gdcm::Exception &) {
        // As for a transfer syntax that it does not know.
    }
    return {text_of(header, TRANSFER_SYNTAX), size_t(source.pubseekoff(0, std::ios::cur))};
}

static bool is_known(const std::string &syntax) {
    const auto begins = [&](const char *text) { return syntax.rfind(text, 0) == 0; };
    const bool high_throughput = begins("1.2.840.10008.1.2.4.20") && syntax.size() == 23 &&
                                 syntax.back() >= '1' && syntax.back() <= '3';
    using known = gdcm::TransferSyntax;
    const known::TSType type = known::GetTSType(syntax.c_str());
    return syntax.empty() || high_throughput ||
           (type != known::TS_END && type != known::ImplicitVRBigEndianPrivateGE);
}

// The data set under a header that is true. As pydicom and DCMTK do, this believes the first
// attribute rather than the file's header about whether attributes state their VR.
static std::string true_header(std::string_view set, const std::string &stated) {
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    const bool states_vr = set.size() >= 6 && is_capital(set[4]) && is_capital(set[5]);
    const bool big_endian =
        stated.empty() ? set.substr(0, 2) == "\0\10"sv : stated == "1.2.840.10008.1.2.2";
    const std::string_view syntax = !states_vr   ? "1.2.840.10008.1.2\0"sv
                                    : big_endian ? "1.2.840.10008.1.2.2\0"sv
                                                 : "1.2.840.10008.1.2.1\0"sv;
    return std::string(PREAMBLE_SIZE, '\0').append(MARK).append("\2\0\x10\0UI"sv) +
           static_cast<char>(syntax.size()) + '\0' + std::string(syntax);
}

// Reads as far as Pixel Data, since whatever follows it is of no use, and is often junk. Leaves in
// `set` what it did not read, which with `skip` begins with the value of Pixel Data.
static gdcm::SmartPointer<gdcm::File> read_attributes(const std::string &header,
                                                      std::string_view &set, bool skip) {
    watched_bytes source(set, header);
    std::istream stream(&source);
    gdcm::Reader reader;
    reader.SetStream(stream);
    const std::set<gdcm::Tag> skipped = {PIXEL_DATA.tag()};
    if (!reader.ReadUpToTag(PIXEL_DATA.tag(), skip ? skipped : std::set<gdcm::Tag>{})) {
        truncated();
    }
    set.remove_prefix(std::max<size_t>(source.pubseekoff(0, std::ios::cur), header.size()) -
                      header.size());
    return &reader.GetFile();
}

// The value of Pixel Data, if `before` ends in its tag and in a length that `rest` can meet.
static std::string_view pixel_data(std::string_view before, std::string_view rest) {
    uint32_t length = 0;
    for (const std::string_view vr : {""sv, "OB\0\0"sv, "OW\0\0"sv}) {
        const std::string tag = "\xe0\x7f\x10\0"s.append(vr);
        const size_t size = tag.size() + sizeof length;
        if (before.size() >= size && before.substr(before.size() - size, tag.size()) == tag) {
            memcpy(&length, rest.data() - sizeof length, sizeof length);
        }
    }
    return rest.substr(0, length <= rest.size() ? length : 0);
}

// The usual radiograph's samples are uncompressed and little-endian. They are not copied.
parsed parse(std::string_view bytes) {
    const file_header stated = read_header(bytes);
    if (!is_known(stated.syntax)) {
        unsupported("has the transfer syntax " + stated.syntax + ", which cannot be read");
    }
    const bool deflated = stated.syntax == "1.2.840.10008.1.2.1.99";
    const bool run_lengths = stated.syntax == "1.2.840.10008.1.2.5";
    std::string_view set =
        deflated ? inflated(bytes.substr(stated.size)) : bytes.substr(stated.size);
    const std::string header = true_header(set, stated.syntax);
    if (!deflated) {
        std::string_view rest = set;
        const gdcm::SmartPointer<gdcm::File> file = read_attributes(header, rest, true);
        const std::string_view samples = pixel_data(set.substr(0, set.size() - rest.size()), rest);
        if (!samples.empty()) {
            return {file, run_lengths, samples};
        }
    }
    return {read_attributes(header, set, false), run_lengths, {}};
}
