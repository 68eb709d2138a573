#include "tools/hunch/machine.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "runtime/kernels/sets.h"
#include "tools/hunch/output.h"

// Files in sysfs that each hold one number.
typedef struct sensor {
    const char *files;     // A pattern.
    const char *kind_file; // If set, a file beside each,
    const char *kind;      // whose text must match this pattern.
    bool flags;            // The Raspberry Pi's, in hexadecimal, of which the low four mean "now".
} sensor;

static const sensor temperatures[] = {
    {"class/thermal/thermal_zone*/temp", "type", "*@(cpu|soc|x86_pkg)*", false},
    {"class/hwmon/hwmon*/temp1_input", "name", "@(k10temp|coretemp|cpu*)", false},
};
static const sensor clocks[] = {{.files = "devices/system/cpu/cpufreq/policy*/scaling_cur_freq"}};
static const sensor throttles[] = {
    {.files = "devices/platform/soc*/soc*:firmware/get_throttled", .flags = true},
    {"class/thermal/cooling_device*/cur_state", "type", "*cpufreq*", false},
};
static const sensor throttle_counts[] = {
    {.files = "devices/system/cpu/cpu[0-9]*/thermal_throttle/*_throttle_count"}};

typedef struct line {
    char text[128];
} line;

// What follows `prefix` on the first line of the file that begins with it, or "".
static line read_line(const char *path, const char *prefix) {
    line found = {""};
    FILE *stream = fopen(path, "re");
    for (line read; stream && fgets(read.text, sizeof read.text, stream);) {
        if (strncmp(read.text, prefix, strlen(prefix)) == 0) {
            const char *rest = read.text + strlen(prefix);
            memcpy(found.text, rest, strcspn(rest, "\n"));
            break;
        }
    }
    if (stream) {
        fclose(stream);
    }
    return found;
}

typedef struct sysfs_path {
    char text[PATH_MAX];
} sysfs_path;

static sysfs_path in_sysfs(const char *name) {
    const char *root = getenv("HUNCH_SYSFS");
    sysfs_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", root ? root : "/sys", name);
    return path;
}

// Such as "Raspberry Pi 5 Model B Rev 1.0", which says more than the name of its processor.
static line read_board(void) {
    return read_line(in_sysfs("firmware/devicetree/base/model").text, "");
}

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
    const line board = read_board();
    return json_pack("{s:o, s:o, s:I, s:o, s:b, s:s?}", "name", cli_json_text(cpu.name), "board",
                     board.text[0] ? cli_json_text(board.text) : json_null(), "cores",
                     (json_int_t)cpu.cores, "features", features, "fp16_arithmetic",
                     cpu.fp16_arithmetic, "kernels", kernels_name());
}

void cli_print_cpu(hn_processor cpu) {
    const line board = read_board();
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

static double read_sensor(const sensor *s, const char *path) {
    if (s->kind_file) {
        char beside[PATH_MAX];
        snprintf(beside, sizeof beside, "%.*s/%s", (int)(strrchr(path, '/') - path), path,
                 s->kind_file);
        if (fnmatch(s->kind, read_line(beside, "").text, FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
            return NAN;
        }
    }
    const line read = read_line(path, "");
    char *end = NULL;
    const long value = strtol(read.text, &end, s->flags ? 16 : 10);
    return end == read.text ? NAN : (double)(s->flags ? value & 0xf : value);
}

static double highest(const sensor *sensors, size_t count) {
    double most = NAN;
    for (const sensor *s = sensors; s < sensors + count; s++) {
        glob_t found = {0};
        glob(in_sysfs(s->files).text, GLOB_NOSORT, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            most = fmax(most, read_sensor(s, found.gl_pathv[i]));
        }
        globfree(&found);
    }
    return most;
}

cli_sensors cli_read_sensors(void) {
    return (cli_sensors){.celsius = highest(temperatures, HN_COUNT(temperatures)) / 1000,
                         .megahertz = highest(clocks, HN_COUNT(clocks)) / 1000,
                         .throttling = highest(throttles, HN_COUNT(throttles)),
                         .throttle_events = highest(throttle_counts, HN_COUNT(throttle_counts))};
}

// getrusage would also count the program that started this one.
double cli_peak_memory_mib(void) {
    const long kib = strtol(read_line("/proc/self/status", "VmHWM:").text, NULL, 10);
    return kib > 0 ? (double)kib / 1024 : NAN;
}
