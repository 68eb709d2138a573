// The answer model, and then how to weigh what it says.
//
// An answer model does far better on the answers that it was fitted to. So trust, and all that the
// study measures afterwards, comes from playing each case with one that was fitted without it.
#include <stdlib.h>
#include <string.h>

#include "policy/rules/infogain.h"
#include "policy/study/answer_fit.h"
#include "policy/study/tune.h"

enum {
    FOLDS = 5,
    MOST_COPIES = 64, // How far back among the cases with one id a copy is looked for.
};

typedef struct split {
    size_t *folds; // [cases]
    bool *copies; // [cases + answered] Whether it repeats the id and the answers of an earlier one.
} split;

static int compare_ids(const void *a, const void *b) {
    const hn_case *first = *(const hn_case *const *)a;
    const hn_case *second = *(const hn_case *const *)b;
    const int order = strcmp(first->id, second->id);
    return order ? order : (first > second) - (first < second);
}

static int find_id(const void *wanted, const void *entry) {
    return strcmp(((const hn_case *)wanted)->id, (*(const hn_case *const *)entry)->id);
}

static bool answers_alike(const hunch_model *model, hn_truth a, hn_truth b) {
    bool alike = a.label == b.label;
    for (size_t q = 0; q < model->question_count; q++) {
        alike &= a.answers[q].options == b.answers[q].options &&
                 a.answers[q].cannot_tell == b.answers[q].cannot_tell;
    }
    return alike;
}

// Each label's cases take turns at the folds, but those with one id stay together.
static hunch_status make_split(const hn_study *study, const hn_case **sorted, hn_arena *scratch,
                               split *s, hunch_error *error) {
    size_t *seen = NULL;
    size_t *before = NULL; // [cases] One more than the index of the last with the same id.
    HN_TRY(HN_ALLOC(scratch, seen, study->model->label_count, error));
    HN_TRY(HN_ALLOC(scratch, before, study->count, error));
    HN_TRY(HN_ALLOC(scratch, s->folds, study->count, error));
    HN_TRY(HN_ALLOC(scratch, s->copies, study->count + study->answered_count, error));
    for (size_t i = 0; i < study->count; i++) {
        sorted[i] = &study->cases[i];
    }
    qsort((void *)sorted, study->count, sizeof(const hn_case *), compare_ids);
    for (size_t i = 1; i < study->count; i++) {
        if (strcmp(sorted[i]->id, sorted[i - 1]->id) == 0) {
            before[sorted[i] - study->cases] = (size_t)(sorted[i - 1] - study->cases) + 1;
        }
    }
    for (size_t i = 0; i < study->count; i++) {
        const hn_truth truth = study->cases[i].truth;
        s->folds[i] =
            before[i] ? s->folds[before[i] - 1] : (truth.label + seen[truth.label]++) % FOLDS;
        for (size_t j = before[i], n = 0; j && n < MOST_COPIES; j = before[j - 1], n++) {
            s->copies[i] |= answers_alike(study->model, truth, study->cases[j - 1].truth);
        }
    }
    for (size_t i = 0; i < study->answered_count; i++) {
        const hn_case *further = &study->answered[i];
        const hn_case *const *own =
            bsearch(further, (const void *)sorted, study->count, sizeof(const hn_case *), find_id);
        s->copies[study->count + i] =
            own && answers_alike(study->model, further->truth, (*own)->truth);
    }
    return HUNCH_OK;
}

// The cases outside a fold. There is no fold numbered FOLDS.
static hn_sample gather(const hn_study *study, split s, size_t fold, const hn_case **room) {
    hn_sample sample = {.model = study->model, .cases = room};
    for (size_t i = 0; i < study->count; i++) {
        if (s.folds[i] != fold && !s.copies[i]) {
            room[sample.count++] = &study->cases[i];
        }
    }
    for (size_t i = 0; i < study->answered_count; i++) {
        if (!s.copies[study->count + i]) {
            room[sample.count++] = &study->answered[i];
        }
    }
    return sample;
}

static hunch_status fit_folds(hn_study *study, split s, const hn_case **room, hunch_error *error) {
    hn_answer_model *folds = NULL;
    const hn_answer_model **held_out = NULL;
    HN_TRY(HN_ALLOC(&study->arena, folds, FOLDS, error));
    HN_TRY(HN_ALLOC(&study->arena, held_out, study->count, error));
    for (size_t fold = 0; fold < FOLDS; fold++) {
        HN_TRY(hn_answer_model_create(study->model, &study->arena, &folds[fold], error));
        HN_TRY(hn_fit_answers(gather(study, s, fold, room), &folds[fold], error));
        hn_progress_step(study->progress, "Fitting the answers", fold + 1, FOLDS);
    }
    for (size_t i = 0; i < study->count; i++) {
        held_out[i] = &folds[s.folds[i]];
    }
    study->held_out = held_out;
    return HUNCH_OK;
}

hunch_status hn_tune_infogain(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                              hunch_error *error) {
    const hn_case **room = NULL;
    split s;
    HN_TRY(HN_ALLOC(scratch, room, study->count + study->answered_count, error));
    HN_TRY(make_split(study, room, scratch, &s, error));
    const hn_sample all = gather(study, s, FOLDS, room);
    // The further answers may be those that the labels' rates were counted from, and seem surer.
    hn_sample own = {study->model, room, 0};
    for (size_t i = 0; i < study->count; i++) {
        own.count += !s.copies[i];
    }
    HN_TRY(hn_fit_certainty(own, hn_weighing_of(policy)->certainty, error));
    HN_TRY(hn_fit_answers(all, &hn_weighing_of(policy)->answers, error));
    HN_TRY(fit_folds(study, s, room, error));
    if (hn_tuning_budgets_of(study, policy).count < 2) {
        hn_progress_warn(study->progress, "the budget buys no question, so trust stays as it is");
        return HUNCH_OK;
    }
    return hn_tune_trust(study, policy, scratch, error);
}
