#include "runtime/cpu.h"

#include <cpuinfo.h>
#include <sched.h>
#include <stdio.h>

#include "core/error.h"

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

static bool may_use(const struct cpuinfo_core *core, const cpu_set_t *allowed) {
    for (uint32_t i = 0; i < core->processor_count; i++) {
        if (CPU_ISSET(cpuinfo_get_processor(core->processor_start + i)->linux_id, allowed)) {
            return true;
        }
    }
    return false;
}

static size_t usable_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return cpuinfo_get_cores_count();
    }
    size_t count = 0;
    for (uint32_t i = 0; i < cpuinfo_get_cores_count(); i++) {
        count += may_use(cpuinfo_get_core(i), &allowed);
    }
    return count ? count : 1;
}

hn_processor hn_cpu_describe(void) {
    hn_processor cpu = {.name = "unknown", .cores = 1};
    if (!cpuinfo_initialize()) {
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
