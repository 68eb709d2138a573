#include "runtime/cpu.h"

#include <cpuinfo.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/text.h"
#include "hunch/model.h"

static const struct {
    const char *name;
    bool (*present)(void);
} features[] = {
    {"avx2", cpuinfo_has_x86_avx2},
    {"avx-vnni", cpuinfo_has_x86_avxvnni},
    {"avx512", cpuinfo_has_x86_avx512bw},
    {"avx512-vnni", cpuinfo_has_x86_avx512vnni},
    {"neon", cpuinfo_has_arm_neon},
    {"dotprod", cpuinfo_has_arm_neon_dot},
    {"fp16", cpuinfo_has_arm_neon_fp16_arith},
    {"i8mm", cpuinfo_has_arm_i8mm},
};

// A core counts as fast if it has this share of the best one's capacity. It parts little cores from
// big ones, but keeps the middle cores of a chip that has three kinds.
static const double FAST_ENOUGH = 0.6;

// Reads the numbers at the start of a small file. A missing one is 0.
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    char text[64] = "";
    FILE *stream = fopen(path, "re");
    if (stream) {
        text[fread(text, 1, sizeof text - 1, stream)] = '\0';
        fclose(stream);
    }
    char *rest = text;
    for (size_t i = 0; i < 2; i++) {
        numbers[i] = (double)strtoll(rest, &rest, 10);
    }
}

static size_t fast_cores(const char *root, const int *ids, size_t count) {
    double capacities[CPU_SETSIZE];
    double best = 0;
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%d/cpu_capacity", ids[i]);
        double read[2];
        read_numbers(root, name, read);
        capacities[i] = read[0];
        best = fmax(best, read[0]);
    }
    size_t fast = 0;
    for (size_t i = 0; i < count; i++) {
        fast += capacities[i] >= FAST_ENOUGH * best;
    }
    return fast;
}

// The tightest quota, in cores, on a control group and those above it. A container may see its
// group's full name, but only the group itself, at the top.
static double group_quota(const char *root, const char *hierarchy, char *group) {
    double quota = INFINITY;
    for (char *slash = strchr(group, '\0'); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, hierarchy, group);
        double limit[2]; // Microseconds: so many in each period of so many.
        read_numbers(folder, *hierarchy ? "cpu.cfs_quota_us" : "cpu.max", limit);
        if (*hierarchy) {
            double period[2];
            read_numbers(folder, "cpu.cfs_period_us", period);
            limit[1] = period[0];
        }
        if (limit[0] > 0 && limit[1] > 0) {
            quota = fmin(quota, limit[0] / limit[1]);
        }
    }
    return quota;
}

// Each line reads NUMBER:HIERARCHY:GROUP. Version 2 has one hierarchy, which has no name.
static double cpu_quota(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *stream = fopen(line, "re");
    double quota = INFINITY;
    while (stream && fgets(line, sizeof line, stream)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *hierarchy = strsep(&rest, ":");
        if (rest && (!*hierarchy || strstr(hierarchy, "cpu"))) {
            quota = fmin(quota, group_quota(root, hierarchy, strsep(&rest, "\n")));
        }
    }
    if (stream) {
        fclose(stream);
    }
    return quota;
}

// Every operator waits for its slowest thread, so part of a core is worse than none.
size_t hn_cpu_worth_using(const char *root, const int *ids, size_t count) {
    return (size_t)fmax(1, fmin((double)fast_cores(root, ids, count), cpu_quota(root)));
}

static size_t usable_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        memset(&allowed, 0xff, sizeof allowed);
    }
    int ids[CPU_SETSIZE];
    size_t count = 0;
    const struct cpuinfo_core *counted = NULL; // A core's processors are consecutive.
    for (uint32_t i = 0; i < cpuinfo_get_processors_count() && count < HN_COUNT(ids); i++) {
        const struct cpuinfo_processor *processor = cpuinfo_get_processor(i);
        if (processor->core != counted && CPU_ISSET(processor->linux_id, &allowed)) {
            counted = processor->core;
            ids[count++] = processor->linux_id;
        }
    }
    return hn_cpu_worth_using("", ids, count);
}

static const char *const limits[] = {"avx2", "avx-vnni"};

static const char *limit_asked(void) {
    const char *limit = getenv("HUNCH_ISA");
    return limit && *limit ? limit : NULL;
}

static void apply_limit(void) {
#ifdef __x86_64__
    if (limit_asked()) {
        struct cpuinfo_x86_isa *isa = &cpuinfo_isa;
        isa->avx512f = isa->avx512bw = isa->avx512dq = isa->avx512vl = isa->avx512vbmi = false;
        isa->avx512vnni = isa->avx512fp16 = isa->amx_int8 = isa->avx_vnni_int8 = false;
        isa->avxvnni &= hn_text_matches(limit_asked(), "avx-vnni");
    }
#endif
}

hunch_status hn_cpu_start(hunch_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!cpuinfo_initialize()) {
        return hn_unsupported(error, "cpuinfo does not support this CPU");
    }
    if (limit_asked() && hn_names_find(HN_NAMES(limits, HN_COUNT(limits)), limit_asked(), "limit",
                                       NULL) == HUNCH_NOT_FOUND) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "HUNCH_ISA: it may be %s or %s, not \"%s\"",
                       limits[0], limits[1], limit_asked());
    }
    pthread_once(&once, apply_limit);
    return HUNCH_OK;
}

hn_processor hn_cpu_describe(void) {
    hn_processor cpu = {.name = "unknown", .cores = 1};
    if (hn_cpu_start(NULL) != HUNCH_OK) {
        return cpu;
    }
    if (cpuinfo_get_package(0)->name[0]) {
        snprintf(cpu.name, sizeof cpu.name, "%s", cpuinfo_get_package(0)->name);
    }
    cpu.cores = usable_cores();
    cpu.fp16_arithmetic = cpuinfo_has_arm_neon_fp16_arith();
    _Static_assert(HN_COUNT(features) <= HN_COUNT(cpu.features), "there is room for all of them");
    for (size_t i = 0; i < HN_COUNT(features); i++) {
        if (features[i].present()) {
            cpu.features[cpu.feature_count++] = features[i].name;
        }
    }
    return cpu;
}
