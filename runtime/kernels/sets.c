#include "runtime/kernels/sets.h"

#include <cpuinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static bool always(void) {
    return true;
}

const hn_kernel_set hn_kernel_sets[] = {
#ifdef __x86_64__
    {"avx512-vnni", has_avx512_vnni, &hn_avx512_vnni_kernels},
    {"avx-vnni", has_avx_vnni, &hn_avx_vnni_kernels},
    {"avx2", has_avx2, &hn_avx2_kernels},
#endif
    {"xnnpack", always, NULL},
};

hunch_status hn_kernel_set_choose(const hn_kernel_set **set, hunch_error *error) {
    HN_TRY(hn_cpu_start(error));
    const char *name = getenv("HUNCH_KERNELS");
    char choices[128] = "";
    for (*set = hn_kernel_sets; *set < hn_kernel_sets + HN_COUNT(hn_kernel_sets); ++*set) {
        if ((*set)->runs_here()) {
            if (!name || !*name || hn_text_matches(name, (*set)->name)) {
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
