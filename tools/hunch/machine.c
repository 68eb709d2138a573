#include "tools/hunch/machine.h"

#include "core/error.h"
#include "runtime/kernels/sets.h"
#include "tools/common/output.h"
#include "tools/hunch/bench/sensors.h"

// NULL if the environment names a set that cannot run.
static const char *kernels_name(void) {
    const hn_kernel_set *set = NULL;
    return hn_kernel_set_choose(&set, NULL) == HUNCH_OK ? set->name : NULL;
}

json_t *cli_cpu_json(hn_processor cpu) {
    json_t *features = json_array();
    for (size_t i = 0; i < cpu.feature_count; i++) {
        hn_json_append(&features, json_string(cpu.features[i]));
    }
    const cli_line board = cli_read_board();
    return json_pack("{s:o, s:o, s:I, s:o, s:b, s:s?}", "name", hn_json_text(cpu.name), "board",
                     board.text[0] ? hn_json_text(board.text) : json_null(), "cores",
                     (json_int_t)cpu.cores, "features", features, "fp16_arithmetic",
                     cpu.fp16_arithmetic, "kernels", kernels_name());
}

void cli_print_cpu(hn_processor cpu) {
    const cli_line board = cli_read_board();
    cli_print_plain(board.text);
    fputs(board.text[0] ? ", " : "", stdout);
    cli_print_plain(cpu.name);
    printf(", %zu core%s", cpu.cores, cli_plural(cpu.cores));
    for (size_t i = 0; i < cpu.feature_count; i++) {
        printf("%s%s", i ? " " : ", ", cpu.features[i]);
    }
    if (kernels_name()) {
        printf("; kernel set %s", kernels_name());
    }
    putchar('\n');
}
