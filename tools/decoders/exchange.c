// hunch-dicom compiles this as C++.
#include "tools/decoders/exchange.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

const unsigned char *decoder_open(int argc, char **argv, size_t *size) {
    struct stat input;
    if (argc != 2 || strcmp(argv[1], HUNCH_VERSION) != 0 || fstat(STDIN_FILENO, &input) != 0 ||
        !S_ISREG(input.st_mode) || input.st_nlink != 0) {
        fprintf(stderr,
                "%s " HUNCH_VERSION " is run by Hunch, to read images for it. "
                "To look at one: hunch preview FILE -o OUT.png\n",
                program_invocation_short_name);
        exit(HN_REPLY_EXIT_USAGE);
    }
    prctl(PR_SET_DUMPABLE, 0); // A core dump would leave a patient's file on the disk.
    *size = (size_t)input.st_size;
    const void *file = mmap(NULL, *size, PROT_READ, MAP_SHARED, STDIN_FILENO, 0);
    if (file == MAP_FAILED) {
        decoder_refuse(HUNCH_ERROR_MEMORY, "out of memory");
    }
    decoder_allow(*size);
    return (const unsigned char *)file;
}

// Libraries allocate whatever length a file claims. The time is the processor's, so that a busy
// machine does not use it up, and the alarm is for a process that is stuck without running.
void decoder_allow(size_t bytes) {
#ifndef __SANITIZE_ADDRESS__ // Its own tables are far past any such limit.
    struct rlimit memory;
    getrlimit(RLIMIT_DATA, &memory);
    const rlim_t wanted = (256 << 20) + 16 * (rlim_t)bytes;
    memory.rlim_cur = wanted < memory.rlim_max ? wanted : memory.rlim_max;
    setrlimit(RLIMIT_DATA, &memory);
#endif
    const unsigned seconds = 3 + (unsigned)(bytes >> 20);
    const struct itimerval time = {{0, 0}, {seconds, 0}};
    setitimer(ITIMER_PROF, &time, NULL);
    alarm(20 * seconds);
}

void decoder_check_size(size_t width, size_t height, size_t pixel_size) {
    if (width > HN_MAX_IMAGE_SIDE || height > HN_MAX_IMAGE_SIDE ||
        width * height > HN_MAX_IMAGE_PIXELS) {
        decoder_refuse(HUNCH_ERROR_LIMIT,
                       "%zux%zu pixels is past the limit of %d megapixels, or %d on a side", width,
                       height, HN_MAX_IMAGE_PIXELS / 1000000, HN_MAX_IMAGE_SIDE);
    }
    const size_t needed = 2 * width * height * pixel_size; // Here, and in the reply.
    if (needed > (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2) {
        decoder_refuse(HUNCH_ERROR_LIMIT,
                       "this image needs %zu MiB, over half of the machine's memory; save it as "
                       "JPEG or PNG, or smaller",
                       needed >> 20);
    }
}

void decoder_refuse(hunch_status status, const char *format, ...) {
    static hn_reply reply;
    reply.status = status;
    va_list values;
    va_start(values, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started.
    vsnprintf(reply.message, sizeof reply.message, format, values);
    va_end(values);
    decoder_reply(&reply, sizeof reply, "", 0);
}

static bool write_at(size_t offset, const void *data, size_t size) {
    return pwrite(STDIN_FILENO, data, size, (off_t)offset) == (ssize_t)size;
}

// Writing over the input uses its pages again.
void decoder_reply(const void *reply, size_t size, const void *samples, size_t bytes) {
    const bool written = write_at(0, reply, size) && write_at(size, samples, bytes) &&
                         ftruncate(STDIN_FILENO, (off_t)(size + bytes)) == 0;
    _exit(written ? EXIT_SUCCESS : EXIT_FAILURE);
}
