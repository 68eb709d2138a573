// What hunch-dicom parses itself. GDCM's reader and codecs are left out, since they are allowed to
// crash. An input is a list of attributes: group (2) │ element (2) │ length (2) │ value.
#include "tools/hunch-dicom/samples.h"

extern "C" void fuzz_show_dicom(const hn_dicom_reply *reply, const char *samples);

constexpr uint32_t SEQUENCES[] = {0x00082218, 0x00283000, 0x00283010,
                                  0x00540220, 0x52009229, 0x52009230};

struct refusal {};

void decoder_refuse(hunch_status, const char *, ...) {
    throw refusal();
}

void decoder_allow(size_t) {
}

void decoder_check_size(size_t width, size_t height, size_t) {
    if (width * height > 1 << 16) {
        throw refusal();
    }
}

static void read_attributes(std::string_view bytes, gdcm::DataSet &set) {
    while (bytes.size() >= 6) {
        gdcm::DataElement element(gdcm::Tag(sample_at(bytes, 0, 2), sample_at(bytes, 1, 2)));
        const std::string_view value = bytes.substr(6, sample_at(bytes, 2, 2) & ~1U);
        element.SetByteValue(value.data(), value.size() & ~size_t{1});
        if (element.GetTag().GetGroup() >= 8 && element.GetTag().GetGroup() < 0x8000) {
            set.Replace(element);
        }
        bytes.remove_prefix(6 + value.size());
    }
}

template <typename Step> static void attempt(Step step) {
    try {
        step();
    } catch (const refusal &) {
        return;
    }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const std::string_view bytes(reinterpret_cast<const char *>(data), size);
    const parsed dicom = {new gdcm::File, false, {}};
    gdcm::DataSet &set = dicom.file->GetDataSet();
    static hn_dicom_reply reply;
    reply = {};
    std::string room;
    read_attributes(bytes, set);
    attempt([&] { tidy(bytes); });
    attempt([&] { decompress_run_lengths(bytes, {0, "", 5, 4, 3, 2}); });
    attempt([&] {
        const std::string_view samples = read_samples(dicom, reply, room);
        read_lut(set, {0x0028, 0x3002, ""}, bytes_of(set, {0x0028, 0x3006, ""}),
                 stored_range(reply), reply.voi_lut);
        for (const uint32_t tag : SEQUENCES) { // GDCM would parse them.
            set.Remove(gdcm::Tag(tag));
        }
        describe(set, reply);
        fuzz_show_dicom(&reply, samples.data());
    });
    return 0;
}
