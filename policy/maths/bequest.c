#include "policy/maths/bequest.h"

#include <string.h>

#include "core/text/text.h"
#include "policy/maths/borrow.h"

// Without their names, they are the model's first.
static hunch_status look_up(hn_codes earlier, hn_names own, const char *what, hn_arena *arena,
                            size_t **indices, hunch_error *error) {
    if (earlier.count > own.count) {
        return hn_invalid(error, "the model's forerunner has more %ss than it", what);
    }
    HN_TRY(HN_ALLOC(arena, *indices, earlier.count, error));
    for (size_t i = 0; i < earlier.count; i++) {
        const bool in_place = !earlier.codes || strcmp(earlier.codes[i], own.first[i]) == 0;
        (*indices)[i] = in_place ? i : hn_names_find(own, earlier.codes[i], what, error);
        HN_TRY((*indices)[i] == HUNCH_NOT_FOUND ? HUNCH_ERROR_INVALID : HUNCH_OK);
    }
    return HUNCH_OK;
}

hunch_status hn_bequest_prepare(const hunch_model *model, const hn_forerunner *forerunner,
                                hn_arena *arena, hn_bequest *bequest, hunch_error *error) {
    const size_t first = forerunner->first_labels;
    const hn_codes concepts =
        first ? (hn_codes){.count = model->concept_count} : forerunner->concepts;
    const hn_codes labels = first ? (hn_codes){.count = first} : forerunner->labels;
    hn_bequest b = {.concept_count = concepts.count, .label_count = labels.count};
    HN_TRY(look_up(concepts, HN_NAMES(model->concepts, model->concept_count), "concept", arena,
                   &b.concepts, error));
    HN_TRY(look_up(labels, HN_NAMES(model->labels, model->label_count), "label", arena, &b.labels,
                   error));
    HN_TRY(HN_ALLOC(arena, b.known, model->label_count, error));
    HN_TRY(HN_ALLOC(arena, b.guide, model->label_count, error));
    for (size_t y = 0; y < b.label_count; y++) {
        b.known[b.labels[y]] = true;
    }
    HN_TRY(HN_ALLOC(arena, b.questions, b.concept_count, error));
    for (size_t c = 0; c < b.concept_count; c++) { // A question's concepts lay together.
        const size_t question = hn_question_of_concept(model, b.concepts[c]);
        if (c == 0 || question != b.questions[b.question_count - 1]) {
            b.questions[b.question_count++] = question;
        }
    }
    *bequest = b;
    return hn_answer_model_alloc(b.question_count, b.concept_count, b.label_count, arena,
                                 &bequest->answers, error);
}

void hn_bequest_pass_on(const hunch_model *model, const hn_bequest *bequest,
                        hn_answer_model *answers) {
    const hn_bequest *b = bequest;
    for (size_t q = 0; q < b->question_count; q++) {
        answers->told[b->questions[q]] = b->answers.told[q];
    }
    for (size_t c = 0; c < b->concept_count; c++) {
        float *means = answers->means + b->concepts[c] * model->label_count;
        memcpy(b->guide, means, model->label_count * sizeof *means);
        for (size_t y = 0; y < b->label_count; y++) {
            means[b->labels[y]] = b->answers.means[c * b->label_count + y];
        }
        hn_borrow((hn_borrowing){b->known, model->label_count, b->guide, 1, 1, true}, means, 1);
        for (size_t d = 0; d < b->concept_count; d++) {
            answers->covariance[b->concepts[c] * model->concept_count + b->concepts[d]] =
                b->answers.covariance[c * b->concept_count + d];
        }
    }
}
