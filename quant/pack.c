#include "quant/pack.h"

#include <string.h>

#include "core/model/write.h"
#include "policy/file/file.h"
#include "quant/manifest.h"
#include "quant/precision/samples.h"
#include "quant/scope.h"
#include "runtime/check/known.h"

static hunch_status make_known(hunch_model *model, hn_network network, size_t threads,
                               hn_known_answer *known, hunch_error *error) {
    hn_program_options options;
    hn_program *program = NULL;
    HN_TRY(hn_converter_options(threads, &options, error));
    HN_TRY(hn_program_create(network.graph, options, &program, error));
    const hunch_status status = hn_known_answer_make(model, network, program, known, error);
    hn_program_free(program);
    return status;
}

hunch_status hn_add_known_answer(hunch_model *model, size_t threads, hunch_error *error) {
    HN_TRY(make_known(model, hn_backbone_of(model), threads, &model->known, error));
    return model->finder.graph
               ? make_known(model, hn_finder_of(model), threads, &model->finder.known, error)
               : HUNCH_OK;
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
        hn_scope_copy(manifest.model, model);
    }
    const hunch_status status = hn_model_write(model, request.output, &(size_t){0}, error);
    hunch_model_free(manifest.model);
    return status;
}
