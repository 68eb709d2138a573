#include "tools/hunch/bench/sensors.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Files in sysfs that each hold one number.
typedef struct sensor {
    const char *files;     // A pattern.
    const char *kind_file; // If set, a file beside each,
    const char *kind;      // whose text must match this pattern.
} sensor;

static const sensor thermal_zones = {"class/thermal/thermal_zone*/temp", "type",
                                     "*@(cpu|soc|x86_pkg)*"};
static const sensor thermometers = {"class/hwmon/hwmon*/temp1_input", "name",
                                    "@(k10temp|coretemp|cpu*)"};
static const sensor clocks = {.files = "devices/system/cpu/cpufreq/policy*/scaling_cur_freq"};
static const sensor cooling = {"class/thermal/cooling_device*/cur_state", "type", "*cpufreq*"};
static const sensor low_voltage = {"class/hwmon/hwmon*/in0_lcrit_alarm", "name", "rpi_volt"};
static const sensor intel_events = {
    .files = "devices/system/cpu/cpu[0-9]*/thermal_throttle/*_throttle_count"};

// What follows `prefix` on the first line that begins with it, or "". Closes the stream.
static cli_line take_line(FILE *stream, int (*close)(FILE *), const char *prefix) {
    cli_line found = {""};
    for (cli_line read; stream && fgets(read.text, sizeof read.text, stream);) {
        if (strncmp(read.text, prefix, strlen(prefix)) == 0) {
            const char *rest = read.text + strlen(prefix);
            memcpy(found.text, rest, strcspn(rest, "\n"));
            break;
        }
    }
    if (stream) {
        close(stream);
    }
    return found;
}

static cli_line read_line(const char *path, const char *prefix) {
    return take_line(fopen(path, "re"), fclose, prefix);
}

static double number_in(const char *text) {
    char *end = NULL;
    const long long value = strtoll(text, &end, 0);
    return end == text ? NAN : (double)value;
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

cli_line cli_read_board(void) {
    return read_line(in_sysfs("firmware/devicetree/base/model").text, "");
}

static double read_sensor(sensor s, const char *path) {
    if (s.kind_file) {
        char beside[PATH_MAX];
        snprintf(beside, sizeof beside, "%.*s/%s", (int)(strrchr(path, '/') - path), path,
                 s.kind_file);
        if (fnmatch(s.kind, read_line(beside, "").text, FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
            return NAN;
        }
    }
    return number_in(read_line(path, "").text);
}

static double highest(sensor s) {
    double most = NAN;
    glob_t found = {0};
    glob(in_sysfs(s.files).text, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        most = fmax(most, read_sensor(s, found.gl_pathv[i]));
    }
    globfree(&found);
    return most;
}

// The number in a reply such as "throttled=0x50005" or "frequency(48)=1500398464".
static double ask_firmware(const char *command, const char *key) {
    const cli_line reply = take_line(popen(command, "re"), pclose, key); // NOLINT(cert-env33-c)
    const char *equals = strchr(reply.text, '=');
    return equals ? number_in(equals + 1) : NAN;
}

// The firmware lowers the clock without telling Linux, whose cpufreq gives the one that it asked
// for. Bits 0 to 3 of its flags are for now, and 16 to 19 for "has happened". sysfs has those only
// in a deprecated file, and otherwise shows low voltage but not heat.
static void read_raspberry_pi(const cli_sensors *last, cli_sensors *now) {
    now->megahertz = ask_firmware("vcgencmd measure_clock arm 2>&1", "frequency") / 1e6;
    const double flags = ask_firmware("vcgencmd get_throttled 2>&1", "throttled");
    if (flags >= 0 && flags <= UINT_MAX) {
        now->remembered = (unsigned)flags >> 16 & 0xf;
        const unsigned fresh = last ? now->remembered & ~last->remembered : 0;
        now->throttled = fmax(now->throttled, ((unsigned)flags & 0xf) | fresh);
    } else {
        now->throttled = now->throttled > 0 || highest(low_voltage) > 0 ? 1 : NAN;
    }
}

cli_sensors cli_read_sensors(const cli_sensors *last) {
    cli_sensors now = {.celsius = fmax(highest(thermal_zones), highest(thermometers)) / 1000,
                       .megahertz = highest(clocks) / 1000,
                       .throttled = highest(cooling),
                       .events = highest(intel_events)};
    if (strstr(cli_read_board().text, "Raspberry Pi")) {
        read_raspberry_pi(last, &now);
    }
    if (last) {
        now.throttled = fmax(fmax(now.throttled, last->throttled), now.events - last->events);
    }
    return now;
}

// getrusage would also count the program that started this one.
double cli_peak_memory_mib(void) {
    return number_in(read_line("/proc/self/status", "VmHWM:").text) / 1024;
}
