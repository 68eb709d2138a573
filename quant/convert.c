#include "quant/convert.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/format.h"
#include "policy/study/fit.h"
#include "quant/check.h"
#include "quant/networks.h"
#include "quant/precision/lower.h"
#include "quant/precision/samples.h"
#include "quant/writer.h"
#include "runtime/batch.h"
#include "runtime/check/known.h"

// Whether a regular file is empty, or a model by its name or by its contents.
static bool is_replaceable(const char *path) {
    const char *ending = strrchr(path, '.');
    hn_mapping file = {0};
    const bool replaceable = (ending && strcmp(ending, ".hunch") == 0) ||
                             (hn_file_map(path, HN_MAX_FILE_SIZE, &file, NULL) == HUNCH_OK &&
                              (file.size == 0 || hn_format_is_model(file)));
    hn_file_unmap(&file);
    return replaceable;
}

// The inputs are many, and name one another: graphs, weights, labels, tables and images. None of
// them is a model, so replacing only a model keeps them all safe.
static hunch_status check_output(const char *path, hunch_error *error) {
    char real[PATH_MAX];
    struct stat old;
    if (!realpath(path, real) || stat(real, &old) != 0) {
        snprintf(real, sizeof real, "%s", path);
        return access(dirname(real), X_OK) == 0 ? HUNCH_OK : hn_fail_errno(error, path);
    }
    if (S_ISDIR(old.st_mode)) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: is a folder, not a file", path);
    }
    return !S_ISREG(old.st_mode) || is_replaceable(real)
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_ARGUMENT,
                         "%s: the output would overwrite a file that is not a model", path);
}

// The tables are read before the long work starts, so that a fault in one is reported at once.
typedef struct tables {
    hn_table held_out, train;
} tables;

static hunch_status read_tables(const hn_convert_request *request, const hunch_model *model,
                                tables *t, hunch_error *error) {
    if (request->fit) {
        HN_TRY(hn_table_read(model, request->fit, HN_TABLE_TRUTH | HN_TABLE_INPUTS, &t->held_out,
                             error));
    }
    if (request->fit_train) {
        HN_TRY(
            hn_table_read(model, request->fit_train, hn_fit_train_parts(model), &t->train, error));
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

static hunch_status add_known_answer(hunch_model *model, size_t threads, hunch_error *error) {
    hn_program_options options;
    hn_program *program = NULL;
    HN_TRY(hn_converter_options(threads, &options, error));
    HN_TRY(hn_program_create(model->graph, options, &program, error));
    const hunch_status status = hn_known_answer_make(model, program, error);
    hn_program_free(program);
    return status;
}

static hunch_status run_stages(const hn_convert_request *request, const hn_manifest *manifest,
                               tables *t, hn_conversion *conversion, hunch_error *error) {
    hunch_model *model = manifest->model;
    HN_TRY(hn_networks_load(manifest, request->manifest, error));
    HN_TRY(read_tables(request, model, t, error));
    if (model->graph && manifest->check) {
        HN_TRY(hn_check_outputs(model, manifest->check, &conversion->checked, error));
    }
    if (model->graph && request->precision != HN_PRECISION_FP32) {
        HN_TRY(hn_lower(request, model, conversion, error));
    }
    HN_TRY(model->graph ? add_known_answer(model, request->threads, error) : HUNCH_OK);
    HN_TRY(fit(request, manifest, t, error));
    if (request->fit) {
        HN_TRY(measure(&t->held_out, &conversion->fitted, error));
    }
    return hn_model_write(model, request->output, &conversion->size, error);
}

hunch_status hn_convert(const hn_convert_request *request, hn_conversion *conversion,
                        hunch_error *error) {
    hn_manifest manifest = {0};
    HN_TRY(check_output(request->output, error));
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
