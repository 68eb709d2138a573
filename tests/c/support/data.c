#include "tests/c/support/data.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

test_path test_data_path(const char *name) {
    const char *folder = getenv("HUNCH_DATA");
    if (!folder || !*folder) {
        folder = HUNCH_SOURCE_DIR "/../shared/data";
    }
    if (access(folder, X_OK) != 0) {
        print_message("no test data in %s: set HUNCH_DATA\n", folder);
        const char *required = getenv("HUNCH_REQUIRE_DATA");
        if (required && strcmp(required, "1") == 0) {
            fail();
        }
        skip();
    }
    test_path path;
    int length = snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    assert_in_range(length, 1, sizeof path.text - 1);
    return path;
}
