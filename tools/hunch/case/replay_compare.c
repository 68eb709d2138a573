#include "tools/hunch/case/replay_compare.h"

#include <string.h>

#include "core/text/json.h"
#include "policy/record/record.h"
#include "policy/session/session.h"
#include "runtime/engine.h"

// Between a recorded figure and its recomputation, as a share of the larger or of 1.
#define ROUNDING 1e-6

// A record, and the list of its differences so far.
typedef struct comparison {
    const hunch_record *record;
    json_t *recorded, *differences;
} comparison;

// Takes over both values.
static void note(comparison *c, const char *field, json_t *recorded, json_t *replayed) {
    hn_json_append(&c->differences, json_pack("{s:s, s:o?, s:o?}", "field", field, "recorded",
                                              recorded, "replayed", replayed));
}

static void compare(comparison *c, const char *field, json_t *recorded, json_t *replayed) {
    const double a = json_number_value(recorded);
    const double b = json_number_value(replayed);
    const bool same = json_is_number(recorded) && json_is_number(replayed)
                          ? fabs(a - b) <= ROUNDING * fmax(1, fmax(fabs(a), fabs(b)))
                          : recorded == replayed || json_equal(recorded, replayed); // Or absent.
    if (!same) {
        note(c, field, json_incref(recorded), json_incref(replayed));
    }
}

static void compare_results(comparison *c, const json_t *replayed) {
    static const char *const fields[] = {"label", "probability", "decision",
                                         "spent", "present",     "findings"};
    for (size_t i = 0; i < HN_COUNT(fields); i++) {
        const bool aside = c->record->corrected && i < 2; // The model's, beside a person's.
        compare(
            c, fields[i],
            json_object_get(aside ? json_object_get(c->recorded, "predicted") : c->recorded,
                            fields[i]),
            json_object_get(aside ? json_object_get(replayed, "predicted") : replayed, fields[i]));
    }
    const json_t *before = json_object_get(c->recorded, "steps");
    const json_t *after = json_object_get(replayed, "steps");
    for (size_t i = 0; i < json_array_size(before); i++) {
        char field[48];
        snprintf(field, sizeof field, "steps[%zu].cost", i);
        compare(c, field, json_object_get(json_array_get(before, i), "cost"),
                json_object_get(json_array_get(after, i), "cost"));
    }
}

// Hunch 0.1 applied the threshold whatever was known, and shared all of the probability among the
// labels that a policy allows.
static void restate_as_first_release(const hunch_session *session, json_t *replayed) {
    if (session->exclusion.credit < 1) {
        const double shown = hunch_session_prediction(session).probability;
        json_object_set_new(replayed, "probability", json_real(shown / session->exclusion.credit));
    }
    if (hunch_session_decision(session) != HUNCH_DECISION_NONE) {
        const hunch_decision decision =
            hn_decide(hunch_policy_threshold(session->policy), hn_positive_probability(session, 0));
        json_object_set_new(replayed, "decision", json_string(hunch_decision_name(decision)));
    }
}

// From the recorded outputs and answers to the result.
static hunch_status replay_session(const cli_evidence *e, comparison *c, hunch_error *error) {
    const hunch_policy *policy = NULL;
    for (size_t i = 0; !policy && i < e->policy_count; i++) {
        policy = hn_record_is_under(c->record, e->policies[i]) ? e->policies[i] : NULL;
    }
    if (!policy && c->record->policy_checksum) {
        note(c, "policy", json_string(c->record->policy_checksum),
             json_string(hn_policy_checksum(e->policies[0]).text));
        return HUNCH_OK;
    }
    hunch_session *session = NULL;
    HN_TRY(hunch_session_create(e->inputs.model, policy, &session, error));
    hunch_status status = hunch_session_resume(session, c->record->json, error);
    json_t *replayed = status == HUNCH_OK ? hn_record_describe(session, c->record->state) : NULL;
    if (replayed) {
        if (!c->record->version) {
            restate_as_first_release(session, replayed);
        }
        compare_results(c, replayed);
    } else if (status == HUNCH_OK) {
        status = hn_out_of_memory(error);
    }
    json_decref(replayed);
    hunch_session_free(session);
    return status;
}

bool cli_predates_teaching(const hunch_model *model, const hunch_record *record) {
    return hn_model_shares_outputs(model, record->model_root) &&
           !hn_model_answers_to(model, record->model_checksum);
}

// Teaching is meant to change results, so all that can be asked is that the case still resumes.
static hunch_status check_steps(const cli_evidence *e, const comparison *c, hunch_error *error) {
    hunch_session *session = NULL;
    HN_TRY(hunch_session_create(e->inputs.model, NULL, &session, error));
    const hunch_status status = hunch_session_resume(session, c->record->json, error);
    hunch_session_free(session);
    return status;
}

