#include "quant/succession.h"

#include "core/text/text.h"
#include "policy/rules/answer_file.h"

static size_t find_concept(const hunch_model *model, const char *name, hunch_error *error) {
    return hn_names_find(HN_NAMES(model->concepts, model->concept_count), name, "concept", error);
}

// Gives the same names as the model spells them, which are `own`.
static hunch_status adopt(hunch_model *model, hn_codes earlier, const char *const *own,
                          size_t (*find)(const hunch_model *, const char *, hunch_error *),
                          hn_codes *adopted, hunch_error *error) {
    adopted->count = earlier.count;
    HN_TRY(HN_ALLOC(&model->arena, adopted->codes, earlier.count, error));
    for (size_t i = 0; i < earlier.count; i++) {
        const size_t index = find(model, earlier.codes[i], error);
        if (index == HUNCH_NOT_FOUND) {
            return HUNCH_ERROR_INVALID;
        }
        adopted->codes[i] = own[index];
    }
    return HUNCH_OK;
}

static hunch_status follow(hunch_model *model, const hunch_model *earlier, hunch_error *error) {
    hn_forerunner *f = &model->forerunners[model->forerunner_count++];
    HN_TRY(hn_forerunner_name(earlier, &model->arena, f, error));
    HN_TRY(adopt(model, (hn_codes){earlier->concepts, earlier->concept_count}, model->concepts,
                 find_concept, &f->concepts, error));
    return adopt(model, (hn_codes){earlier->labels, earlier->label_count}, model->labels,
                 hunch_model_find_label, &f->labels, error);
}

hunch_status hn_succeed(const hn_manifest *manifest, hunch_error *error) {
    hunch_model *model = manifest->model;
    HN_TRY(HN_ALLOC(&model->arena, model->forerunners, manifest->succeeds_count, error));
    for (size_t i = 0; i < manifest->succeeds_count; i++) {
        hunch_model *earlier = NULL;
        HN_TRY(hunch_model_open(manifest->succeeds[i], &earlier, error));
        const hunch_status status = follow(model, earlier, error);
        hunch_model_free(earlier);
        if (status != HUNCH_OK) {
            hn_error_prefix(error, "%s has what this model lacks", manifest->succeeds[i]);
            return status;
        }
    }
    return HUNCH_OK;
}
