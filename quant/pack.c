#include "quant/pack.h"

#include <string.h>

#include "policy/session/policy.h"
#include "quant/manifest.h"
#include "quant/precision/samples.h"
#include "quant/subject.h"
#include "quant/writer.h"
#include "runtime/check/known.h"

hunch_status hn_carry_policy(hunch_model *model, const char *path, hunch_error *error) {
    hunch_policy *policy = NULL;
    HN_TRY(hunch_policy_load(model, path, &policy, error));
    hn_policy_files files = policy->files;
    hunch_status status = hn_mapping_keep(&files.text, &model->arena, error);
    if (status == HUNCH_OK) {
        status = hn_mapping_keep(&files.answers, &model->arena, error);
    }
    model->policy = files;
    hunch_policy_free(policy);
    return status;
}

hunch_status hn_add_known_answer(hunch_model *model, size_t threads, hunch_error *error) {
    hn_program_options options;
    hn_program *program = NULL;
    HN_TRY(hn_converter_options(threads, &options, error));
    HN_TRY(hn_program_create(model->graph, options, &program, error));
    const hunch_status status = hn_known_answer_make(model, program, error);
    hn_program_free(program);
    return status;
}

static hunch_status remember_checksum(hunch_model *model, hunch_error *error) {
    hn_codes earlier = {.count = model->earlier.count + 1};
    HN_TRY(HN_ALLOC(&model->arena, earlier.codes, earlier.count, error));
    memcpy((void *)earlier.codes, (const void *)model->earlier.codes,
           model->earlier.count * sizeof *earlier.codes);
    earlier.codes[model->earlier.count] = model->checksum;
    model->earlier = earlier;
    return HUNCH_OK;
}

hunch_status hn_pack(hunch_model *model, hn_pack_request request, hunch_error *error) {
    HN_TRY(hn_carry_policy(model, request.policy, error));
    HN_TRY(remember_checksum(model, error));
    if (model->graph && !model->known.outputs.count) {
        HN_TRY(hn_add_known_answer(model, 0, error));
    }
    hn_manifest manifest = {0};
    if (request.manifest) {
        HN_TRY(hn_manifest_read(request.manifest, &manifest, error));
        hn_subject_copy(manifest.model, model);
    }
    const hunch_status status = hn_model_write(model, request.output, &(size_t){0}, error);
    hunch_model_free(manifest.model);
    return status;
}
