#include "policy/record/identity.h"

#include <inttypes.h>
#include <string.h>

#include "core/reserved.h"
#include "core/text/typed.h"
#include "policy/session/session.h"

hunch_status hn_check_record_name(const char *name, const char *what, hunch_error *error) {
    if (name && strlen(name) > HUNCH_MAX_CASE_ID) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%s is longer than %d bytes", what,
                       HUNCH_MAX_CASE_ID);
    }
    if (name && (!hn_text_is_utf8(name) || !hn_text_is_plain(name))) {
        return hn_invalid(error, "%s must be UTF-8 without control characters", what);
    }
    return HUNCH_OK;
}

hunch_status hn_check_checksum(const char *checksum, hunch_error *error) {
    const size_t digits = sizeof(hn_checksum) - 1;
    if (!checksum || strspn(checksum, "0123456789abcdef") != digits || checksum[digits]) {
        return hn_invalid(error, "a checksum must be %zu hexadecimal digits in lower case", digits);
    }
    return HUNCH_OK;
}

hunch_status hunch_session_set_case_id(hunch_session *session, const char *id, hunch_error *error) {
    HN_TRY(hn_check_case_id(id, error));
    snprintf(session->case_id, sizeof session->case_id, "%s", id ? id : "");
    return HUNCH_OK;
}

static hn_identity *last_identity(hunch_session *session) {
    return &session->views[session->view_count ? session->view_count - 1 : 0].identity;
}

hunch_status hunch_session_set_image(hunch_session *session, const char *checksum,
                                     const hunch_image *image, hunch_error *error) {
    HN_TRY(hn_check_checksum(checksum, error));
    const hunch_image view = image ? *image : (hunch_image){0};
    HN_TRY(HN_CHECK_RESERVED(hunch_image, &view, error));
    hn_identity *identity = last_identity(session);
    memcpy(identity->image.text, checksum, sizeof identity->image.text);
    identity->pixels = (hn_checksum){0};
    identity->framing = HN_FRAMING;
    identity->region = view.region;
    identity->flip = view.flip;
    identity->force = view.force;
    const char *path = session->model->keeps_origin && view.path ? view.path : "";
    snprintf(identity->file, sizeof identity->file, "%s", basename(path));
    return HUNCH_OK;
}

hunch_status hunch_session_set_fingerprint(hunch_session *session, const char *fingerprint,
                                           hunch_error *error) {
    HN_TRY(hn_check_checksum(fingerprint, error));
    memcpy(last_identity(session)->pixels.text, fingerprint, sizeof(hn_checksum));
    return HUNCH_OK;
}

hunch_status hunch_session_set_author(hunch_session *session, const char *name,
                                      hunch_error *error) {
    HN_TRY(hn_check_record_name(name, "the name", error));
    snprintf(session->author, sizeof session->author, "%s", name ? name : "");
    return HUNCH_OK;
}

bool hn_identity_is_of(const hn_identity *identity, const char *checksum, const char *pixels) {
    return (*checksum && strcmp(identity->image.text, checksum) == 0) ||
           (*pixels && strcmp(identity->pixels.text, pixels) == 0);
}

static hn_checksum spell(uint64_t hash) {
    hn_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, hash);
    return checksum;
}

hn_checksum hn_policy_checksum(const hunch_policy *policy) {
    return spell(policy->name.settings);
}

bool hn_record_is_under(const hunch_record *record, const hunch_policy *policy) {
    const char *named = record->policy_checksum;
    if (!policy || !named) {
        return !policy && !named;
    }
    return strcmp(named, spell(policy->name.settings).text) == 0 ||
           strcmp(named, spell(policy->name.files[0]).text) == 0 ||
           strcmp(named, spell(policy->name.files[1]).text) == 0;
}
