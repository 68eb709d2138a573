// A worn card flips bits, and a flat battery cuts a copy short.
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/model/format.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

enum {
    TRIALS = 500, // Of each kind.
};

static hn_bytes read_smallest_shipped_model(void) {
    glob_t found;
    assert_int_equal(glob(HUNCH_SOURCE_DIR "/models/*/*.hunch", 0, NULL, &found), 0);
    hn_bytes smallest = {.size = HN_MAX_FILE_SIZE};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        hn_bytes file;
        if (hn_file_read(found.gl_pathv[i], smallest.size, &file, NULL) == HUNCH_OK) {
            free(smallest.data);
            smallest = file;
        }
    }
    globfree(&found);
    return smallest;
}

static hunch_status try_to_open(int file) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    hunch_model *model = NULL;
    const hunch_status status = hunch_model_open(path, &model, NULL);
    hunch_model_free(model);
    return status;
}

static void a_shipped_model_is_refused_after_any_flip_or_cut(void **state) {
    (void)state;
    const hn_bytes model = read_smallest_shipped_model();
    const int file = memfd_create("model", MFD_CLOEXEC);
    assert_int_equal(write(file, model.data, model.size), model.size);

    // Places are spread evenly over the orders of magnitude, so that the header gets its share.
    test_dice dice = {1};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const off_t at = (off_t)pow((double)model.size, test_between(&dice, 0, 1)) - 1;
        const unsigned char flipped = model.data[at] ^ 1U << test_roll(&dice, 8);
        assert_int_equal(pwrite(file, &flipped, 1, at), 1);
        assert_in_range(try_to_open(file), HUNCH_ERROR_INVALID, HUNCH_ERROR_UNSUPPORTED);
        assert_int_equal(pwrite(file, model.data + at, 1, at), 1);
    }
    assert_int_equal(try_to_open(file), HUNCH_OK);

    for (size_t left = TRIALS; left-- > 0;) {
        const double share = pow((double)left / (TRIALS - 1), 2);
        assert_int_equal(ftruncate(file, (off_t)(share * (double)(model.size - 1))), 0);
        assert_int_equal(try_to_open(file), HUNCH_ERROR_INVALID);
    }
    close(file);
    free(model.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shipped_model_is_refused_after_any_flip_or_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
