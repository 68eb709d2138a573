#include "policy/maths/familiarity.h"

#include <math.h>

#include "policy/maths/clouds.h"
#include "policy/maths/concepts.h"
#include "policy/maths/head.h"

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

// −log of the chance that answers drawn from the predicted concepts are the same as answers drawn
// from a label's concept rates. Grades do not count.
static double disagreement(const hunch_model *model, const hn_priors *priors, const float *rates,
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

bool hn_misfit_goes_by_clouds(const hunch_model *model, const hn_fit *fit) {
    return model->head.input == HN_HEAD_LOGITS_AND_ANSWERS && model->label_count > 2 &&
           fit->centres.count > 0;
}

double hn_misfit(const hunch_model *model, const hn_priors *priors, const hn_fit *fit,
                 const float *outputs, hn_misfit_room room) {
    if (!hn_misfit_goes_by_clouds(model, fit)) {
        return disagreement(model, priors, fit->concept_rates.values, outputs, room.p);
    }
    const float *logits = hn_head_run(model, outputs, room.sums, room.work);
    size_t best = HUNCH_NOT_FOUND;
    for (size_t k = 0; k < model->label_count; k++) {
        const bool leads = best == HUNCH_NOT_FOUND || logits[k] > logits[best];
        best = leads && hn_priors_allow(priors, k) ? k : best;
    }
    return hn_cloud_distance(model, fit, outputs, best, room.point);
}

// Whether the label accounts for most of the variance of the binary concepts, as a species does.
// Where it does not, as with "abnormal", a poor fit marks only a case with many findings.
static bool labels_have_typical_concepts(const hunch_model *model, const float *rates) {
    const double labels = (double)model->label_count;
    double within = 0;
    double total = 0;
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        for (size_t i = 0; question->kind != HUNCH_KIND_GRADE && i < question->concept_count; i++) {
            double overall = 0;
            for (size_t k = 0; k < model->label_count; k++) {
                const double rate = rates[k * model->concept_count + question->first_concept + i];
                within += rate * (1 - rate) / labels;
                overall += rate / labels;
            }
            total += overall * (1 - overall);
        }
    }
    return within < total / 2;
}

bool hn_misfit_tells(const hunch_model *model, const hn_fit *fit) {
    return hn_misfit_goes_by_clouds(model, fit) ||
           labels_have_typical_concepts(model, fit->concept_rates.values);
}
