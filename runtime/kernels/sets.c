#include "runtime/kernels/sets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/text/text.h"
#include "runtime/cpu.h"
#include "runtime/kernels/set_list.h" // Made from the table in CMakeLists.txt.

#define DECLARE(name) extern const hn_kernel_set hn_##name##_set;
#define ADDRESS(name) &hn_##name##_set,

HN_KERNEL_SETS(DECLARE)
static const hn_kernel_set xnnpack = {.name = "xnnpack"};
const hn_kernel_set *const hn_kernel_sets[] = {HN_KERNEL_SETS(ADDRESS) & xnnpack};
const size_t hn_kernel_set_count = HN_COUNT(hn_kernel_sets);

bool hn_kernel_set_runs_here(const hn_kernel_set *set) {
    for (size_t i = 0; i < HN_MOST_NEEDS && set->needs[i]; i++) {
        if (!*set->needs[i]) {
            return false;
        }
    }
    return true;
}

// The part number in the main identification register of a core of Arm's own, or 0. qemu shows
// programs its host's /proc/cpuinfo, where cpuinfo finds none, but has the register too.
static uint32_t arm_core(void) {
    uint64_t id = 0;
#ifdef __aarch64__
    id = cpuinfo_get_cluster(0)->midr;
    if (!id && getauxval(AT_HWCAP) & HWCAP_CPUID) {
        __asm__("mrs %0, midr_el1" : "=r"(id));
    }
#endif
    return id >> 24 == 'A' ? id >> 4 & 0xfff : 0;
}

static bool is_default(const hn_kernel_set *set) {
    return !set->arm_core || set->arm_core == arm_core();
}

hunch_status hn_kernel_set_choose(const hn_kernel_set **set, hunch_error *error) {
    HN_TRY(hn_cpu_start(error));
    const char *name = getenv("HUNCH_KERNELS");
    char choices[128] = "";
    for (size_t i = 0; i < hn_kernel_set_count; i++) {
        *set = hn_kernel_sets[i];
        if (hn_kernel_set_runs_here(*set)) {
            if (name && *name ? hn_text_matches(name, (*set)->name) : is_default(*set)) {
                return HUNCH_OK;
            }
            const size_t used = strlen(choices);
            snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "", (*set)->name);
        }
    }
    *set = NULL;
    return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                   "HUNCH_KERNELS: this CPU has no kernel set \"%s\"; it has %s", name, choices);
}
