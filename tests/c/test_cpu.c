// The default number of threads, on made-up copies of /proc and /sys.
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "runtime/cpu.h"

static const int eight[] = {0, 1, 2, 3, 4, 5, 6, 7};

static int make_root(void **state) {
    *state = mkdtemp(strdup(P_tmpdir "/hunch-cpu-XXXXXX"));
    return !*state;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static int remove_root(void **state) {
    const int failed = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

static void put(const char *root, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    fputs(text, stream);
    fclose(stream);
}

static void put_capacities(const char *root, const char *const capacities[8]) {
    for (int i = 0; i < 8; i++) {
        char name[64];
        snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%d/cpu_capacity", i);
        put(root, name, capacities[i]);
    }
}

static void every_core_counts_where_linux_says_nothing(void **state) {
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 8);
    assert_int_equal(hn_cpu_worth_using(*state, eight, 0), 1);
}

static void little_cores_count_only_when_there_are_no_others(void **state) {
    put_capacities(*state, (const char *[]){"414\n", "414\n", "414\n", "414\n", "414\n", "870\n",
                                            "870\n", "1024\n"});
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 3);
    assert_int_equal(hn_cpu_worth_using(*state, eight, 5), 5);
    assert_int_equal(hn_cpu_worth_using(*state, (int[]){0, 1, 7}, 3), 1);
}

static void the_tightest_quota_above_the_process_holds(void **state) {
    put(*state, "proc/self/cgroup", "0::/system.slice/hunch.service\n");
    put(*state, "sys/fs/cgroup/system.slice/hunch.service/cpu.max", "max 100000\n");
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 8);
    put(*state, "sys/fs/cgroup/system.slice/cpu.max", "350000 100000\n");
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 3);
    assert_int_equal(hn_cpu_worth_using(*state, eight, 2), 2);
    put(*state, "sys/fs/cgroup/cpu.max", "20000 100000\n");
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 1);
}

static void a_container_under_version_one_finds_its_quota_at_the_top(void **state) {
    put(*state, "proc/self/cgroup", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\nrubbish\n");
    put(*state, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    put(*state, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 8);
    put(*state, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
    assert_int_equal(hn_cpu_worth_using(*state, eight, 8), 2);
}

static void a_process_bound_to_one_core_uses_one(void **state) {
    (void)state;
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    assert_int_equal(sched_setaffinity(0, sizeof here, &here), 0);
    assert_int_equal(hn_cpu_describe().cores, 1);
}

#define WITH_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_ROOT(every_core_counts_where_linux_says_nothing),
        WITH_ROOT(little_cores_count_only_when_there_are_no_others),
        WITH_ROOT(the_tightest_quota_above_the_process_holds),
        WITH_ROOT(a_container_under_version_one_finds_its_quota_at_the_top),
        cmocka_unit_test(a_process_bound_to_one_core_uses_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
