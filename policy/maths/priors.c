#include "policy/maths/priors.h"

#include <math.h>

#include "policy/maths/head.h"

// Below any logit that a head gives, and still finite.
#define RULED_OUT (-1e36F)

hunch_status hn_priors_create(const hunch_model *model, const double *weights, hn_arena *arena,
                              hn_priors *priors, hunch_error *error) {
    *priors = (hn_priors){0};
    HN_TRY(HN_ALLOC(arena, priors->weights, model->label_count, error));
    HN_TRY(HN_ALLOC(arena, priors->logits, model->label_count, error));
    for (size_t y = 0; y < model->label_count; y++) {
        priors->weights[y] = weights[y];
        priors->excludes |= weights[y] == 0;
        priors->logits[y] =
            weights[y] > 0 ? (float)(log(weights[y]) * hn_head_temperature(model)) : RULED_OUT;
    }
    return HUNCH_OK;
}

hn_exclusion hn_priors_exclusion(const hunch_model *model, const hn_priors *priors,
                                 const float *outputs) {
    const double top = hn_head_logit(model, outputs, hn_head_label(model, outputs));
    double masses[2] = {0}; // Of the labels left out, and of the others.
    hunch_prediction likeliest = {.label = HUNCH_NOT_FOUND};
    for (size_t y = 0; y < model->label_count; y++) {
        const double mass =
            exp((hn_head_logit(model, outputs, y) - top) / hn_head_temperature(model));
        masses[hn_priors_allow(priors, y)] += mass;
        if (!hn_priors_allow(priors, y) && mass > likeliest.probability) {
            likeliest = (hunch_prediction){.label = y, .probability = mass};
        }
    }
    // The credit falls from 1 where the two are level, and stays above 0 for those who divide by
    // it.
    const double credit = fmax(2 * masses[1] / (masses[0] + masses[1]), 1e-9);
    return credit < 1 ? (hn_exclusion){likeliest.label, credit} : HN_NO_EXCLUSION;
}
