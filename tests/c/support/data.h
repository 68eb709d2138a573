// The test data, which is kept outside the repository.
#ifndef HUNCH_TESTS_SUPPORT_DATA_H
#define HUNCH_TESTS_SUPPORT_DATA_H

#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} test_path;

// The path of `name` under HUNCH_DATA (default ../shared/data). Where that folder is absent it ends
// the running cmocka test: as skipped, or under HUNCH_REQUIRE_DATA=1 as failed. So call it before
// allocating anything.
test_path test_data_path(const char *name);

#endif
