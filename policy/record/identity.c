#include "policy/record/identity.h"

#include <inttypes.h>
#include <string.h>

#include "core/reserved.h"
#include "core/typed.h"
#include "policy/session.h"

hunch_status hn_check_case_id(const char *id, hunch_error *error) {
    if (id && strlen(id) > HUNCH_MAX_CASE_ID) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "the case id is longer than %d bytes",
                       HUNCH_MAX_CASE_ID);
    }
    if (id && (!hn_text_is_utf8(id) || !hn_text_is_plain(id))) {
        return hn_invalid(error, "the case id must be UTF-8 without control characters");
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
    snprintf(session->identity.case_id, sizeof session->identity.case_id, "%s", id ? id : "");
    return HUNCH_OK;
}

hunch_status hunch_session_set_image(hunch_session *session, const char *checksum,
                                     const hunch_image *image, hunch_error *error) {
    HN_TRY(hn_check_checksum(checksum, error));
    const hunch_image view = image ? *image : (hunch_image){0};
    HN_TRY(HN_CHECK_RESERVED(hunch_image, &view, error));
    hn_identity *identity = &session->identity;
    memcpy(identity->image.text, checksum, sizeof identity->image.text);
    identity->region = view.region;
    identity->flip = view.flip;
    identity->force = view.force;
    return HUNCH_OK;
}

hn_checksum hn_policy_checksum(const hunch_policy *policy) {
    hn_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, policy->checksum);
    return checksum;
}

bool hn_record_is_under(const hunch_record *record, const hunch_policy *policy) {
    if (!policy || !record->policy_checksum) {
        return !policy && !record->policy_checksum;
    }
    return strcmp(record->policy_checksum, hn_policy_checksum(policy).text) == 0;
}
