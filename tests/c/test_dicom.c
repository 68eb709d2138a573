// What a program that embeds Hunch sees of DICOM. tests/python/test_dicom.py compares with pydicom.
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "runtime/image/image.h"

enum {
    WIDTH = 40,
    HEIGHT = 30,
    ROW = 47,
    SIDE = 16,
    TENSOR = SIDE * SIDE,
    SKIPPED = 77
};

static const hn_preprocessing grey = {
    .shorter_side = 18, .height = SIDE, .width = SIDE, .channels = 1, .std = {1}};

// The top two bits of each value are noise.
static uint16_t panel[HEIGHT][ROW];

typedef struct film {
    unsigned char data[4096];
    size_t size;
} film;

// In implicit VR and this machine's order, which is little-endian.
static void add(film *f, uint16_t group, uint16_t element, const void *value, uint32_t size) {
    const uint32_t header[] = {group | (uint32_t)element << 16, size};
    memcpy(mempcpy(f->data + f->size, header, sizeof header), value, size);
    f->size += sizeof header + size;
}

static film make_film(bool inverted, bool windowed) {
    uint16_t packed[HEIGHT][WIDTH];
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < ROW; x++) {
            panel[y][x] = (uint16_t)((x + 3) * (x + y) * 977);
        }
        memcpy(packed[y], panel[y], sizeof packed[y]);
    }
    film f = {0};
    add(&f, 0x08, 0x60, "DX", 2);
    add(&f, 0x28, 0x02, &(uint16_t){1}, 2);
    add(&f, 0x28, 0x04, inverted ? "MONOCHROME1 " : "MONOCHROME2 ", 12);
    add(&f, 0x28, 0x10, (uint16_t[]){HEIGHT}, 2);
    add(&f, 0x28, 0x11, (uint16_t[]){WIDTH}, 2);
    add(&f, 0x28, 0x100, (uint16_t[]){16}, 2);
    add(&f, 0x28, 0x101, (uint16_t[]){14}, 2);
    add(&f, 0x28, 0x102, (uint16_t[]){13}, 2);
    add(&f, 0x28, 0x103, (uint16_t[]){0}, 2);
    if (windowed) {
        add(&f, 0x28, 0x1050, "9000.5", 6);
        add(&f, 0x28, 0x1051, "7000", 4);
    }
    add(&f, 0x7fe0, 0x10, packed, sizeof packed);
    return f;
}

static hunch_status read_film(size_t bytes_lost) {
    const film f = make_film(false, true);
    float tensor[TENSOR];
    const hunch_image image = {.data = f.data, .size = f.size - bytes_lost};
    return hn_image_to_tensor(&image, &grey, tensor, NULL);
}

static void a_detectors_frame_gives_the_tensor_of_its_file(void **state) {
    (void)state;
    float last[TENSOR] = {0};
    for (int form = 0; form < 4; form++) {
        const bool inverted = form & 1;
        const bool windowed = form & 2;
        const film f = make_film(inverted, windowed);
        const hunch_pixels frame = {.data = panel,
                                    .format = HUNCH_PIXELS_GREY16,
                                    .width = WIDTH,
                                    .height = HEIGHT,
                                    .stride = sizeof panel[0],
                                    .detector = {14, inverted, windowed * 9000.5, windowed * 7000}};
        const hunch_image file = {.data = f.data, .size = f.size, .region = {3, 1, 30, 27}};
        const hunch_image raw = {.pixels = &frame, .region = file.region};
        float expected[TENSOR];
        float tensor[TENSOR];
        assert_int_equal(hn_image_to_tensor(&file, &grey, expected, NULL), HUNCH_OK);
        assert_int_equal(hn_image_to_tensor(&raw, &grey, tensor, NULL), HUNCH_OK);
        assert_memory_equal(tensor, expected, sizeof tensor);
        assert_memory_not_equal(tensor, last, sizeof tensor);
        memcpy(last, tensor, sizeof last);
    }
}

static volatile sig_atomic_t signals;

static void count_and_reap(int number) {
    (void)number;
    signals++;
    waitpid(-1, NULL, WNOHANG);
}

static void the_host_gets_no_signal_whatever_it_does_with_sigchld(void **state) {
    (void)state;
    const sighandler_t handlers[] = {count_and_reap, SIG_IGN, SIG_DFL};
    for (size_t i = 0; i < HN_COUNT(handlers); i++) {
        signal(SIGCHLD, handlers[i]);
        assert_int_equal(read_film(0), HUNCH_OK);
        assert_int_equal(read_film(100), HUNCH_ERROR_INVALID);
        assert_true(signal(SIGCHLD, SIG_DFL) == handlers[i]);
    }
    assert_int_equal(signals, 0);
}

static void the_hosts_own_child_is_left_and_nothing_else(void **state) {
    (void)state;
    const int free_descriptor = dup(STDOUT_FILENO);
    close(free_descriptor);
    const pid_t child = fork();
    if (child == 0) {
        _exit(7);
    }
    assert_int_equal(read_film(0), HUNCH_OK);
    int status = 0;
    assert_int_equal(wait(&status), child);
    assert_int_equal(WEXITSTATUS(status), 7);
    assert_int_equal(waitpid(-1, NULL, __WALL | WNOHANG), -1);
    assert_int_equal(fcntl(free_descriptor, F_GETFD), -1);
}

static void a_host_may_have_closed_its_standard_input(void **state) {
    (void)state;
    const int saved = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    const hunch_status status = read_film(0);
    dup2(saved, STDIN_FILENO);
    close(saved);
    assert_int_equal(status, HUNCH_OK);
}

static void a_limit_on_file_size_gives_an_error_and_no_signal(void **state) {
    (void)state;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    const hunch_status status = read_film(0);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, HUNCH_ERROR_IO);
}

typedef struct reading {
    pthread_t thread;
    film film;
    hunch_status status;
    float tensor[TENSOR];
} reading;

static void *read_apart(void *context) {
    reading *r = context;
    const hunch_image image = {.data = r->film.data, .size = r->film.size};
    r->status = hn_image_to_tensor(&image, &grey, r->tensor, NULL);
    return NULL;
}

static void threads_read_their_own_files_at_once(void **state) {
    (void)state;
    reading readings[4];
    for (size_t i = 0; i < HN_COUNT(readings); i++) {
        readings[i].film = make_film(i & 1, i & 2);
        assert_int_equal(pthread_create(&readings[i].thread, NULL, read_apart, &readings[i]), 0);
    }
    for (size_t i = 0; i < HN_COUNT(readings); i++) {
        pthread_join(readings[i].thread, NULL);
        reading alone = {.film = readings[i].film};
        read_apart(&alone);
        assert_int_equal(readings[i].status, HUNCH_OK);
        assert_memory_equal(readings[i].tensor, alone.tensor, sizeof alone.tensor);
    }
}

int main(void) {
    if (!getenv("HUNCH_DICOM_PROGRAM")) { // ctest sets it, in a build that has DICOM.
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_detectors_frame_gives_the_tensor_of_its_file),
        cmocka_unit_test(the_host_gets_no_signal_whatever_it_does_with_sigchld),
        cmocka_unit_test(the_hosts_own_child_is_left_and_nothing_else),
        cmocka_unit_test(a_host_may_have_closed_its_standard_input),
        cmocka_unit_test(a_limit_on_file_size_gives_an_error_and_no_signal),
        cmocka_unit_test(threads_read_their_own_files_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
