#include <cstdio>
#include <cstring>
#include <gdcmTrace.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "runtime/image/gdcm/program.h"

static hn_dicom_reply reply;

static bool write_at(off_t offset, const void *data, size_t size) {
    return pwrite(STDIN_FILENO, data, size, offset) == static_cast<ssize_t>(size);
}

// Writing over the input uses its pages again. Freeing GDCM's objects would only take time.
[[noreturn]] static void finish(std::string_view samples) {
    const bool written = write_at(0, &reply, sizeof reply) &&
                         write_at(sizeof reply, samples.data(), samples.size()) &&
                         ftruncate(STDIN_FILENO, sizeof reply + samples.size()) == 0;
    _exit(written ? EXIT_SUCCESS : EXIT_FAILURE);
}

void refuse(hunch_status status, const std::string &message) {
    reply.status = status;
    message.copy(reply.message, sizeof reply.message - 1);
    finish("");
}

// GDCM allocates whatever length a file claims. The time is the processor's, so that a busy machine
// does not use it up, and the alarm is for a process that is stuck without running.
void allow_for(size_t bytes) {
    rlimit memory{};
    getrlimit(RLIMIT_DATA, &memory);
    memory.rlim_cur = std::min<rlim_t>((256 << 20) + 16 * rlim_t{bytes}, memory.rlim_max);
    setrlimit(RLIMIT_DATA, &memory);
    itimerval time{};
    time.it_value.tv_sec = 3 + bytes / (1 << 20);
    setitimer(ITIMER_PROF, &time, nullptr);
    alarm(20 * time.it_value.tv_sec);
}

[[noreturn]] static void answer(size_t size) {
    const void *mapped = mmap(nullptr, size, PROT_READ, MAP_SHARED, STDIN_FILENO, 0);
    if (mapped == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const std::string_view bytes(static_cast<const char *>(mapped), size);
    allow_for(size);
    const parsed dicom = parse(bytes);
    check_kind(dicom.file->GetDataSet());
    const std::string_view samples = read_samples(dicom, reply);
    describe(dicom.file->GetDataSet(), reply);
    reply.place = samples.data() == dicom.in_place.data() ? samples.data() - bytes.data() : 0;
    finish(reply.place ? "" : samples);
}

int main(int argc, char **argv) {
    struct stat input {};
    if (argc != 2 || strcmp(argv[1], HUNCH_VERSION) != 0 || fstat(STDIN_FILENO, &input) != 0 ||
        !S_ISREG(input.st_mode) || input.st_nlink != 0) {
        fputs(HN_DICOM_PROGRAM " " HUNCH_VERSION " is run by Hunch, to read DICOM files for it. "
                               "To look at one: hunch preview FILE -o OUT.png\n",
              stderr);
        return HN_DICOM_EXIT_USAGE;
    }
    prctl(PR_SET_DUMPABLE, 0); // A core dump would leave a patient's file on the disk.
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
    try {
        answer(input.st_size);
    } catch (const std::bad_alloc &) {
        refuse(HUNCH_ERROR_MEMORY, "out of memory");
    } catch (...) {
        damaged("its contents make no sense");
    }
}
