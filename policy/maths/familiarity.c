#include "policy/maths/familiarity.h"

#include <math.h>

#include "policy/maths/concepts.h"

// So that one concept, however sure the backbone is of it, cannot rule a label out.
#define LEAST_AGREEMENT 1e-4

// The chance that two answers are the same. `p` and `rates` begin at the question's first concept.
static double agreement(const hunch_question *question, const double *p, const float *rates) {
    if (question->kind == HUNCH_KIND_ONE) {
        double chance = 0;
        for (size_t i = 0; i < question->concept_count; i++) {
            chance += p[i] * rates[i];
        }
        return fmin(fmax(chance, LEAST_AGREEMENT), 1);
    }
    double chance = 1; // With HUNCH_MAX_OPTIONS factors this stays far above the smallest double.
    for (size_t i = 0; question->kind != HUNCH_KIND_GRADE && i < question->concept_count; i++) {
        chance *= fmin(fmax(p[i] * rates[i] + (1 - p[i]) * (1 - rates[i]), LEAST_AGREEMENT), 1);
    }
    return chance;
}

double hn_misfit(const hunch_model *model, const hn_priors *priors, const float *rates,
                 const float *outputs, double *p) {
    const hunch_question *end = model->questions + model->question_count;
    for (const hunch_question *q = model->questions; q < end; q++) {
        hn_concept_probabilities(q, outputs + q->first_concept, p + q->first_concept);
    }
    double least = INFINITY;
    for (size_t k = 0; k < model->label_count; k++, rates += model->concept_count) {
        double misfit = hn_priors_allow(priors, k) ? 0 : INFINITY;
        for (const hunch_question *q = model->questions; q < end && misfit < least; q++) {
            misfit -= log(agreement(q, p + q->first_concept, rates + q->first_concept));
        }
        least = fmin(least, misfit);
    }
    return least;
}
