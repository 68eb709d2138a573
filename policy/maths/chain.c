#include "policy/maths/chain.h"

#include <math.h>

#include "policy/maths/vector.h"

// Added to every chance, since anyone may slip.
#define SLIP 0.02F

// Writes each label's chance of the j-th value, given those before it, to the evidence's products.
static void link_chances(hn_evidence *e, size_t j) {
    const size_t labels = e->model->label_count;
    const hn_said said = e->said[j];
    const float *restrict means = e->weighing->answers.means + said.concept * labels;
    float *restrict white = e->whites + j * labels;
    float *restrict chances = e->products;
    for (size_t y = 0; y < labels; y++) {
        chances[y] = sqrtf(hn_answer_variance(means[y]));
        white[y] = (said.value - means[y]) / chances[y];
    }
    hn_evidence_factors(e, said.concept, j, e->factors);
    hn_add_rows(white, e->factors, e->whites, j, labels);
    const float toward = 2 * said.value - 1;
    for (size_t y = 0; y < labels; y++) {
        const float chance = 1 - toward * white[y] * chances[y];
        chances[y] = SLIP + (chance < 0 ? 0 : chance > 1 ? 1 : chance);
        white[y] *= said.inverse_root;
    }
    // A level is no yes or no, and stays normal.
    for (size_t y = 0; e->model->questions[said.question].kind == HUNCH_KIND_GRADE && y < labels;
         y++) {
        chances[y] = SLIP + expf(-white[y] * white[y] / 2);
    }
}

// The chance that the answer which begins at `first` is an echo and is as it is, over that of no
// echo.
static double echo_odds(const hn_evidence *e, const hn_said *first) {
    const hunch_question *question = &e->model->questions[first->question];
    double odds = e->echo / fmax(1 - e->echo, 1e-9);
    for (const hn_said *said = first; said < first + question->concept_count; said++) {
        odds *= SLIP + (said->value > 0 ? e->seen[said->concept] : 1 - e->seen[said->concept]);
    }
    return question->kind == HUNCH_KIND_GRADE ? 0 : odds;
}

// An answer whose certainty is not stated counts once. The weights are of variances, hence the
// root.
static double power_of(const hn_evidence *e, const hn_said *said) {
    const double *weights = e->weighing->certainty;
    const double usual = weights[HUNCH_CERTAINTY_UNSTATED];
    return sqrt(weights[said->certainty] / (usual > 0 ? usual : 1));
}

void hn_chain_add_misfits(hn_evidence *e) {
    const size_t labels = e->model->label_count;
    for (size_t j = 0; j < e->count;) {
        const hn_said *first = &e->said[j];
        for (size_t y = 0; y < labels; y++) {
            e->chances[y] = 1;
        }
        for (; j < e->count && e->said[j].question == first->question; j++) {
            link_chances(e, j);
            for (size_t y = 0; y < labels; y++) {
                e->chances[y] *= e->products[y];
            }
        }
        const double echo = echo_odds(e, first);
        const double power = power_of(e, first);
        for (size_t y = 0; y < labels; y++) {
            e->misfits[y] -= (float)(2 * power * log(e->chances[y] + echo));
        }
    }
}

void hn_chain_weights(hn_evidence *e, size_t label, size_t rival, double *weights) {
    for (size_t j = 0; j < e->count;) {
        const hn_said *first = &e->said[j];
        double own = 1;
        double other = 1;
        for (; j < e->count && e->said[j].question == first->question; j++) {
            link_chances(e, j);
            own *= e->products[label];
            other *= e->products[rival];
            weights[e->said[j].concept] = log((double)e->products[label] / e->products[rival]);
        }
        const double echo = echo_odds(e, first);
        const double kept = fabs(own - other) > 1e-9 * own
                                ? log((own + echo) / (other + echo)) / log(own / other)
                                : own / (own + echo);
        for (const hn_said *said = first; said < e->said + j; said++) {
            weights[said->concept] *= kept * power_of(e, first);
        }
    }
}
