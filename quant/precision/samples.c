#include "quant/precision/samples.h"

#include <string.h>

#include "core/text/text.h"
#include "policy/study/table.h"
#include "runtime/find/subjects.h"
#include "runtime/image/listing.h"

enum {
    MOST_CALIBRATION = 200,
    MOST_HELD_OUT = 100,
};

static hunch_status list_cases(const hn_table *table, hn_arena *arena, hn_paths *all,
                               hunch_error *error) {
    HN_TRY(HN_ALLOC(arena, all->paths, table->count, error));
    for (; all->count < table->count; all->count++) {
        all->paths[all->count] = hn_arena_printf(arena, "%s", table->cases[all->count].image);
        if (!all->paths[all->count]) {
            return hn_out_of_memory(error);
        }
    }
    return HUNCH_OK;
}

static hunch_status list_images(const hn_workshop *shop, const char *source, hn_paths *all) {
    if (hn_is_folder(source)) {
        return hn_list_images(source, shop->arena, shop->progress, all, shop->error);
    }
    hn_table table = {0};
    HN_TRY(
        hn_table_read(shop->model, source, HN_TABLE_IMAGES, (hn_progress){0}, &table, shop->error));
    const hunch_status status = list_cases(&table, shop->arena, all, shop->error);
    hn_table_free(&table);
    return status;
}

static size_t common_divisor(size_t a, size_t b) {
    return b ? common_divisor(b, a % b) : a;
}

hunch_status hn_samples_pick(hn_workshop *shop, const char *source, hn_samples *held_out) {
    hn_samples *calibration = &shop->calibration;
    hn_paths all = {0};
    HN_TRY(list_images(shop, source, &all));
    const size_t spare = all.count > MOST_CALIBRATION ? all.count - MOST_CALIBRATION : 0;
    const size_t kept_back = spare > all.count / 5 ? spare : all.count / 5;
    calibration->count = all.count - kept_back;
    held_out->count = kept_back < MOST_HELD_OUT ? kept_back : MOST_HELD_OUT;
    HN_TRY(HN_ALLOC(shop->arena, calibration->paths, calibration->count + held_out->count,
                    shop->error));
    held_out->paths = calibration->paths + calibration->count;
    // Steps of the golden ratio leave no large gaps, however few are taken.
    size_t step = (size_t)((double)all.count * 0.618034) + 1;
    while (common_divisor(step, all.count) != 1) {
        step++;
    }
    for (size_t i = 0; i < calibration->count + held_out->count; i++) {
        calibration->paths[i] = all.paths[(uint64_t)i * step % all.count];
    }
    return HUNCH_OK;
}

hunch_status hn_samples_frame(const hn_workshop *shop, hn_samples *samples) {
    static const char stage[] = "Finding subjects";
    hunch_region *regions = NULL;
    hunch_engine *engine = NULL;
    HN_TRY(HN_ALLOC(shop->arena, regions, samples->count, shop->error));
    const hunch_engine_options options = {.threads = shop->options.threads};
    hunch_status status = hunch_engine_create(shop->model, &options, &engine, shop->error);
    for (size_t i = 0; status == HUNCH_OK && i < samples->count; i++) {
        hn_boxes boxes = {0};
        status = hn_engine_propose(engine, (hunch_image){.path = samples->paths[i]}, &boxes,
                                   shop->error);
        regions[i] = boxes.regions[0];
        hn_progress_step(shop->progress, stage, i + 1, samples->count);
    }
    hunch_engine_free(engine);
    samples->regions = regions;
    return status;
}

// Blocks of random colours, finer for each later index.
static void generate(const hn_preprocessing *p, size_t index, float *tensor) {
    const size_t block = (size_t)32 >> (index % 6);
    for (size_t i = 0; i < p->height * p->width * p->channels; i++) {
        const size_t pixel = i / p->channels;
        const size_t c = i % p->channels;
        uint32_t hash =
            (uint32_t)(((pixel / p->width / block) * 4099 + pixel % p->width / block) * 3 + c + 1);
        hash *= 2654435761U;
        hash = (hash ^ (hash >> 15)) * 2246822519U;
        tensor[i] = ((float)(hash >> 24) / 255 - p->mean[c]) / p->std[c];
    }
}

hunch_status hn_run_program(const hn_workshop *shop, hn_program *program, hn_pass pass) {
    const hn_preprocessing *preprocessing = shop->network.preprocessing;
    const size_t concepts = hn_output_count(shop);
    const hn_progress progress = pass.stage ? shop->progress : (hn_progress){0};
    for (size_t i = 0; i < pass.samples.count; i++) {
        const char *path = pass.samples.paths[i];
        hn_progress_step(progress, pass.stage, i, pass.samples.count);
        if (path) {
            const hunch_region *regions = pass.samples.regions;
            const hunch_image image = {.path = path,
                                       .region = regions ? regions[i] : (hunch_region){0}};
            HN_TRY(
                hn_image_to_tensor(&image, preprocessing, hn_program_input(program), shop->error));
        } else {
            generate(preprocessing, i, hn_program_input(program));
        }
        HN_TRY(hn_program_run(program, pass.observer, shop->error));
        for (size_t c = 0; c < concepts; c++) {
            const float output = hn_program_output(program)[c];
            if (!isfinite(output)) {
                return hn_invalid(shop->error, "%s: the backbone's outputs are not finite",
                                  path ? path : shop->model->name);
            }
            if (pass.outputs) {
                pass.outputs[i * concepts + c] = output;
            }
        }
    }
    hn_progress_step(progress, pass.stage, pass.samples.count, pass.samples.count);
    return HUNCH_OK;
}

hunch_status hn_converter_options(size_t threads, hn_program_options *options, hunch_error *error) {
    HN_TRY(hn_program_defaults(threads, options, error));
    options->fp16 = false;
    return HUNCH_OK;
}

hunch_status hn_run_graph(const hn_workshop *shop, const hn_graph *graph, hn_pass pass) {
    hn_program *program = NULL;
    HN_TRY(hn_program_create(graph, shop->options, &program, shop->error));
    const hunch_status status = hn_run_program(shop, program, pass);
    hn_program_free(program);
    return status;
}

double hn_outputs_difference(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    }
    return sum / (double)count;
}

double hn_outputs_variance(const float *outputs, size_t images, size_t concepts) {
    double sum = 0;
    for (size_t c = 0; c < concepts; c++) {
        double mean = 0;
        for (size_t i = 0; images > 1 && i < images; i++) { // One image varies about 0.
            mean += outputs[i * concepts + c] / (double)images;
        }
        for (size_t i = 0; i < images; i++) {
            sum += (outputs[i * concepts + c] - mean) * (outputs[i * concepts + c] - mean);
        }
    }
    return fmax(sum / (double)(images * concepts), 1e-30);
}
