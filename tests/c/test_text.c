// Hunch's test for UTF-8, against that of jansson, which must take whatever passes it.
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>

#include "core/text/typed.h"

#include <cmocka.h>

static void utf8_is_what_jansson_takes(void **state) {
    (void)state;
    static const unsigned char edges[] = {0,    0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0,
                                          0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xed,
                                          0xef, 0xf0, 0xf4, 0xf5, 0xf8, 0xff};
    const size_t n = HN_COUNT(edges);
    for (size_t i = 0; i < n * n * n * n; i++) {
        const unsigned char bytes[] = {edges[i % n], edges[i / n % n], edges[i / n / n % n],
                                       edges[i / n / n / n], 0};
        json_t *string = json_string((const char *)bytes);
        assert_int_equal(hn_text_is_utf8((const char *)bytes), string != NULL);
        json_decref(string);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(utf8_is_what_jansson_takes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
