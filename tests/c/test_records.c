// Records: what is saved comes back, and no failure while saving spoils the file.
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hunch/record.h"
#include "policy/session/policy.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

#define CHECKSUM "0123456789abcdef"
#define assert_ok(call) assert_int_equal(call, HUNCH_OK)

// Stands in for the C library's, to see what is synced and to play a failing disk.
static _Thread_local struct {
    off_t file_size; // When it was last synced.
    bool folder;
    bool fails;
} synced;

int fsync(int fd) {
    struct stat info;
    if (synced.fails || fstat(fd, &info) != 0) {
        errno = EIO;
        return -1;
    }
    synced.folder |= S_ISDIR(info.st_mode);
    synced.file_size = S_ISREG(info.st_mode) ? info.st_size : synced.file_size;
    return 0;
}

typedef struct fixture {
    char path[32];
    test_dice dice;
    hunch_model *model;
    hunch_policy *policy;
    hunch_session *session, *resumed;
} fixture;

// With a seed of 0, a small model of known shape.
static fixture set_up(uint64_t seed) {
    fixture f = {.path = "/tmp/hunch-records-XXXXXX", .dice = {seed}};
    assert_int_equal(close(mkstemp(f.path)), 0);
    f.model = seed ? test_model_of_any_form(&f.dice)
                   : test_model_create((test_model_shape){"y y a3 o3", .labels = 3}, &f.dice);
    assert_ok(hunch_policy_load(f.model, NULL, &f.policy, NULL));
    assert_ok(hunch_session_create(f.model, f.policy, &f.session, NULL));
    assert_ok(hunch_session_create(f.model, f.policy, &f.resumed, NULL));
    test_start_case(f.session, 4, &f.dice);
    return f;
}

static void tear_down(fixture *f) {
    hunch_session_free(f->session);
    hunch_session_free(f->resumed);
    hunch_policy_free(f->policy);
    hunch_model_free(f->model);
    unlink(f->path);
}

static hunch_status append(const fixture *f, const char *id, hunch_error *error) {
    assert_ok(hunch_session_set_case_id(f->session, id, NULL));
    return hunch_records_append(f->path, f->session, HUNCH_CASE_FINISHED, error);
}

static off_t size_of(const fixture *f) {
    struct stat info;
    assert_int_equal(stat(f->path, &info), 0);
    return info.st_size;
}

// `expected` is the records' ids run together, with "?" for a line that cannot be read.
static void assert_holds(const fixture *f, const char *expected) {
    char ids[64] = "";
    hunch_records *records = NULL;
    assert_ok(hunch_records_open(f->path, &records, NULL));
    for (const hunch_record *record; hunch_records_next(records, &record, NULL);) {
        strncat(ids, record ? record->case_id : "?", sizeof ids - strlen(ids) - 1);
    }
    hunch_records_free(records);
    assert_string_equal(ids, expected);
}

static const hunch_record *first_record(const fixture *f, hunch_records **records) {
    const hunch_record *record = NULL;
    assert_ok(hunch_records_open(f->path, records, NULL));
    assert_true(hunch_records_next(*records, &record, NULL));
    assert_non_null(record);
    return record;
}

static void take_random_steps(fixture *f) {
    for (size_t i = test_roll(&f->dice, 8); i > 0; i--) {
        const size_t q = test_roll(&f->dice, f->model->question_count);
        hunch_answer answer = test_random_answer(&f->model->questions[q], &f->dice);
        answer.cannot_tell = test_roll(&f->dice, 5) == 0;
        answer.certainty = (hunch_certainty)test_roll(&f->dice, 4);
        if (hunch_session_answer(f->session, q, answer, NULL) != HUNCH_OK) {
            assert_ok(hunch_session_intervene(f->session, q, answer, NULL));
        }
    }
}

