#include <limits.h>
#include <math.h>
#include <string.h>

#include "core/text/text.h"
#include "tools/common/output.h"
#include "tools/hunch/bench/bench.h"

typedef struct unit {
    double per_second;
    const char *symbol;
    const char *keys[4]; // For the cold time and the three percentiles.
} unit;

static const unit ms = {1e3, "ms", {"cold_ms", "median_ms", "p90_ms", "p99_ms"}};
static const unit us = {1e6, "µs", {"cold_us", "median_us", "p90_us", "p99_us"}};

static const struct {
    const char *key, *title;
    const unit *unit;
} stages[CLI_STAGE_COUNT] = {
    [CLI_STAGE_LOAD] = {"load", "Load", &ms},
    [CLI_STAGE_FIND] = {"find", "Find", &ms},
    [CLI_STAGE_DECODE] = {"decode", "Decode", &ms},
    [CLI_STAGE_RESIZE] = {"resize", "Resize", &ms},
    [CLI_STAGE_BACKBONE] = {"backbone", "Backbone", &ms},
    [CLI_STAGE_POLICY_STEP] = {"policy_step", "Policy step", &us},
    [CLI_STAGE_FIRST_QUESTION] = {"first_question", "To first question", &ms},
};

static double hottest(const cli_measurement *m) {
    double celsius = m->before.celsius;
    for (size_t i = 0; i < m->slice_count; i++) {
        celsius = fmax(celsius, m->slices[i].sensors.celsius);
    }
    return celsius;
}

// Above 0 if the processor was throttled, and NaN if there is no telling.
static double throttling(const cli_measurement *m) {
    return m->slices[m->slice_count - 1].sensors.throttled;
}

static json_t *timing_json(cli_timing t, const unit *u) {
    return t.count == 0
               ? json_null()
               : json_pack("{s:f, s:f, s:f, s:f, s:I}", u->keys[0], t.cold * u->per_second,
                           u->keys[1], t.p50 * u->per_second, u->keys[2], t.p90 * u->per_second,
                           u->keys[3], t.p99 * u->per_second, "count", (json_int_t)t.count);
}

static json_t *timeline_json(const cli_measurement *m) {
    json_t *timeline = json_array();
    for (const cli_slice *s = m->slices; s < m->slices + m->slice_count; s++) {
        hn_json_append(&timeline, json_pack("{s:f, s:o, s:o, s:o}", "seconds", s->seconds,
                                            "runs_per_second", hn_json_number(s->runs_per_second),
                                            "temperature_c", hn_json_number(s->sensors.celsius),
                                            "clock_mhz", hn_json_number(s->sensors.megahertz)));
    }
    return timeline;
}

json_t *cli_measurement_json(const cli_measurement *m) {
    const cli_bench_setup *setup = &m->setup;
    // clang-format off
    json_t *report = json_pack(
        "{s:s, s:o, s:s, s:s?, s:s?, s:o, s:I, s:I, s:o, s:o, s:o, s:o, s:o}",
        "version", hunch_version(),
        "model", hn_json_text(setup->model_path),
        "checksum", m->checksum,
        "precision", m->precision,
        "policy", m->rule,
        "image", setup->image ? hn_json_text(setup->image->path) : json_null(),
        "threads", (json_int_t)m->threads,
        "runs", (json_int_t)m->runs,
        "cpu", cli_cpu_json(m->cpu),
        "peak_memory_mib", hn_json_number(m->peak_memory_mib),
        "temperature_c", hn_json_number(hottest(m)),
        "throttled", isnan(throttling(m)) ? json_null() : json_boolean(throttling(m) > 0),
        "timeline", timeline_json(m));
    // clang-format on
    for (size_t i = 0; i < CLI_STAGE_COUNT; i++) {
        cli_json_set(&report, stages[i].key, timing_json(m->stages[i], stages[i].unit));
    }
    cli_json_set(&report, "kernels", json_pack("s?", m->kernels));
    cli_json_set(&report, "selftest", setup->kernels ? json_boolean(m->right) : json_null());
    cli_json_set(&report, "profile", setup->profile ? cli_profile_json(&m->profile) : json_null());
    return report;
}

void cli_print_markdown(const char *text) {
    char plain[PATH_MAX];
    snprintf(plain, sizeof plain, "%s", text);
    hn_text_make_plain(plain);
    for (const char *c = plain; *c; c++) {
        if (strchr("|<[`\\", *c)) {
            putchar('\\');
        }
        putchar(*c);
    }
}

void cli_print_bench_heading(const cli_measurement *m) {
    printf("Hunch %s on ", hunch_version());
    cli_print_cpu(m->cpu);
}

