#include <gdcmTrace.h>

#include "tools/hunch-dicom/program.h"

[[noreturn]] static void answer(std::string_view bytes) {
    static hn_dicom_reply reply;
    std::string room;
    const parsed dicom = parse(bytes);
    check_kind(dicom.file->GetDataSet());
    const std::string_view samples = read_samples(dicom, reply, room);
    describe(dicom.file->GetDataSet(), reply);
    reply.place = samples.data() == dicom.in_place.data() ? samples.data() - bytes.data() : 0;
    decoder_reply(&reply, sizeof reply, samples.data(), reply.place ? 0 : samples.size());
}

[[noreturn]] static void answer_with(const std::string &result) {
    static hn_reply reply;
    reply.channels = reply.sample_size = 1;
    decoder_reply(&reply, sizeof reply, result.data(), result.size());
}

int main(int argc, char **argv) {
    size_t size = 0;
    const std::string_view verb = argc == 3 ? argv[2] : "";
    const unsigned char *file = decoder_open(verb.empty() ? argc : 2, argv, &size);
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
    try {
        const std::string_view bytes(reinterpret_cast<const char *>(file), size);
        if (verb.empty()) {
            answer(bytes);
        }
        answer_with(verb == "encode" ? encode(bytes) : identify(parse(bytes).file->GetDataSet()));
    } catch (const std::bad_alloc &) {
        decoder_refuse(HUNCH_ERROR_MEMORY, "out of memory");
    } catch (...) {
        damaged("its contents make no sense");
    }
}