static void assert_same_steps(const hunch_session *one, const hunch_session *other) {
    assert_int_equal(hunch_session_step_count(one), hunch_session_step_count(other));
    for (size_t i = 0; i < hunch_session_step_count(one); i++) {
        const hunch_step *a = hunch_session_step(one, i);
        const hunch_step *b = hunch_session_step(other, i);
        assert_true(a->question == b->question && a->intervention == b->intervention);
        assert_true(a->answer.options == b->answer.options && a->spent == b->spent);
        assert_true(a->answer.cannot_tell == b->answer.cannot_tell);
        assert_true(a->answer.certainty == b->answer.certainty);
    }
}

static void a_resumed_session_is_the_same_to_the_last_bit(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        fixture f = set_up(seed);
        hunch_records *records = NULL;
        take_random_steps(&f);
        assert_ok(append(&f, "A", NULL));
        assert_ok(hunch_session_resume(f.resumed, first_record(&f, &records)->json, NULL));
        assert_same_steps(f.session, f.resumed);
        const hunch_prediction saved = hunch_session_prediction(f.session);
        const hunch_prediction resumed = hunch_session_prediction(f.resumed);
        assert_memory_equal(&saved, &resumed, sizeof saved);
        hunch_records_free(records);
        tear_down(&f);
    }
}

static void the_id_and_image_last_through_a_resume_but_not_into_the_next_case(void **state) {
    (void)state;
    fixture f = set_up(0);
    hunch_records *records = NULL;
    const hunch_image view = {.region = {1, 2, 3, 4}, .flip = true};
    assert_ok(hunch_session_set_image(f.session, CHECKSUM, &view, NULL));
    assert_int_not_equal(hunch_session_set_image(f.session, CHECKSUM "0", NULL, NULL), HUNCH_OK);
    assert_ok(append(&f, "\"Zoë\"", NULL));
    assert_ok(hunch_session_resume(f.resumed, first_record(&f, &records)->json, NULL));
    hunch_records_free(records);
    assert_int_equal(unlink(f.path), 0);
    assert_ok(hunch_records_append(f.path, f.resumed, HUNCH_CASE_UNFINISHED, NULL));
    test_start_case(f.resumed, 4, &f.dice);
    assert_ok(hunch_records_append(f.path, f.resumed, HUNCH_CASE_FINISHED, NULL));

    const hunch_record *record = first_record(&f, &records);
    assert_string_equal(record->case_id, "\"Zoë\"");
    assert_string_equal(record->image_checksum, CHECKSUM);
    assert_memory_equal(&record->region, &view.region, sizeof view.region);
    assert_true(record->flip && !record->force && record->state == HUNCH_CASE_UNFINISHED);
    assert_true(hunch_records_next(records, &record, NULL));
    assert_true(record->line == 2 && !record->case_id && !record->image_checksum);
    hunch_records_free(records);
    tear_down(&f);
}

static void a_record_is_synced_before_it_is_called_saved(void **state) {
    (void)state;
    fixture f = set_up(0);
    hunch_error error;
    synced.folder = false;
    assert_ok(append(&f, "A", NULL));
    assert_true(synced.folder && synced.file_size == size_of(&f));
    synced.fails = true;
    assert_int_equal(append(&f, "B", &error), HUNCH_ERROR_IO);
    synced.fails = false;
    assert_non_null(strstr(error.message, strerror(EIO)));
    assert_holds(&f, "A");
    tear_down(&f);
}

// A kill leaves the start of a line. A power cut may leave zeros after it.
static void a_line_torn_at_any_byte_spoils_no_other(void **state) {
    (void)state;
    fixture f = set_up(0);
    assert_ok(append(&f, "A", NULL));
    const off_t line = size_of(&f);
    for (off_t kept = 0; kept < 2 * line; kept++) {
        assert_int_equal(truncate(f.path, 0), 0);
        assert_ok(append(&f, "A", NULL));
        assert_ok(append(&f, "B", NULL));
        assert_int_equal(truncate(f.path, kept), 0);
        const size_t whole = (size_t)((kept + 1) / line); // Only its line break may be missing.
        assert_int_equal(truncate(f.path, kept + (kept % 3 == 0 ? 9 : 0)), 0);
        assert_holds(&f, (const char *[]){"", "A", "AB"}[whole]);
        assert_ok(append(&f, "C", NULL));
        assert_holds(&f, (const char *[]){"C", "AC", "ABC"}[whole]);
        assert_int_equal(size_of(&f), (off_t)(whole + 1) * line);
    }
    tear_down(&f);
}