static void print_title(const cli_measurement *m) {
    const cli_bench_setup *setup = &m->setup;
    putchar('\n');
    cli_print_markdown(setup->model_path);
    if (setup->kernels) {
        printf(" with %s", setup->kernels);
    }
    printf(" (%s, %s), %zu thread%s, %zu run%s on ", m->precision ? m->precision : "head only",
           m->rule ? m->rule : "no policy", m->threads, cli_plural(m->threads), m->runs,
           cli_plural(m->runs));
    if (setup->image) {
        cli_print_markdown(setup->image->path);
    } else if (m->precision) {
        printf("a generated %dx%d frame", CLI_FRAME_WIDTH, CLI_FRAME_HEIGHT);
    } else {
        printf("generated concept outputs");
    }
    puts("\n");
}

static void print_stages(const cli_measurement *m) {
    puts("| Stage             |        Cold |         p50 |         p90 |         p99 |\n"
         "|-------------------|------------:|------------:|------------:|------------:|");
    for (size_t i = 0; i < CLI_STAGE_COUNT; i++) {
        const cli_timing t = m->stages[i];
        if (t.count == 0) {
            continue;
        }
        const double times[] = {t.cold, t.p50, t.p90, t.p99};
        printf("| %-17s |", stages[i].title);
        for (size_t j = 0; j < HN_COUNT(times); j++) {
            printf(" %8.2f %s |", times[j] * stages[i].unit->per_second, stages[i].unit->symbol);
        }
        putchar('\n');
    }
}

void cli_print_cell(double value, int decimals) {
    if (isnan(value)) {
        printf(" %9s |", "-");
    } else {
        printf(" %9.*f |", decimals, value);
    }
}

static void print_timeline(const cli_measurement *m) {
    puts("\n|   Seconds |    Runs/s |        °C |       MHz |\n"
         "|----------:|----------:|----------:|----------:|");
    for (const cli_slice *s = m->slices; s < m->slices + m->slice_count; s++) {
        putchar('|');
        cli_print_cell(s->seconds, 1);
        cli_print_cell(s->runs_per_second, 1);
        cli_print_cell(s->sensors.celsius, 1);
        cli_print_cell(s->sensors.megahertz, 0);
        putchar('\n');
    }
}

void cli_print_measurement(const cli_measurement *m) {
    print_title(m);
    print_stages(m);
    if (m->setup.duration > 0) {
        print_timeline(m);
    }
    if (m->profile.count > 0) {
        cli_print_profile(&m->profile);
    }
    putchar('\n');
    if (!isnan(m->peak_memory_mib)) {
        printf("Peak memory %.1f MiB. ", m->peak_memory_mib);
    }
    if (!isnan(hottest(m))) {
        printf("At most %.0f °C. ", hottest(m));
    }
    puts(isnan(throttling(m)) ? "This machine does not report throttling."
         : throttling(m) > 0  ? "The processor was throttled."
                              : "No throttling was seen.");
}

void cli_print_comparison(cli_measurement *const *measurements, size_t count) {
    puts(
        "\nMedians in ms, but in µs for a policy step, and peak memory in MiB:\n\n"
        "| Threads |      Load |      Find |    Decode |    Resize |  Backbone |    Policy |  Question |"
        "    Memory | Model |\n"
        "|--------:|----------:|----------:|----------:|----------:|----------:|----------:|----------:|"
        "----------:|-------|");
    for (size_t i = 0; i < count; i++) {
        const cli_measurement *m = measurements[i];
        printf("| %7zu |", m->threads);
        for (size_t stage = 0; stage < CLI_STAGE_COUNT; stage++) {
            const cli_timing t = m->stages[stage];
            cli_print_cell(t.count ? t.p50 * stages[stage].unit->per_second : NAN, 2);
        }
        cli_print_cell(m->peak_memory_mib, 1);
        putchar(' ');
        cli_print_markdown(m->setup.model_path);
        printf(" (%s) |\n", m->precision ? m->precision : "head only");
    }
}

void cli_print_kernel_comparison(cli_measurement *const *measurements, size_t count) {
    puts(
        "\nMedians in ms, and how many times as fast each set runs the backbone as XNNPACK:\n\n"
        "| Kernels     | Threads |      Load |  Backbone |     Speed | Selftest | Throttled | Model |\n"
        "|-------------|--------:|----------:|----------:|----------:|----------|-----------|-------|");
    for (size_t i = 0, base = 0; i < count; i++) {
        const cli_measurement *m = measurements[i];
        while (base < i || strcmp(measurements[base]->kernels, "xnnpack") != 0) {
            base++;
        }
        const double backbone = m->stages[CLI_STAGE_BACKBONE].p50;
        printf("| %-11s | %7zu |", m->kernels, m->threads);
        cli_print_cell(m->stages[CLI_STAGE_LOAD].p50 * ms.per_second, 2);
        cli_print_cell(backbone * ms.per_second, 2);
        cli_print_cell(measurements[base]->stages[CLI_STAGE_BACKBONE].p50 / backbone, 2);
        printf(" %-8s | %-9s | ", m->right ? "passes" : "FAILS",
               isnan(throttling(m)) ? "-"
               : throttling(m) > 0  ? "yes"
                                    : "no");
        cli_print_markdown(m->setup.model_path);
        printf(" (%s) |\n", m->precision);
    }
}
