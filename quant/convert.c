#include "quant/convert.h"

#include <unistd.h>

#include "core/model/write.h"
#include "policy/file/file.h"
#include "policy/study/fit.h"
#include "quant/catalogue.h"
#include "quant/check.h"
#include "quant/networks.h"
#include "quant/pack.h"
#include "quant/precision/lower.h"
#include "quant/precision/samples.h"
#include "quant/succession.h"
#include "runtime/batch.h"

// The tables are read before the long work starts, so that a fault in one is reported at once.
typedef struct tables {
    hn_table held_out, train;
} tables;

static hunch_status read_tables(const hn_convert_request *request, const hunch_model *model,
                                tables *t, hunch_error *error) {
    if (request->fit) {
        HN_TRY(hn_table_read(model, request->fit, HN_TABLE_TRUTH | HN_TABLE_INPUTS,
                             request->progress, &t->held_out, error));
    }
    if (request->fit_train) {
        HN_TRY(hn_table_read(model, request->fit_train, hn_fit_train_parts(model),
                             request->progress, &t->train, error));
    }
    return HUNCH_OK;
}

static hunch_status fit(const hn_convert_request *request, const hn_manifest *manifest, tables *t,
                        hunch_error *error) {
    hunch_model *model = manifest->model;
    if (!request->fit) {
        if (model->head.input == HN_HEAD_LOGITS) {
            hn_progress_warn(
                request->progress,
                "a head on logits cannot take answers unless it is converted with --fit");
        }
        return HUNCH_OK;
    }
    HN_TRY(hn_table_fill(&t->held_out, hn_run_batch, request->threads, request->progress, error));
    if (request->fit_train && (hn_fit_train_parts(model) & HN_TABLE_INPUTS)) {
        HN_TRY(hn_table_fill(&t->train, hn_run_batch, request->threads, request->progress, error));
    }
    const hn_fit_request fitting = {
        .model = model,
        .held_out = &t->held_out,
        .train = request->fit_train ? &t->train : NULL,
        .percentile_answers = manifest->percentile_answers,
        .progress = request->progress,
    };
    return hn_fit_make(&fitting, &model->arena, &model->fit, error);
}

// Nothing else shows a head that is fed what it was not trained on, or misplaced concepts.
static hunch_status measure(const hn_table *table, hn_unaided *unaided, hunch_error *error) {
    hunch_session *session = NULL;
    HN_TRY(hunch_session_create(table->model, NULL, &session, error));
    *unaided = hn_measure_unaided(session, table);
    hunch_session_free(session);
    return HUNCH_OK;
}

// The manifest's, or else the one that the model would find beside it. That one may be meant for
// another model in the folder, which is no reason to fail.
static hunch_status carry_policy(const hn_convert_request *request, const hn_manifest *manifest,
                                 hunch_error *error) {
    hunch_model *model = manifest->model;
    if (manifest->policy) {
        return hn_carry_policy(model, manifest->policy, error);
    }
    const char *beside = hn_path_beside(&model->arena, request->output, "policy.yaml");
    if (!beside) {
        return hn_out_of_memory(error);
    }
    hunch_error unfit;
    if (access(beside, F_OK) == 0 && hn_carry_policy(model, beside, &unfit) != HUNCH_OK) {
        hn_error_prefix(&unfit, "the model does not carry the policy beside it");
        hn_progress_warn(request->progress, unfit.message);
    }
    return HUNCH_OK;
}

static hunch_status run_stages(const hn_convert_request *request, const hn_manifest *manifest,
                               tables *t, hn_conversion *conversion, hunch_error *error) {
    hunch_model *model = manifest->model;
    bool squashed = false;
    HN_TRY(manifest->catalogue ? hn_catalogue_read(manifest->catalogue, model, error) : HUNCH_OK);
    HN_TRY(hn_networks_load(manifest, request->manifest, &squashed, error));
    HN_TRY(hn_succeed(manifest, error));
    HN_TRY(read_tables(request, model, t, error));
    if (model->graph && manifest->check) {
        HN_TRY(hn_check_outputs(model, manifest->check, squashed, &conversion->checked, error));
    }
    if (model->graph && request->precision != HN_PRECISION_FP32) {
        HN_TRY(hn_lower(request, model, conversion, error));
    }
    HN_TRY(model->graph ? hn_add_known_answer(model, request->threads, error) : HUNCH_OK);
    HN_TRY(fit(request, manifest, t, error));
    if (request->fit) {
        HN_TRY(measure(&t->held_out, &conversion->fitted, error));
    }
    HN_TRY(carry_policy(request, manifest, error));
    return hn_model_write(model, request->output, &conversion->size, error);
}

hunch_status hn_convert(const hn_convert_request *request, hn_conversion *conversion,
                        hunch_error *error) {
    hn_manifest manifest = {0};
    HN_TRY(hn_check_model_output(request->output, error));
    HN_TRY(hn_manifest_read(request->manifest, &manifest, error));
    tables t = {0};
    *conversion = (hn_conversion){0};
    const hunch_status status = run_stages(request, &manifest, &t, conversion, error);
    hn_table_free(&t.held_out);
    hn_table_free(&t.train);
    if (status != HUNCH_OK) {
        hunch_model_free(manifest.model);
        return status;
    }
    conversion->model = manifest.model;
    return HUNCH_OK;
}
