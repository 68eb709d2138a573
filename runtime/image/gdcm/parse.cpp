// From a file's bytes to its attributes.
#define ZLIB_CONST
#include <cmath>
#include <cstring>
#include <gdcmReader.h>
#include <gdcmSequenceOfItems.h>
#include <sys/mman.h>
#include <zlib.h>

#include "runtime/image/gdcm/program.h"

using namespace std::literals;

constexpr size_t PREAMBLE_SIZE = 128;
constexpr std::string_view MARK = "DICM";
constexpr attribute TRANSFER_SYNTAX{0x0002, 0x0010, "Transfer Syntax UID"};

[[noreturn]] static void truncated() {
    refuse(HUNCH_ERROR_INVALID, "the DICOM file is truncated, or its structure is damaged");
}

// GDCM fills the missing part of a truncated image with zeros, and succeeds. So this watches what
// it reads. A whole file runs out once, when GDCM looks for a tag after the last attribute.
class watched_bytes : public std::streambuf {
  public:
    explicit watched_bytes(std::string_view bytes) {
        char *first = const_cast<char *>(bytes.data());
        setg(first, first, first + bytes.size());
    }

  private:
    bool ended = false;

    std::streamsize xsgetn(char *to, std::streamsize wanted) override {
        const std::string_view left(gptr(), egptr() - gptr());
        if (wanted > static_cast<std::streamsize>(left.size())) {
            const bool only_padding = left.find_first_not_of('\0') == left.npos;
            if (ended || wanted != sizeof(gdcm::Tag) || !only_padding) {
                truncated();
            }
            ended = true;
        }
        return std::streambuf::xsgetn(to, wanted);
    }

    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode which) override {
        const char *base = from == std::ios::beg   ? eback()
                           : from == std::ios::cur ? gptr()
                                                   : egptr();
        return seekpos(base - eback() + offset, which);
    }

    pos_type seekpos(pos_type position, std::ios::openmode) override {
        if (position < 0 || position > egptr() - eback()) {
            truncated();
        }
        setg(eback(), eback() + position, egptr());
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
        refuse(HUNCH_ERROR_LIMIT, "inflates to more than the limit of " +
                                      std::to_string(HN_MAX_IMAGE_BYTES >> 20) + " MiB");
    } else if (result == Z_BUF_ERROR) {
        truncated();
    } else if (result != Z_STREAM_END) {
        damaged("it cannot be inflated");
    }
    allow_for(z.total_out);
    return {static_cast<const char *>(room), z.total_out};
}

// What GDCM is to read: the file, or else its data set inflated, which is a file with no header.
static std::string_view readable_part(std::string_view bytes) {
    if (bytes.size() < PREAMBLE_SIZE || bytes.substr(PREAMBLE_SIZE, MARK.size()) != MARK) {
        return bytes;
    }
    watched_bytes source(bytes);
    std::istream stream(&source);
    gdcm::FileMetaInformation header;
    try {
        header.ReadCompat(stream.seekg(PREAMBLE_SIZE + MARK.size()));
    } catch (const gdcm::Exception &) {
        // As for a transfer syntax that it does not know, which is named below.
    }
    const std::string uid = text_of(header, TRANSFER_SYNTAX);
    const auto syntax = gdcm::TransferSyntax::GetTSType(uid.c_str());
    if (!uid.empty() && syntax == gdcm::TransferSyntax::TS_END) {
        unsupported("has the transfer syntax " + uid + ", which cannot be read");
    }
    return syntax == gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian
               ? inflated(bytes.substr(stream.tellg()))
               : bytes;
}

// Reads the attributes, and leaves in `bytes` what comes after them: nothing, unless it is to stop
// where the value of Pixel Data begins.
static gdcm::SmartPointer<gdcm::File> read_attributes(std::string_view &bytes, bool stop) {
    watched_bytes source(bytes);
    std::istream stream(&source);
    gdcm::Reader reader;
    reader.SetStream(stream);
    if (!(stop ? reader.ReadUpToTag(PIXEL_DATA.tag(), {PIXEL_DATA.tag()}) : reader.Read())) {
        truncated();
    }
    bytes.remove_prefix(source.pubseekoff(0, std::ios::cur));
    return &reader.GetFile();
}

// Whether `rest` is exactly the value of Pixel Data, by the tag and the length that come before it.
static bool is_pixel_data(std::string_view before, std::string_view rest) {
    const uint32_t size = rest.size();
    const std::string length(reinterpret_cast<const char *>(&size), sizeof size);
    for (const std::string_view vr : {""sv, "OB\0\0"sv, "OW\0\0"sv}) {
        const std::string header = "\xe0\x7f\x10\0"s.append(vr) + length;
        if (before.substr(before.size() - std::min(header.size(), before.size())) == header) {
            return true;
        }
    }
    return false;
}

// The usual radiograph ends with its samples, uncompressed and little-endian. They are not copied.
parsed parse(std::string_view bytes) {
    std::string_view part = readable_part(bytes);
    if (part.data() == bytes.data()) {
        std::string_view rest = bytes;
        const gdcm::SmartPointer<gdcm::File> file = read_attributes(rest, true);
        if (is_pixel_data(bytes.substr(0, bytes.size() - rest.size()), rest)) {
            return {file, rest};
        }
    }
    return {read_attributes(part, false), {}};
}

std::string_view bytes_of(const gdcm::DataSet &set, attribute a) {
    const gdcm::ByteValue *value = set.GetDataElement(a.tag()).GetByteValue();
    return value ? std::string_view(value->GetPointer(), value->GetLength()) : "";
}

std::string text_of(const gdcm::DataSet &set, attribute a) {
    std::string_view text = bytes_of(set, a);
    text = text.substr(0, std::min(text.find('\\'), text.find('\0')));
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    return std::string(
        text.substr(std::min(text.find_first_not_of(' '), text.size()), sizeof(hn_dicom_text) - 1));
}

double number_of(const gdcm::DataSet &set, attribute a, double fallback) {
    const std::string text = text_of(set, a);
    char *end = nullptr;
    const double number = strtod(text.c_str(), &end); // This program never sets a locale.
    if (*end || !std::isfinite(number)) {
        damaged(std::string("its ") + a.name + ", \"" + text + "\", is not a number");
    }
    return text.empty() ? fallback : number;
}

gdcm::DataSet item_of(const gdcm::DataSet &set, attribute sequence) {
    const gdcm::DataElement &element = set.GetDataElement(sequence.tag());
    if (element.IsEmpty()) {
        return {};
    }
    const gdcm::SmartPointer<gdcm::SequenceOfItems> items = element.GetValueAsSQ();
    if (!items) {
        damaged(std::string("its ") + sequence.name + " cannot be read");
    }
    return items->GetNumberOfItems() ? items->GetItem(1).GetNestedDataSet() : gdcm::DataSet();
}

// GDCM has put binary values in this machine's order.
uint16_t word_of(const gdcm::DataSet &set, attribute a, size_t index) {
    const std::string_view bytes = bytes_of(set, a);
    uint16_t word = 0;
    if (bytes.size() < (index + 1) * sizeof word) {
        damaged(std::string("its ") + a.name + " is missing or too short");
    }
    memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
    return word;
}