static void a_full_disk_loses_nothing_and_the_call_can_be_repeated(void **state) {
    (void)state;
    fixture f = set_up(0);
    struct rlimit usual;
    assert_ok(append(&f, "A", NULL));
    const off_t line = size_of(&f);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)(line + line / 2), usual.rlim_max});
    const hunch_status status = append(&f, "B", NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, HUNCH_ERROR_IO);
    assert_int_equal(size_of(&f), line);
    assert_ok(append(&f, "B", NULL));
    assert_holds(&f, "AB");
    tear_down(&f);
}

enum {
    WRITERS = 4,
    EACH = 200,
};

// Gives NULL on success. Between its records it leaves torn ones, as killed writers would.
static void *write_many(void *context) {
    const fixture *f = context;
    bool failed = false;
    for (size_t i = 0; i < EACH; i++) {
        failed |= hunch_records_append(f->path, f->session, HUNCH_CASE_FINISHED, NULL) != HUNCH_OK;
        FILE *stream = fopen(f->path, "ae");
        failed |= !stream || flock(fileno(stream), LOCK_EX) != 0 || fputc('\0', stream) == EOF;
        failed |= stream && fclose(stream) != 0;
    }
    return failed ? context : NULL;
}

static void writers_take_turns(void **state) {
    (void)state;
    fixture f = set_up(0);
    pthread_t writers[WRITERS];
    for (size_t i = 0; i < WRITERS; i++) {
        assert_int_equal(pthread_create(&writers[i], NULL, write_many, &f), 0);
    }
    for (size_t i = 0; i < WRITERS; i++) {
        void *failure = NULL;
        assert_int_equal(pthread_join(writers[i], &failure), 0);
        assert_null(failure);
    }
    hunch_records *records = NULL;
    size_t count = 0;
    assert_ok(hunch_records_open(f.path, &records, NULL));
    assert_ok(append(&f, "too late for this reader", NULL));
    for (const hunch_record *record; hunch_records_next(records, &record, NULL); count++) {
        assert_non_null(record);
    }
    assert_int_equal(count, WRITERS * EACH);
    hunch_records_free(records);
    tear_down(&f);
}

static void a_damaged_record_resumes_or_leaves_the_session_alone(void **state) {
    (void)state;
    fixture f = set_up(3);
    hunch_records *records = NULL;
    size_t refused = 0;
    take_random_steps(&f);
    assert_ok(hunch_session_set_image(f.session, CHECKSUM, NULL, NULL));
    assert_ok(append(&f, "A", NULL));
    const char *json = first_record(&f, &records)->json;
    for (size_t i = 0; json[i]; i++) {
        char *damaged = strdup(json);
        damaged[i] = "019aeq\"[,-"[test_roll(&f.dice, 10)];
        assert_ok(hunch_session_resume(f.resumed, json, NULL));
        if (hunch_session_resume(f.resumed, damaged, NULL) != HUNCH_OK) {
            assert_same_steps(f.session, f.resumed);
            refused++;
        }
        free(damaged);
    }
    assert_true(refused > strlen(json) / 3);
    hunch_records_free(records);
    tear_down(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resumed_session_is_the_same_to_the_last_bit),
        cmocka_unit_test(the_id_and_image_last_through_a_resume_but_not_into_the_next_case),
        cmocka_unit_test(a_record_is_synced_before_it_is_called_saved),
        cmocka_unit_test(a_line_torn_at_any_byte_spoils_no_other),
        cmocka_unit_test(a_full_disk_loses_nothing_and_the_call_can_be_repeated),
        cmocka_unit_test(writers_take_turns),
        cmocka_unit_test(a_damaged_record_resumes_or_leaves_the_session_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
