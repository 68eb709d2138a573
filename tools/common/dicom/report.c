// Each finding of the model's, and each answer of a person's, is a group (TID 1501) that names its
// own observer. So no reader can take the one for the other.
#include "tools/common/dicom/report.h"

#include "policy/session/session.h"
#include "tools/common/dicom/content.h"

// clang-format off
static const hn_code
    REPORT = {"126000", "DCM", "Imaging Measurement Report"},
    LANGUAGE = {"121049", "DCM", "Language of Content Item and Descendants"},
    ENGLISH = {"en", "RFC5646", "English"},
    OBSERVER_TYPE = {"121005", "DCM", "Observer Type"},
    PERSON = {"121006", "DCM", "Person"},
    DEVICE = {"121007", "DCM", "Device"},
    PERSON_NAME = {"121008", "DCM", "Person Observer Name"},
    DEVICE_UID = {"121012", "DCM", "Device Observer UID"},
    DEVICE_NAME = {"121013", "DCM", "Device Observer Name"},
    PROCEDURE = {"121058", "DCM", "Procedure reported"},
    IMAGING = {"363679005", "SCT", "Imaging procedure"},
    MEASUREMENTS = {"126010", "DCM", "Imaging Measurements"},
    GROUP = {"125007", "DCM", "Measurement Group"},
    TRACKING_ID = {"112039", "DCM", "Tracking Identifier"},
    TRACKING_UID = {"112040", "DCM", "Tracking Unique Identifier"},
    FINDING = {"121071", "DCM", "Finding"},
    CERTAINTY = {"111012", "DCM", "Certainty of Finding"},
    SOURCE = {"121112", "DCM", "Source of Measurement"},
    EVALUATIONS = {"C0034375", "UMLS", "Qualitative Evaluations"},
    CONCLUSION = {"121077", "DCM", "Conclusion"},
    COMMENT = {"121106", "DCM", "Comment"},
    PER_CENT = {"%", "UCUM", "percent"},
    NO_UNITS = {"1", "UCUM", "no units"},
    ASSESSMENT = {"assessment", HN_LOCAL_SCHEME, "Assessment by the model"},
    ANSWER = {"answer", HN_LOCAL_SCHEME, "Answer by a person"},
    LEVEL = {"level", HN_LOCAL_SCHEME, "Predicted value"},
    LABEL = {"label", HN_LOCAL_SCHEME, "Label"},
    CRITICAL = {"critical", HN_LOCAL_SCHEME, "Critical finding, confirmed"},
    SUSPECTED = {"suspected", HN_LOCAL_SCHEME, "Critical finding, not ruled out"};
// clang-format on

json_t *hn_dicom_reference(const hn_film *film) {
    return json_pack("{ss ss}", "ReferencedSOPClassUID",
                     hn_dicom_value(film->attributes, "SOPClassUID"), "ReferencedSOPInstanceUID",
                     hn_dicom_value(film->attributes, "SOPInstanceUID"));
}

static hn_code named(const char *name) {
    return hn_local_code(name, name);
}

static void add_device(json_t **items, const hunch_model *model) {
    hn_json_append(items, hn_item_code(HN_CONTEXT, OBSERVER_TYPE, DEVICE));
    hn_json_append(items, hn_item_uid(DEVICE_UID, hn_uid_of(model->checksum, "model").text));
    hn_json_append(items, hn_item_text(HN_CONTEXT, DEVICE_NAME, model->name));
}

static void add_person(json_t **items, const char *name) {
    hn_json_append(items, hn_item_code(HN_CONTEXT, OBSERVER_TYPE, PERSON));
    hn_json_append(items, hn_item_person(PERSON_NAME, *name ? name : "Not named"));
}

static json_t *begin_group(const hn_results *r, const char *who, const char *finding) {
    char id[2 * HN_LONGEST_NAME + 32];
    snprintf(id, sizeof id, "%s: %s", who, finding);
    return json_pack("[ooo]", hn_item_text(HN_CONTEXT, TRACKING_ID, id),
                     hn_item_uid(TRACKING_UID, hn_uid_of(r->seed, id).text),
                     hn_item_code(HN_CONTAINS, FINDING, named(finding)));
}

static json_t *end_group(const hn_results *r, json_t *items) {
    for (size_t i = 0; i < r->film_count; i++) {
        hn_json_append(&items, hn_item_image(SOURCE, hn_dicom_reference(&r->films[i])));
    }
    json_t *group = hn_item_container(HN_CONTAINS, GROUP, items);
    hn_json_merge(&group, json_pack("{s[{ss ss}]}", "ContentTemplateSequence", "MappingResource",
                                    "DCMR", "TemplateIdentifier", "1501"));
    return group;
}

// What the model made of a concept, whatever anyone has answered.
static json_t *model_group(const hn_results *r, size_t concept) {
    const hunch_model *model = r->session->model;
    const size_t q = hn_question_of_concept(model, concept);
    const double value = hn_session_predicted(r->session, concept);
    const char *word = hunch_finding_name(hunch_session_finding_as_seen(r->session, q));
    json_t *items = begin_group(r, "Model", model->concepts[concept]);
    add_device(&items, model);
    hn_json_append(&items, model->questions[q].kind == HUNCH_KIND_GRADE
                               ? hn_item_number(LEVEL, value, NO_UNITS)
                               : hn_item_number(CERTAINTY, 100 * value, PER_CENT));
    if (word) {
        hn_json_append(&items, hn_item_code(HN_CONTAINS, ASSESSMENT, named(word)));
    }
    return end_group(r, items);
}

