#include "policy/study/fit_familiarity.h"

#include <string.h>
#include <xxhash.h>

#include "policy/maths/clouds.h"
#include "policy/maths/familiarity.h"
#include "policy/maths/head.h"
#include "policy/study/quantile.h"

enum {
    MISFIT_QUANTILES = 100,
    FOLDS = 8,
    NO_FOLD = FOLDS,
};

// By its id, so that copies of one case stay together.
static size_t fold_of(const hn_case *c) {
    return XXH3_64bits(c->id, strlen(c->id)) % FOLDS;
}

// From all the cases that have outputs, but for one fold of the held-out ones.
static hunch_status fit_clouds(hn_fitting *f, size_t without, hn_arena *arena, hn_fit *fit,
                               hunch_error *error) {
    const hn_table *held_out = f->request->held_out;
    const hn_table *train = f->request->train;
    const size_t more = train && train->cases[0].outputs ? train->count : 0;
    hn_specimen *items = NULL;
    size_t count = 0;
    HN_TRY(HN_ALLOC(&f->scratch, items, held_out->count + more, error));
    for (size_t i = 0; i < held_out->count + more; i++) {
        const hn_case *c = i < more ? &train->cases[i] : &held_out->cases[i - more];
        if (i < more || fold_of(c) != without) {
            items[count++] = (hn_specimen){c->outputs, c->truth.label};
        }
    }
    fit->case_counts = (hn_floats){0};
    return hn_clouds_add(f->request->model, (hn_specimens){items, count}, arena, fit, error);
}

// A case lies nearer to a cloud that it helped to make, so each is measured against the others'.
static hunch_status measure(hn_fitting *f, float *misfits, hunch_error *error) {
    const hunch_model *model = f->request->model;
    const hn_table *table = f->request->held_out;
    hn_misfit_room room = {0};
    HN_TRY(HN_ALLOC(&f->scratch, room.p, model->concept_count, error));
    HN_TRY(HN_ALLOC(&f->scratch, room.point, model->concept_count, error));
    HN_TRY(HN_ALLOC(&f->scratch, room.sums, hn_head_width(&model->head), error));
    HN_TRY(HN_ALLOC(&f->scratch, room.work, 2 * hn_head_width(&model->head), error));
    for (size_t fold = 0; fold < FOLDS; fold++) {
        hn_fit fit = f->fit;
        hn_progress_step(f->request->progress, "Fitting familiarity", fold + 1, FOLDS);
        if (hn_misfit_goes_by_clouds(model, &fit)) {
            HN_TRY(fit_clouds(f, fold, &f->scratch, &fit, error));
        }
        for (size_t i = 0; i < table->count; i++) {
            if (fold_of(&table->cases[i]) == fold) {
                misfits[i] = (float)hn_misfit(model, NULL, &fit, table->cases[i].outputs, room);
            }
        }
    }
    return HUNCH_OK;
}

hunch_status hn_fit_familiarity(hn_fitting *f, hunch_error *error) {
    const hunch_model *model = f->request->model;
    const size_t count = f->request->held_out->count;
    HN_TRY(hn_clouds_suit(model) ? fit_clouds(f, NO_FOLD, f->arena, &f->fit, error) : HUNCH_OK);
    if (!hn_misfit_tells(model, &f->fit)) {
        return HUNCH_OK;
    }
    float *quantiles = NULL;
    float *misfits = NULL;
    HN_TRY(HN_ALLOC(f->arena, quantiles, MISFIT_QUANTILES, error));
    HN_TRY(HN_ALLOC(&f->scratch, misfits, count, error));
    HN_TRY(measure(f, misfits, error));
    for (size_t i = 0; i < MISFIT_QUANTILES; i++) {
        quantiles[i] = hn_quantile(misfits, count, ((double)i + 0.5) / MISFIT_QUANTILES);
    }
    f->fit.misfits = (hn_floats){quantiles, MISFIT_QUANTILES};
    return HUNCH_OK;
}
