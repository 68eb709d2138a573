#include "policy/maths/factors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/sizes.h"
#include "policy/maths/concepts.h"
#include "policy/maths/vector.h"

enum {
    BLOCK = 256, // Labels at a time, so that the tables stay in the nearest cache.
    TABLE_ROWS = 1 << (HN_EXACT_OPTIONS / 2),

    // Weights start between e^−87 and 1, and factors raise them by e^60 at most. So a sum over all
    // labels fits a float, and a weight that was held at e^−87 stays too small to matter.
    MOST_REACH = 60,
};

static float *aligned(float *values) {
    return values ? values + (-(uintptr_t)values % HN_CACHE_LINE) / sizeof(float) : NULL;
}

float *hn_factors_room(hn_arena *arena) {
    const size_t count = (size_t)2 * TABLE_ROWS * BLOCK + HN_CACHE_LINE / sizeof(float);
    return aligned(hn_arena_alloc(arena, count, sizeof(float)));
}

// What a concept adds to a label's logit by turning true.
static double rise_of(const hn_head *head, size_t concept, const float *changes, size_t label) {
    const hn_layer *layer = &head->layers[0];
    const size_t each = hn_concept_inputs(head);
    double rise = 0;
    for (size_t i = 0; i < each; i++) {
        rise += (double)changes[i] * layer->weights[(concept * each + i) * layer->outputs + label];
    }
    return rise;
}

static void tabulate_concept(const hunch_model *model, size_t concept, hn_factors *factors) {
    float changes[HN_MAX_CONCEPT_INPUTS] = {0};
    hn_input_changes(model, concept, true, changes);
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t l = 0; l < factors->labels; l++) {
        const double rise = rise_of(&model->head, concept, changes, l);
        least = rise < least ? rise : least;
        most = rise > most ? rise : most;
    }
    factors->reach[concept] = most - least;
    float *row = factors->rows + concept * factors->stride;
    for (size_t l = 0; most - least <= MOST_REACH && l < factors->labels; l++) {
        row[l] = (float)exp(rise_of(&model->head, concept, changes, l) - least);
    }
}

// In one block: the structure, `reach` and `rows`.
static void *tabulate(const hunch_model *model) {
    const bool linear = model->task == HUNCH_TASK_CLASSES && model->head.layer_count == 1 &&
                        model->head.layers[0].activation == HN_ACTIVATION_NONE;
    const size_t concepts = linear ? model->concept_count : 0;
    const size_t stride = hn_round_up(model->label_count, HN_LANES);
    hn_factors *factors = calloc(
        1, sizeof *factors + concepts * (sizeof(double) + stride * sizeof(float)) + HN_CACHE_LINE);
    if (factors && linear) {
        *factors = (hn_factors){model->label_count, stride, .reach = (double *)(factors + 1)};
        factors->rows = aligned((float *)(factors->reach + concepts));
        for (size_t c = 0; c < concepts; c++) {
            tabulate_concept(model, c, factors);
        }
    }
    return factors;
}

hunch_status hn_factors_of(const hunch_model *model, const hn_factors **factors,
                           hunch_error *error) {
    *factors = hn_model_tables(model, tabulate);
    return *factors ? HUNCH_OK : hn_out_of_memory(error);
}

bool hn_factors_suit(const hn_factors *factors, const hunch_question *question) {
    double reach = 0;
    for (size_t i = 0; factors->labels && i < question->concept_count; i++) {
        reach += factors->reach[question->first_concept + i];
    }
    return factors->labels && reach <= MOST_REACH;
}

// Given a table's first row, for the `width` labels from `start`, doubles it for each of `count`
// concepts from `first`.
static hn_rows fill_table(const hn_factors *factors, size_t first, size_t count, size_t start,
                          size_t width, float *table) {
    size_t rows = 1;
    for (size_t c = first; c < first + count; c++, rows *= 2) {
        const float *factor = factors->rows + c * factors->stride + start;
        for (size_t row = 0; row < rows; row++) {
            hn_multiply(table + (rows + row) * width, table + row * width, factor, width);
        }
    }
    return (hn_rows){table, rows};
}

void hn_factors_enumerate(const hn_factors *factors, const hunch_question *question,
                          const float *logits, size_t label, float *room, double *probabilities) {
    const size_t first = question->first_concept;
    const size_t count = question->concept_count;
    const size_t answers = (size_t)1 << count;
    const size_t half = count > 1 ? count / 2 : 1;
    const float top = hn_max(logits, factors->labels);
    float *low_table = room;
    float *high_table = room + (size_t)TABLE_ROWS * BLOCK;
    float denominators[HN_EXACT_ANSWERS];
    memset(denominators, 0, answers * sizeof *denominators);

    for (size_t start = 0; start < factors->labels; start += BLOCK) {
        const size_t width = hn_least(factors->stride - start, BLOCK);
        const size_t real = hn_least(factors->labels - start, width);
        hn_exp(low_table, logits + start, top, 1, real);
        memset(low_table + real, 0, (width - real) * sizeof *low_table);
        for (size_t l = 0; l < width; l++) {
            high_table[l] = 1;
        }
        const hn_rows low = fill_table(factors, first, half, start, width, low_table);
        const hn_rows high =
            fill_table(factors, first + half, count - half, start, width, high_table);
        hn_add_dots(denominators, low, high, width);

        for (size_t j = 0; label >= start && label < start + width && j < high.count; j++) {
            for (size_t i = 0; i < low.count; i++) {
                probabilities[j * low.count + i] =
                    low_table[i * width + label - start] * high_table[j * width + label - start];
            }
        }
    }
    for (size_t a = 0; a < answers; a++) {
        probabilities[a] /= denominators[a];
    }
}