static json_t *answer_group(const hn_results *r, const hunch_step *step) {
    const hunch_question *question = &r->session->model->questions[step->question];
    const bool handed_over = (size_t)(step - r->session->steps) < r->given;
    json_t *items = begin_group(r, "Answer", question->id);
    add_person(&items, handed_over ? "An earlier reader" : r->session->author);
    for (uint64_t left = step->answer.options; left; left &= left - 1) {
        const hunch_option *option = &question->options[__builtin_ctzll(left)];
        hn_json_append(&items,
                       hn_item_code(HN_CONTAINS, ANSWER, hn_local_code(option->id, option->text)));
    }
    if (!step->answer.options) {
        const char *word = step->answer.cannot_tell ? "cannot tell" : "none";
        hn_json_append(&items, hn_item_code(HN_CONTAINS, ANSWER, named(word)));
    }
    return end_group(r, items);
}

static json_t *groups(const hn_results *r) {
    const hunch_session *session = r->session;
    json_t *items = json_array();
    for (size_t q = 0; q < session->model->question_count; q++) {
        if (session->step_of[q]) {
            hn_json_append(&items, answer_group(r, session->step_of[q]));
        }
    }
    for (size_t c = 0; c < session->model->concept_count; c++) {
        if (hn_session_visibility(session, hn_question_of_concept(session->model, c)) >=
            HUNCH_SEEN) {
            hn_json_append(&items, model_group(r, c));
        }
    }
    return items;
}

// A decision may go against the likelier of two labels, and so stands in its place.
static json_t *evaluations(const hunch_session *session) {
    const hunch_model *model = session->model;
    const char *decision = hunch_decision_name(hunch_session_decision(session));
    json_t *items = json_array();
    if (model->notice) {
        hn_json_append(&items, hn_item_text(HN_CONTAINS, COMMENT, model->notice));
    }
    if (decision) {
        hn_json_append(&items, hn_item_code(HN_CONTAINS, CONCLUSION, named(decision)));
    }
    if (model->label_count == 0) {
        const double value = hunch_session_prediction(session).value;
        hn_json_append(&items, hn_item_text(HN_CONTAINS, LEVEL, hn_format_number(value, 4).text));
    }
    const char *correction = hunch_session_correction(session);
    for (size_t y = 0; (!decision || model->head.multilabel) && y < model->label_count; y++) {
        if (hunch_session_has_label(session, y)) {
            hn_json_append(&items, hn_item_code(HN_CONTAINS, LABEL,
                                                named(correction ? correction : model->labels[y])));
        }
    }
    for (size_t q = 0; q < model->question_count; q++) {
        const bool confirmed = hunch_session_finding(session, q) == HUNCH_FINDING_PRESENT &&
                               session->policy->standings[q].critical;
        if (confirmed || hunch_session_suspects(session, q)) {
            hn_json_append(&items, hn_item_code(HN_CONTAINS, confirmed ? CRITICAL : SUSPECTED,
                                                named(model->questions[q].id)));
        }
    }
    if (json_array_size(items) == 0) {
        hn_json_append(&items, hn_item_code(HN_CONTAINS, LABEL, named("none")));
    }
    return items;
}

static json_t *evidence(const hn_results *r) {
    json_t *series = json_array();
    for (const hn_film *film = r->films; film < r->films + r->film_count; film++) {
        hn_json_append(&series, json_pack("{ss s[o]}", "SeriesInstanceUID",
                                          hn_dicom_value(film->attributes, "SeriesInstanceUID"),
                                          "ReferencedSOPSequence", hn_dicom_reference(film)));
    }
    return json_pack("[{ss so}]", "StudyInstanceUID",
                     hn_dicom_value(r->films[0].attributes, "StudyInstanceUID"),
                     "ReferencedSeriesSequence", series);
}

json_t *hn_describe_report(const hn_results *results) {
    hunch_session *session = (hunch_session *)results->session; // Only its room for trials changes.
    json_t *items = json_pack("[o]", hn_item_code(HN_MODIFIES, LANGUAGE, ENGLISH));
    add_device(&items, session->model);
    if (session->step_count > results->given) {
        add_person(&items, session->author);
    }
    hn_json_append(&items, hn_item_code(HN_MODIFIES, PROCEDURE, IMAGING));
    hn_json_append(&items, hn_item_container(HN_CONTAINS, MEASUREMENTS, groups(results)));
    hn_json_append(&items, hn_item_container(HN_CONTAINS, EVALUATIONS, evaluations(session)));
    json_t *root = hn_item_container(NULL, REPORT, items);
    // clang-format off
    hn_json_merge(&root, json_pack("{s[{ss ss}] s[{ss ss}] ss ss ss s[] s[] so}",
        "ContentTemplateSequence", "MappingResource", "DCMR", "TemplateIdentifier", "1500",
        "CodingSchemeIdentificationSequence", "CodingSchemeDesignator", HN_LOCAL_SCHEME,
            "CodingSchemeName", "The names that Hunch and its model use",
        "PreliminaryFlag", hunch_session_is_provisional(session) ? "PRELIMINARY" : "FINAL",
        "CompletionFlag", "COMPLETE",
        "VerificationFlag", "UNVERIFIED",
        "ReferencedPerformedProcedureStepSequence",
        "PerformedProcedureCodeSequence",
        "CurrentRequestedProcedureEvidenceSequence", evidence(results)));
    // clang-format on
    return root;
}