// The very file if it is there, or else one with the same pixels.
static const char *find_image(const cli_evidence *e, const hn_identity *identity) {
    cli_evidence_image *const end = e->images + e->image_count;
    for (const cli_evidence_image *i = e->images; *identity->image.text && i < end; i++) {
        if (strcmp(i->checksum.text, identity->image.text) == 0) {
            return i->path;
        }
    }
    for (cli_evidence_image *i = e->images; *identity->pixels.text && i < end; i++) {
        if (!*i->fingerprint.text &&
            hunch_image_fingerprint(&(hunch_image){.path = i->path}, i->fingerprint.text, NULL)) {
            i->fingerprint = (hn_checksum){"unreadable"};
        }
        if (strcmp(i->fingerprint.text, identity->pixels.text) == 0) {
            return i->path;
        }
    }
    return NULL;
}

// Notes the output that differs most, if they are too far apart. Kernel sets round differently, and
// a deep int8 network makes much of that, though far less than a fault does.
static void compare_outputs(const cli_evidence *e, comparison *c, const json_t *recorded,
                            hunch_outputs outputs) {
    static const double shares[] = {
        [HN_PRECISION_FP32] = 0.001, [HN_PRECISION_FP16] = 0.03, [HN_PRECISION_INT8] = 0.1};
    size_t worst = 0;
    double largest = 0;
    double squares = 0;
    double energy = 0;
    for (size_t i = 0; i < outputs.count; i++) {
        const float before = (float)json_number_value(json_array_get(recorded, i));
        const double gap = fabsf(outputs.values[i] - before);
        worst = gap > largest ? i : worst;
        largest = fmax(gap, largest);
        squares += gap * gap;
        energy += (double)outputs.values[i] * outputs.values[i];
    }
    const double allowed =
        shares[e->inputs.model->precision] * sqrt(fmax(energy, (double)outputs.count));
    if (isnan(e->tolerance) ? !(sqrt(squares) <= allowed) : largest > e->tolerance) {
        char field[48];
        snprintf(field, sizeof field, "outputs[%zu]", worst);
        note(c, field, json_incref(json_array_get(recorded, worst)),
             hn_json_number(outputs.values[worst]));
    }
}

// From the image to the outputs. Whether the model was for that image is no longer the question,
// and a finder's box is taken as recorded, since another CPU may move it by a pixel.
static hunch_status replay_backbone(const cli_evidence *e, comparison *c, size_t index,
                                    hunch_error *error) {
    hn_recorded_view view;
    HN_TRY(hn_record_view(c->recorded, index, &view, error));
    const hn_identity *named = &view.identity;
    const bool found = !named->region.width && hunch_model_finds(e->inputs.model);
    const hunch_image image = {.path = find_image(e, named),
                               .region = found ? view.box : named->region,
                               .flip = named->flip,
                               .force = true};
    if (!image.path) {
        note(c, "image", *named->image.text ? json_string(named->image.text) : NULL, NULL);
        return HUNCH_OK;
    }
    const hn_image_job job = {&image, .first_framing = named->framing < HN_FRAMING};
    hunch_outputs outputs;
    HN_TRY(hn_engine_load(e->inputs.engine, job, NULL, error));
    HN_TRY(hn_engine_invoke(e->inputs.engine, &outputs, error));
    compare_outputs(e, c, view.outputs, outputs);
    return HUNCH_OK;
}

static hunch_status compare_all(const cli_evidence *e, comparison *c, hunch_error *error) {
    const hunch_model *model = e->inputs.model;
    if (!hn_model_shares_outputs(model, c->record->model_root)) {
        note(c, "model", json_string(c->record->model_checksum), json_string(model->checksum));
        return HUNCH_OK;
    }
    HN_TRY(cli_predates_teaching(model, c->record) ? check_steps(e, c, error)
                                                   : replay_session(e, c, error));
    for (size_t i = 0; e->inputs.engine && i < c->record->view_count; i++) {
        HN_TRY(replay_backbone(e, c, i, error));
    }
    return HUNCH_OK;
}

hunch_status cli_find_differences(const cli_evidence *evidence, const hunch_record *record,
                                  json_t **differences, hunch_error *error) {
    comparison c = {record, json_loads(record->json, 0, NULL), json_array()};
    const hunch_status status =
        c.recorded ? compare_all(evidence, &c, error) : hn_out_of_memory(error);
    json_decref(c.recorded);
    *differences = c.differences;
    return status == HUNCH_OK && !c.differences ? hn_out_of_memory(error) : status;
}
