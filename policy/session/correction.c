// A person's word on a case's label.
#include "core/model/catalogue.h"
#include "policy/session/session.h"

void hn_session_set_correction(hunch_session *session, const char *label) {
    const hunch_model *model = session->model;
    hn_entry entry;
    const hn_entry *known = *label && hn_catalogue_find(model, label, &entry) ? &entry : NULL;
    hn_correction correction = {.scientific_name = hn_entry_name(known, HN_ENTRY_SCIENTIFIC),
                                .code = hn_entry_name(known, HN_ENTRY_CODE)};
    snprintf(correction.label, sizeof correction.label, "%s",
             hn_model_is_nothing(model, label) ? hn_model_nothing(model).text : label);
    session->correction = correction;
}

hunch_status hunch_session_correct(hunch_session *session, const char *label, hunch_error *error) {
    if (!hn_session_has_case(session)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "no case has been started");
    }
    if (!label) {
        *session->correction.label = '\0';
        return HUNCH_OK;
    }
    HN_TRY(hn_check_correctable(session->model, error));
    hn_entry entry;
    HN_TRY(hn_model_name_label(session->model, label, &entry, &(size_t){0}, error));
    hn_session_set_correction(session, entry.names[HN_ENTRY_NAME]);
    return HUNCH_OK;
}

hunch_status hn_check_correctable(const hunch_model *model, hunch_error *error) {
    return model->task == HUNCH_TASK_CLASSES && model->label_count > 2
               ? HUNCH_OK
               : hn_unsupported(error,
                                "the model \"%s\" gives a decision or a value, not a name; "
                                "correct its concepts",
                                model->name);
}

const char *hunch_session_correction(const hunch_session *session) {
    return *session->correction.label ? session->correction.label : NULL;
}
