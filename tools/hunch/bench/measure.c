#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "policy/maths/concepts.h"
#include "policy/session/policy.h"
#include "runtime/find/subjects.h"
#include "runtime/image/image.h"
#include "runtime/kernels/sets.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/bench/bench.h"
#include "tools/hunch/inputs.h"

enum {
    MOST_SAMPLES = 16384, // Past this, percentiles come from a uniform sample, and memory is flat.
    MOST_RELOADS = 10,
    RUNS_A_RELOAD = 10,
    MOST_PROFILED_RUNS = 100,
};

typedef struct samples {
    size_t seen; // The cold one included.
    double cold;
    float warm[MOST_SAMPLES];
} samples;

typedef struct bench {
    const cli_bench_setup *setup;
    cli_inputs inputs;
    hunch_image image;
    hunch_pixels frame;
    float *outputs; // Generated, for a head-only model.
    samples stages[CLI_STAGE_COUNT];
    unsigned short random[3];
    hn_arena arena;
} bench;

double cli_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// Records that a stage, begun at `start`, has just ended. Returns the time.
static double lap(bench *b, cli_stage stage, double start) {
    const double end = cli_now();
    samples *s = &b->stages[stage];
    if (s->seen++ == 0) {
        s->cold = end - start;
        return end;
    }
    const size_t warm = s->seen - 1;
    const size_t slot =
        warm <= MOST_SAMPLES ? warm - 1 : (size_t)(erand48(b->random) * (double)warm);
    if (slot < MOST_SAMPLES) {
        s->warm[slot] = (float)(end - start);
    }
    return end;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// Interpolates between ranks, as NumPy does.
static double percentile(const float *sorted, size_t count, double fraction) {
    const double rank = fraction * (double)(count - 1);
    const double below = sorted[(size_t)floor(rank)];
    return below + (rank - floor(rank)) * (sorted[(size_t)ceil(rank)] - below);
}

cli_timing cli_percentiles(float *seconds, size_t count) {
    qsort(seconds, count, sizeof *seconds, compare_floats);
    return (cli_timing){.count = count,
                        .p50 = percentile(seconds, count, 0.5),
                        .p90 = percentile(seconds, count, 0.9),
                        .p99 = percentile(seconds, count, 0.99)};
}

static cli_timing summarise(samples *s) {
    if (s->seen < 2) {
        return (cli_timing){0};
    }
    const size_t kept = s->seen - 1 < MOST_SAMPLES ? s->seen - 1 : MOST_SAMPLES;
    cli_timing timing = cli_percentiles(s->warm, kept);
    timing.count = s->seen - 1;
    timing.cold = s->cold;
    return timing;
}

// A head on logits that was converted without --fit takes no answers, but can still be timed.
static bool takes_answers(const hunch_model *model) {
    for (size_t i = 0; i < model->question_count; i++) {
        if (hn_check_answerable(model, &model->questions[i], NULL) != HUNCH_OK) {
            return false;
        }
    }
    return true;
}

static hunch_status load(bench *b, hunch_error *error) {
    cli_close(&b->inputs);
    const double start = cli_now();
    HN_TRY(cli_open_model(&b->inputs, b->setup->model_path, error));
    if (b->setup->policy_path || takes_answers(b->inputs.model)) {
        HN_TRY(cli_open_policy(&b->inputs, b->setup->policy_path, error));
        b->inputs.policy->stop = (hn_stopping){0}; // Or a clear image would leave no step to time.
    }
    if (b->setup->image || b->setup->kernels || hunch_model_has_backbone(b->inputs.model)) {
        HN_TRY(cli_open_engine(&b->inputs, b->setup->threads, error));
    }
    HN_TRY(cli_open_session(&b->inputs, error));
    lap(b, CLI_STAGE_LOAD, start);
    return HUNCH_OK;
}

static hunch_status prepare_input(bench *b, hunch_error *error) {
    if (b->setup->image) {
        b->image = *b->setup->image;
        return HUNCH_OK;
    }
    if (!b->inputs.engine) {
        return HN_ALLOC(&b->arena, b->outputs, b->inputs.model->concept_count, error);
    }
    const size_t size = (size_t)CLI_FRAME_WIDTH * CLI_FRAME_HEIGHT * 3;
    unsigned char *noise = NULL;
    HN_TRY(HN_ALLOC(&b->arena, noise, size, error));
    for (size_t i = 0; i < size; i++) {
        noise[i] = (unsigned char)(erand48(b->random) * 256);
    }
    b->frame = (hunch_pixels){.data = noise, .width = CLI_FRAME_WIDTH, .height = CLI_FRAME_HEIGHT};
    b->image = (hunch_image){.pixels = &b->frame};
    return HUNCH_OK;
}

static hunch_status run_image(bench *b, hn_image_job *job, hunch_error *error) {
    double start = cli_now();
    HN_TRY(hn_image_decode(job, error));
    if (b->setup->image) {
        start = lap(b, CLI_STAGE_DECODE, start);
    }
    HN_TRY(hn_image_resize(job, error));
    hn_image_normalise(job, hn_engine_input(b->inputs.engine));
    lap(b, CLI_STAGE_RESIZE, start);
    return HUNCH_OK;
}

// The backbone gets the first box, or the whole image if there is none.
static hunch_status run_finder(bench *b, hunch_image *image, hunch_error *error) {
    const double start = cli_now();
    hn_boxes boxes;
    HN_TRY(hn_engine_propose(b->inputs.engine, *image, &boxes, error));
    image->region = boxes.regions[0];
    lap(b, CLI_STAGE_FIND, start);
    return HUNCH_OK;
}

static hunch_status run_engine(bench *b, hunch_outputs *outputs, hunch_error *error) {
    hunch_image image = b->image;
    if (hunch_model_finds(b->inputs.model) && !image.region.width) {
        HN_TRY(run_finder(b, &image, error));
    }
    hn_image_job job = {.image = &image, .preprocessing = &b->inputs.model->preprocessing};
    const hunch_status status = run_image(b, &job, error);
    hn_arena_free(&job.arena);
    HN_TRY(status);
    const double start = cli_now();
    HN_TRY(hn_engine_invoke(b->inputs.engine, outputs, error));
    lap(b, CLI_STAGE_BACKBONE, start);
    return HUNCH_OK;
}

// Plays a whole case, with random answers. A step is choosing a question and taking its answer.
static hunch_status run_case(bench *b, hunch_error *error) {
    const hunch_model *model = b->inputs.model;
    hunch_session *session = b->inputs.session;
    hunch_outputs outputs = {b->outputs, model->concept_count};
    for (size_t i = 0; b->outputs && i < outputs.count; i++) {
        b->outputs[i] = (float)(erand48(b->random) * 8 - 4);
    }
    const double begun = cli_now();
    if (b->inputs.engine) {
        HN_TRY(run_engine(b, &outputs, error));
    }
    HN_TRY(hunch_session_start(session, outputs, error));
    for (size_t step = 0;; step++) {
        const double start = cli_now();
        hunch_choice choice;
        if (!hunch_session_next(session, &choice)) {
            return HUNCH_OK;
        }
        if (step == 0) {
            lap(b, CLI_STAGE_FIRST_QUESTION, begun);
        }
        const size_t options = model->questions[choice.question].option_count;
        const hunch_answer answer = {.options = UINT64_C(1)
                                                << (size_t)nrand48(b->random) % options};
        HN_TRY(hunch_session_answer(session, choice.question, answer, error));
        lap(b, CLI_STAGE_POLICY_STEP, start);
    }
}

static hunch_status run_warm(bench *b, cli_measurement *m, hunch_error *error) {
    const cli_bench_setup *setup = b->setup;
    const bool sustained = setup->duration > 0;
    const hn_progress progress = cli_progress();
    const double start = cli_now();
    double slice_start = start;
    size_t slice_runs = 0;
    cli_sensors sensors = m->before;
    double sensed = start;
    for (double done = 0; done < 1;) {
        HN_TRY(run_case(b, error));
        m->runs++;
        slice_runs++;
        const double end = cli_now();
        done = sustained ? (end - start) / setup->duration : (double)m->runs / (double)setup->runs;
        const bool slice_ends =
            done >= 1 || (sustained && done >= (double)(m->slice_count + 1) / CLI_SLICES);
        const double slice_seconds = end - slice_start;
        if (slice_ends || end - sensed >= CLI_SENSOR_SECONDS) {
            sensors = cli_read_sensors(&sensors);
            sensed = cli_now();
            slice_start += sensed - end;
        }
        if (slice_ends) {
            m->slices[m->slice_count++] =
                (cli_slice){.seconds = end - start,
                            .runs_per_second = (double)slice_runs / slice_seconds,
                            .sensors = sensors};
            slice_start = cli_now();
            slice_runs = 0;
        }
        hn_progress_step(progress, "Measuring", (size_t)(fmin(done, 1) * 100), 100);
    }
    return HUNCH_OK;
}

static bool set_is_right(const cli_inputs *inputs) {
    hunch_error error;
    if (hunch_engine_selftest(inputs->engine, &error) != HUNCH_OK) {
        cli_warn("%s", error.message);
        return false;
    }
    return cli_kernels_were_kept(inputs);
}

static hunch_status measure(bench *b, cli_measurement *m, hunch_error *error) {
    if (b->setup->kernels && setenv("HUNCH_KERNELS", b->setup->kernels, true) != 0) {
        return hn_out_of_memory(error);
    }
    m->before = cli_read_sensors(NULL);
    HN_TRY(load(b, error));
    const hn_kernel_set *set = NULL;
    m->kernels = hn_kernel_set_choose(&set, NULL) == HUNCH_OK ? set->name : NULL;
    const hunch_model *model = b->inputs.model;
    m->setup = *b->setup;
    m->cpu = hn_cpu_describe();
    memcpy(m->checksum, model->checksum, sizeof m->checksum);
    m->precision = model->graph ? hn_precision_names[model->precision] : NULL;
    m->rule = b->inputs.policy ? b->inputs.policy->rule->name : NULL;
    m->threads = b->inputs.engine ? hunch_engine_threads(b->inputs.engine) : 1;

    HN_TRY(prepare_input(b, error));
    HN_TRY(run_case(b, error));
    HN_TRY(run_warm(b, m, error));
    m->peak_memory_mib = cli_peak_memory_mib();
    if (b->setup->profile && b->inputs.engine) {
        const size_t runs = m->runs < MOST_PROFILED_RUNS ? m->runs : MOST_PROFILED_RUNS;
        HN_TRY(cli_profile_backbone(model, b->inputs.engine, runs, &m->profile, error));
    }
    m->right = b->setup->kernels && set_is_right(&b->inputs);
    for (size_t i = 0; i < MOST_RELOADS && i * RUNS_A_RELOAD < m->runs; i++) {
        HN_TRY(load(b, error));
    }
    for (size_t stage = 0; stage < CLI_STAGE_COUNT; stage++) {
        m->stages[stage] = summarise(&b->stages[stage]);
    }
    return HUNCH_OK;
}

typedef struct outcome {
    cli_measurement measurement; // First, so that its address is the mapping's.
    hunch_status status;
    hunch_error error;
} outcome;

static _Noreturn void run_child(const cli_bench_setup *setup, outcome *out) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bench *b = calloc(1, sizeof *b);
    out->status = hn_out_of_memory(&out->error);
    if (b) {
        b->setup = setup;
        out->status = measure(b, &out->measurement, &out->error);
        cli_progress_clear();
        cli_close(&b->inputs);
        hn_arena_free(&b->arena);
        free(b);
    }
    exit(0);
}

static hunch_status run_apart(const cli_bench_setup *setup, outcome *out, hunch_error *error) {
    fflush(NULL);             // Or the child would write what is buffered again.
    signal(SIGCHLD, SIG_DFL); // Had the parent ignored it, there would be no child to wait for.
    const pid_t child = fork();
    if (child == 0) {
        run_child(setup, out);
    }
    int ending = 0;
    if (child < 0 || waitpid(child, &ending, 0) < 0) {
        return hn_fail_errno(error, "starting the measurement");
    }
    if (ending != 0) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: the measurement was cut short: %s",
                       setup->model_path,
                       WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it failed");
    }
    *error = out->error;
    return out->status;
}

hunch_status cli_measure(const cli_bench_setup *setup, cli_measurement **result,
                         hunch_error *error) {
    outcome *out =
        mmap(NULL, sizeof *out, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (out == MAP_FAILED) {
        return hn_out_of_memory(error);
    }
    const hunch_status status = run_apart(setup, out, error);
    if (status != HUNCH_OK) {
        cli_measurement_free(&out->measurement);
        return status;
    }
    *result = &out->measurement;
    return HUNCH_OK;
}

void cli_measurement_free(cli_measurement *m) {
    munmap(m, sizeof(outcome));
}
