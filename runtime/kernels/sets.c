#include "runtime/kernels/sets.h"

#include <cpuinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/text.h"
#include "runtime/cpu.h"

#ifdef __x86_64__
extern const hn_kernels hn_avx2_kernels, hn_avx_vnni_kernels, hn_avx512_vnni_kernels;

static bool has_avx2(void) {
    return cpuinfo_has_x86_avx2() && cpuinfo_has_x86_fma3();
}

static bool has_avx_vnni(void) {
    return has_avx2() && cpuinfo_has_x86_avxvnni();
}

static bool has_avx512_vnni(void) {
    return cpuinfo_has_x86_avx512vnni() && cpuinfo_has_x86_avx512bw() &&
           cpuinfo_has_x86_avx512dq() && cpuinfo_has_x86_avx512vl();
}
#endif

#ifdef __aarch64__
extern const hn_kernels hn_neon_kernels, hn_neon_dot_kernels;

// By the maker and the part in its main identification register. qemu shows programs its host's
// /proc/cpuinfo, where cpuinfo finds none, but has the register too.
static bool is_core(uint32_t part) {
    uint64_t id = cpuinfo_get_cluster(0)->midr;
    if (!id && getauxval(AT_HWCAP) & HWCAP_CPUID) {
        __asm__("mrs %0, midr_el1" : "=r"(id));
    }
    return id >> 24 == 'A' && (id >> 4 & 0xfff) == part;
}

static bool is_a76(void) {
    return is_core(0xd0b);
}

static bool is_a72(void) {
    return is_core(0xd08);
}
#endif

static bool always(void) {
    return true;
}

const hn_kernel_set hn_kernel_sets[] = {
#ifdef __x86_64__
    {"avx512-vnni", has_avx512_vnni, always, &hn_avx512_vnni_kernels},
    {"avx-vnni", has_avx_vnni, always, &hn_avx_vnni_kernels},
    {"avx2", has_avx2, always, &hn_avx2_kernels},
#endif
#ifdef __aarch64__
    {"neon-dot", cpuinfo_has_arm_neon_dot, is_a76, &hn_neon_dot_kernels},
    {"neon", always, is_a72, &hn_neon_kernels},
#endif
    {"xnnpack", always, always, NULL},
};
const size_t hn_kernel_set_count = HN_COUNT(hn_kernel_sets);

hunch_status hn_kernel_set_choose(const hn_kernel_set **set, hunch_error *error) {
    HN_TRY(hn_cpu_start(error));
    const char *name = getenv("HUNCH_KERNELS");
    char choices[128] = "";
    for (*set = hn_kernel_sets; *set < hn_kernel_sets + HN_COUNT(hn_kernel_sets); ++*set) {
        if ((*set)->runs_here()) {
            if (name && *name ? hn_text_matches(name, (*set)->name) : (*set)->wins_here()) {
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
