#include "quant/precision/samples.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "core/text/text.h"
#include "policy/study/table.h"
#include "runtime/image/format.h"

enum {
    MOST_CALIBRATION = 200,
    MOST_HELD_OUT = 100,
    MOST_LISTED = 1 << 20,
};

// By its content, since DICOM files often have no ending. A DICOMDIR is only an index of them.
static bool is_image(const FTSENT *entry) {
    hn_mapping file = {0};
    const bool image = !hn_text_matches(entry->fts_name, "DICOMDIR") &&
                       hn_file_map(entry->fts_path, SIZE_MAX / 2, &file, NULL) == HUNCH_OK &&
                       hn_has_decoder(file.data, file.size);
    hn_file_unmap(&file);
    return image;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

// Hidden files are passed over, since macOS leaves a "._photo.jpg" beside each photo.
static hunch_status list_folder(const hn_workshop *shop, const char *folder, hn_samples *all) {
    HN_TRY(HN_ALLOC(shop->arena, all->paths, MOST_LISTED, shop->error));
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk) {
        return hn_fail_errno(shop->error, folder);
    }
    hunch_status status = HUNCH_OK;
    size_t strays = 0;
    char stray[512];
    for (FTSENT *entry;
         status == HUNCH_OK && all->count < MOST_LISTED && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && is_image(entry)) {
            all->paths[all->count] = hn_arena_printf(shop->arena, "%s", entry->fts_path);
            status = all->paths[all->count++] ? HUNCH_OK : hn_out_of_memory(shop->error);
        } else if (entry->fts_info == FTS_F && strays++ == 0) {
            snprintf(stray, sizeof stray, "%s", entry->fts_path);
            hn_text_make_plain(stray);
        }
    }
    fts_close(walk);
    HN_TRY(status);
    if (all->count == 0) {
        return hn_invalid(shop->error, "%s: it holds no images that Hunch reads", folder);
    }
    if (strays) {
        char warning[sizeof stray + 128];
        snprintf(warning, sizeof warning,
                 "files passed over as no image that Hunch reads: %zu, such as %s", strays, stray);
        hn_progress_warn(shop->progress, warning);
    }
    return HUNCH_OK;
}

static hunch_status list_cases(const hn_table *table, hn_arena *arena, hn_samples *all,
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

static hunch_status list_images(const hn_workshop *shop, const char *source, hn_samples *all) {
    struct stat info;
    if (stat(source, &info) == 0 && S_ISDIR(info.st_mode)) {
        return list_folder(shop, source, all);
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
    hn_samples all = {0};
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
    const hn_preprocessing *preprocessing = &shop->model->preprocessing;
    const size_t concepts = shop->model->concept_count;
    const hn_progress progress = pass.stage ? shop->progress : (hn_progress){0};
    for (size_t i = 0; i < pass.samples.count; i++) {
        const char *path = pass.samples.paths[i];
        hn_progress_step(progress, pass.stage, i, pass.samples.count);
        if (path) {
            HN_TRY(hn_image_to_tensor(&(hunch_image){.path = path}, preprocessing,
                                      hn_program_input(program), shop->error));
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
