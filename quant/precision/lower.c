#include "quant/precision/lower.h"

#include <stdio.h>

#include "hunch/session.h"
#include "quant/precision/precision.h"

// Above this error, as a share of the outputs' spread, labels begin to change for the worse.
#define POOR_ERROR 0.2

static hunch_status label_of(hunch_session *session, hunch_outputs outputs, size_t *label,
                             hunch_error *error) {
    HN_TRY(hunch_session_start(session, outputs, error));
    *label = hunch_session_prediction(session).label;
    return HUNCH_OK;
}

static hunch_status count_same_labels(const hn_workshop *shop, const float *expected,
                                      const float *outputs, hn_agreement *agreement) {
    const size_t concepts = hn_output_count(shop);
    hunch_session *session = NULL;
    hunch_status status = hunch_session_create(shop->model, NULL, &session, shop->error);
    for (size_t i = 0; status == HUNCH_OK && i < agreement->images; i++) {
        size_t labels[2] = {0};
        for (size_t side = 0; status == HUNCH_OK && side < 2; side++) {
            const hunch_outputs values = {(side ? outputs : expected) + i * concepts, concepts};
            status = label_of(session, values, &labels[side], shop->error);
        }
        agreement->same_label += labels[0] == labels[1];
    }
    hunch_session_free(session);
    return status;
}

static hunch_status compare(const hn_workshop *shop, const hn_graph *lowered, hn_pass fp32,
                            hn_agreement *agreement) {
    const size_t concepts = hn_output_count(shop);
    const size_t images = fp32.samples.count;
    hn_pass pass = {.stage = "Comparing with fp32", .samples = fp32.samples};
    HN_TRY(HN_ALLOC(shop->arena, pass.outputs, images * concepts, shop->error));
    HN_TRY(hn_run_graph(shop, lowered, pass));
    agreement->images = images;
    agreement->error = sqrt(hn_outputs_difference(fp32.outputs, pass.outputs, images * concepts) /
                            hn_outputs_variance(fp32.outputs, images, concepts));
    if (agreement->error > POOR_ERROR) {
        char warning[256];
        snprintf(
            warning, sizeof warning,
            "this model agrees poorly with fp32: its outputs differ by %.0f%% of their spread. "
            "Calibrate on more typical images, or use a wider precision",
            100 * agreement->error);
        hn_progress_warn(shop->progress, warning);
    }
    return count_same_labels(shop, fp32.outputs, pass.outputs, agreement);
}

static hunch_status to_precision(const hn_workshop *shop, hn_precision precision, hn_graph *lowered,
                                 size_t *calibrated) {
    return (precision == HN_PRECISION_INT8 ? hn_lower_to_int8 : hn_lower_to_fp16)(shop, lowered,
                                                                                  calibrated);
}

// The finder is calibrated on whole images, and the backbone on what the finder finds in them.
static hunch_status lower_finder(hn_workshop *shop, hn_precision precision, hn_samples *held_out) {
    hn_workshop own = *shop;
    own.network = hn_finder_of(shop->model);
    HN_TRY(hn_samples_frame(shop, &shop->calibration));
    HN_TRY(hn_samples_frame(shop, held_out));
    hn_graph lowered = {0};
    HN_TRY(hn_within("the finder", to_precision(&own, precision, &lowered, &(size_t){0}),
                     shop->error));
    *own.network.graph = lowered;
    return HUNCH_OK;
}

static hunch_status lower(const hn_convert_request *request, hn_workshop *shop, hn_graph *lowered,
                          hn_conversion *conversion) {
    hn_pass fp32 = {.stage = "Running fp32"};
    if (request->calibrate) {
        HN_TRY(hn_samples_pick(shop, request->calibrate, &fp32.samples));
    }
    if (shop->model->finder.graph) {
        HN_TRY(lower_finder(shop, request->precision, &fp32.samples));
    }
    // First, because equalising changes the fp32 graph.
    HN_TRY(HN_ALLOC(shop->arena, fp32.outputs, fp32.samples.count * hn_output_count(shop),
                    shop->error));
    HN_TRY(fp32.samples.count ? hn_run_graph(shop, shop->network.graph, fp32) : HUNCH_OK);
    HN_TRY(to_precision(shop, request->precision, lowered, &conversion->calibrated));
    if (fp32.samples.count == 0) {
        hn_progress_warn(
            shop->progress,
            "it was not compared with fp32, which needs --calibrate with at least 5 images");
        return HUNCH_OK;
    }
    return compare(shop, lowered, fp32, &conversion->agreement);
}

hunch_status hn_lower(const hn_convert_request *request, hunch_model *model,
                      hn_conversion *conversion, hunch_error *error) {
    hn_workshop shop = {
        .model = model,
        .network = hn_backbone_of(model),
        .progress = request->progress,
        .arena = &model->arena,
        .error = error,
    };
    hn_graph lowered = {0};
    HN_TRY(hn_converter_options(request->threads, &shop.options, error));
    HN_TRY(lower(request, &shop, &lowered, conversion));
    *model->graph = lowered;
    model->precision = request->precision;
    return HUNCH_OK;
}
