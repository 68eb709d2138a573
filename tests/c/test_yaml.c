// The checked YAML tree.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/yaml.h"
#include "core/text/yaml_write.h"

#include <cmocka.h>

typedef struct fixture {
    hn_arena arena;
    const hn_yaml *root;
    hunch_error error;
} fixture;

static int set_up(void **state) {
    *state = calloc(1, sizeof(fixture));
    return *state == NULL;
}

static int tear_down(void **state) {
    hn_arena_free(&((fixture *)*state)->arena);
    free(*state);
    return 0;
}

static hunch_status parse(fixture *f, const char *text) {
    const hn_bytes bytes = {(unsigned char *)text, strlen(text)};
    return hn_yaml_parse(&f->arena, "a.yaml", bytes, &f->root, &f->error);
}

static void own_keys_win_over_merged_ones_and_earlier_over_later(void **state) {
    fixture *f = *state;
    assert_int_equal(parse(f, "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {<<: [*a, *b], x: 3}"),
                     HUNCH_OK);
    const hn_yaml *merged = &f->root->items[2];
    assert_int_equal(merged->count, 3);
    assert_string_equal(hn_yaml_get(merged, "x")->text, "3");
    assert_string_equal(hn_yaml_get(merged, "y")->text, "1");
    assert_string_equal(hn_yaml_get(merged, "z")->text, "2");
}

static void a_file_from_notepad_reads_as_a_clean_one(void **state) {
    fixture *f = *state;
    size_t size = 0;
    assert_int_equal(parse(f, "\xef\xbb\xbf---\r\nname: no\r\nSize: \"5.0\"\r\n---\r\n"), HUNCH_OK);
    assert_int_equal(hn_yaml_whole(hn_yaml_get(f->root, "size"), 0, 9, &size, NULL), HUNCH_OK);
    assert_int_equal(size, 5);
    assert_int_equal(hn_yaml_get(f->root, "size")->line, 3);
    assert_string_equal(hn_yaml_get(f->root, "name")->text, "no");
}

static void a_fault_is_named_with_its_line(void **state) {
    static const char *const faults[][2] = {
        {"a: 1\nb: 2\na: 3", "a.yaml:3: \"a\" is already set on line 1"},
        {"a:\n\tb: 1", "a.yaml:2: found a tab; YAML is indented with spaces"},
        {"a: &a [*a]", "a.yaml:1: *a refers to no anchor above it"},
        {"a: 1\n---\nb: 2", "a.yaml:3: a second YAML document; expected one"},
        {"a: 1\nb: \"\\0\"", "a.yaml:2: the text holds a zero byte"},
        {"<<: 1", "a.yaml:1: << takes a mapping or a list of mappings"},
        {"[a]: 1", "a.yaml:1: a key must be a name, not a list or a mapping"},
        {"a: 1\nb: caf\xe9 noir", "a.yaml:2: not UTF-8 text: invalid trailing UTF-8 octet"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < HN_COUNT(faults); i++) {
        assert_int_equal(parse(f, faults[i][0]), HUNCH_ERROR_INVALID);
        assert_string_equal(f->error.message, faults[i][1]);
    }
}

static void deep_nesting_and_multiplying_aliases_are_refused(void **state) {
    fixture *f = *state;
    char text[4096] = "";
    memset(text, '[', sizeof text - 1);
    assert_int_equal(parse(f, text), HUNCH_ERROR_LIMIT);

    size_t used = (size_t)snprintf(text, sizeof text, "- &0 [x, x]\n");
    for (int i = 1; i < 64; i++) {
        used += (size_t)snprintf(text + used, sizeof text - used, "- &%d [*%d, *%d]\n", i, i - 1,
                                 i - 1);
    }
    assert_int_equal(parse(f, text), HUNCH_ERROR_LIMIT);
}

static void put_as_key_and_value(hn_yaml_writer *w, const void *text) {
    hn_yaml_put_text(w, text, text);
}

static void written_text_reads_back(void **state) {
    static const char *const texts[] = {
        "plain", "null", "a: b",        "# c", "*d", "[e], {f}",         "\"\\",
        " g ",   "h\ni", "caf\xc3\xa9", "-",   "",   "j\xe2\x80\xa8  k", "l\xc2\xa0m"};
    fixture *f = *state;
    for (size_t i = 0; i < HN_COUNT(texts); i++) {
        char text[128] = "";
        FILE *stream = fmemopen(text, sizeof text, "w");
        assert_int_equal(hn_yaml_write(stream, put_as_key_and_value, texts[i], NULL), HUNCH_OK);
        fclose(stream);
        assert_int_equal(parse(f, text), HUNCH_OK);
        assert_int_equal(f->root->items[0].kind, HN_YAML_SCALAR);
        assert_string_equal(f->root->items[0].key, texts[i]);
        assert_string_equal(f->root->items[0].text, texts[i]);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(own_keys_win_over_merged_ones_and_earlier_over_later),
        TEST(a_file_from_notepad_reads_as_a_clean_one),
        TEST(a_fault_is_named_with_its_line),
        TEST(deep_nesting_and_multiplying_aliases_are_refused),
        TEST(written_text_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
