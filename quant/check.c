#include "quant/check.h"

#include <math.h>

#include "policy/study/table.h"
#include "runtime/engine.h"

// As a share of the outputs' RMS. It leaves room for a large JPEG that is decoded at reduced scale.
#define TOLERANCE 0.02

// The concept whose expected value is nearest to `value`.
static size_t nearest(const float *expected, size_t count, float value) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        best = fabsf(expected[i] - value) < fabsf(expected[best] - value) ? i : best;
    }
    return best;
}

// Whether EXIF data turns or mirrors an image. Training code often ignores it.
static bool is_turned(const hunch_model *model, const char *path) {
    hn_image_job job = {.image = &(hunch_image){.path = path},
                        .preprocessing = &model->preprocessing};
    const bool decoded = hn_image_decode(&job, NULL) == HUNCH_OK;
    hn_arena_free(&job.arena);
    return decoded && (job.plan.transposed || job.plan.mirror_x || job.plan.mirror_y);
}

static hunch_status compare(const hunch_model *model, const hn_case *c, const float *got,
                            const float *expected, hunch_error *error) {
    const size_t count = model->concept_count;
    double energy = 0;
    double squares = 0;
    size_t worst = 0;
    for (size_t i = 0; i < count; i++) {
        energy += (double)expected[i] * expected[i];
        squares += pow((double)got[i] - expected[i], 2);
        worst = fabsf(got[i] - expected[i]) > fabsf(got[worst] - expected[worst]) ? i : worst;
    }
    const double allowed = TOLERANCE * sqrt(energy / (double)count);
    if (sqrt(squares / (double)count) <= allowed &&
        fabsf(got[worst] - expected[worst]) <= 5 * allowed) {
        return HUNCH_OK;
    }
    bool shuffled = true;
    bool squashed = true;
    for (size_t i = 0; i < count; i++) {
        squashed &= fabsf(1 / (1 + expf(-got[i])) - expected[i]) <= TOLERANCE;
        shuffled &= fabsf(expected[nearest(expected, count, got[i])] - got[i]) <= allowed / 20;
    }
    if (squashed) {
        return hn_invalid(error, "these are probabilities, but raw: columns must hold logits; "
                                 "take them, or export the backbone, without the final sigmoid");
    }
    if (shuffled) {
        return hn_invalid(error,
                          "the backbone gives \"%s\" where the manifest lists \"%s\"; check the "
                          "order of its questions and options",
                          model->concepts[nearest(expected, count, got[worst])],
                          model->concepts[worst]);
    }
    return hn_invalid(error, "the backbone gives %.3g for \"%s\", where %.3g is expected; %s",
                      got[worst], model->concepts[worst], expected[worst],
                      is_turned(model, c->image)
                          ? "Hunch turns this image upright by its EXIF data, as your code must"
                          : "check the manifest's resize, crop, filter, mean and std");
}

static bool holds_probabilities(const hn_table *table) {
    bool all = true;
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        for (size_t i = 0; i < table->model->concept_count; i++) {
            all &= c->outputs[i] >= 0 && c->outputs[i] <= 1;
        }
    }
    return all;
}

// As logits, as far out as a probability's digits can give one.
static hunch_status compare_probabilities(hn_table *table, const hn_case *c, const float *got,
                                          hunch_error *error) {
    const float most = 10;
    const size_t count = table->model->concept_count;
    float *logits = NULL;
    HN_TRY(HN_ALLOC(&table->arena, logits, 2 * count, error));
    for (size_t i = 0; i < count; i++) {
        const float p = c->outputs[i];
        logits[i] = fmaxf(fminf(got[i], most), -most);
        logits[count + i] = fmaxf(fminf(logf(p) - log1pf(-p), most), -most);
    }
    return compare(table->model, c, logits, logits + count, error);
}

static hunch_status check_cases(hn_table *table, hunch_engine *engine, bool squashed,
                                hunch_error *error) {
    const bool probabilities = squashed && holds_probabilities(table);
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        hunch_outputs outputs = {0};
        const hn_image_job whole = {.image = &(hunch_image){.path = c->image}};
        hunch_status status = hn_engine_load(engine, whole, NULL, error);
        status = status ? status : hn_engine_invoke(engine, &outputs, error);
        if (status == HUNCH_OK) {
            status = compare(table->model, c, outputs.values, c->outputs, error);
            if (status != HUNCH_OK && probabilities) {
                status = compare_probabilities(table, c, outputs.values, error);
            }
        }
        if (status != HUNCH_OK) {
            hn_error_prefix(error, "%s:%zu", table->path, c->line);
            return status;
        }
    }
    return HUNCH_OK;
}

hunch_status hn_check_outputs(const hunch_model *model, const char *path, bool squashed,
                              size_t *images, hunch_error *error) {
    hn_table table = {0};
    hunch_engine *engine = NULL;
    HN_TRY(hn_table_read(model, path, HN_TABLE_IMAGES | HN_TABLE_OUTPUTS, (hn_progress){0}, &table,
                         error));
    hunch_status status = hunch_engine_create(model, NULL, &engine, error);
    if (status == HUNCH_OK) {
        status = check_cases(&table, engine, squashed, error);
    }
    *images = table.count;
    hunch_engine_free(engine);
    hn_table_free(&table);
    return status;
}
