// How well a lesson took: each subject is named by what was learnt from the others.
#include <string.h>

#include "policy/learn/lesson.h"
#include "policy/maths/vector.h"

// The top label for a whitened point, with `row` in place of that of `label`, or else without it.
static size_t name(const hn_lesson *l, const float *point, size_t label, const float *row) {
    const size_t side = l->taught.concept_count;
    size_t best = label;
    float top = -INFINITY;
    for (size_t y = 0; y < l->taught.label_count; y++) {
        const float *own = y == label ? row : l->rows + y * (side + 1);
        const float logit = own ? hn_dot(own, point, side) + own[side] : -INFINITY;
        best = logit > top ? y : best;
        top = fmaxf(top, logit);
    }
    return best;
}

static bool share_a_subject(const hn_lesson *l, size_t a, size_t b) {
    return l->examples[a].subject && l->examples[a].subject == l->examples[b].subject &&
           l->specimens[a].label == l->specimens[b].label;
}

// Counts in `taken` what the examples of the subject that begins at `first` are taken for. Returns
// where it ends.
static size_t leave_out(const hn_lesson *l, size_t first, size_t *taken) {
    const size_t side = l->taught.concept_count;
    const size_t label = l->specimens[first].label;
    float sum[HN_CLOUD_CONCEPTS];
    float row[HN_CLOUD_CONCEPTS + 1];
    memcpy(sum, l->sums + label * side, side * sizeof *sum);
    size_t end = first;
    do {
        hn_add_rows(sum, &(float){-1}, l->points + end * side, 1, side);
    } while (++end < l->count && share_a_subject(l, first, end));
    const float left = l->counts[label] - (float)(end - first);
    if (left > 0 || label < l->model->label_count) {
        hn_row_rule_apply(&l->rule, label, sum, left, row);
        for (size_t i = first; i < end; i++) {
            taken[name(l, l->points + i * side, label, row)]++;
        }
    }
    return end;
}

// The commonest first. It empties `taken`.
static json_t *describe_confusions(const hunch_model *model, size_t *taken, size_t *total) {
    json_t *list = json_array();
    for (;;) {
        size_t most = 0;
        for (size_t y = 1; y < model->label_count; y++) {
            most = taken[y] > taken[most] ? y : most;
        }
        if (taken[most] == 0) {
            return list;
        }
        hn_json_append(&list, json_pack("{s:s, s:I}", "label", model->labels[most], "count",
                                        (json_int_t)taken[most]));
        *total += taken[most];
        taken[most] = 0;
    }
}

static json_t *describe_label(const hn_lesson *l, size_t label, size_t *taken) {
    const size_t side = l->taught.concept_count;
    for (size_t i = 0; i < l->count;) {
        i = l->specimens[i].label == label ? leave_out(l, i, taken) : i + 1;
    }
    float centre[HN_CLOUD_CONCEPTS];
    memcpy(centre, l->sums + label * side, side * sizeof *centre);
    hn_scale(centre, 1 / l->counts[label], side);
    const size_t right = taken[label];
    size_t checked = right;
    taken[label] = 0;
    json_t *confusions = describe_confusions(&l->taught, taken, &checked);
    // clang-format off
    return json_pack("{s:s, s:b, s:I, s:I, s:I, s:o, s:s}",
        "label", l->taught.labels[label],
        "new", label >= l->model->label_count,
        "examples", (json_int_t)l->counts[label],
        "checked", (json_int_t)checked,
        "right", (json_int_t)right,
        "confused_with", confusions,
        "nearest", l->taught.labels[name(l, centre, label, NULL)]);
    // clang-format on
}

json_t *hn_lesson_report(hn_lesson *lesson) {
    size_t *taken =
        hn_arena_alloc(&lesson->taught.arena, lesson->taught.label_count, sizeof *taken);
    json_t *labels = taken ? json_array() : NULL;
    for (size_t y = 0; labels && y < lesson->taught.label_count; y++) {
        if (lesson->counts[y] > 0) {
            hn_json_append(&labels, describe_label(lesson, y, taken));
        }
    }
    return json_pack("{s:I, s:o}", "label_count", (json_int_t)lesson->taught.label_count, "taught",
                     labels);
}
