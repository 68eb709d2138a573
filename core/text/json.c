// jansson takes its decimal mark from the locale, and aborts where that is more than one byte.
#include "core/text/json.h"

#include <errno.h>

#include "core/text/c_locale.h"
#include "core/text/unicode.h"

json_t *hn_json_load(const char *text, size_t length, size_t flags, json_error_t *problem) {
    locale_t host = uselocale(hn_c_locale());
    json_t *json = json_loadb(text, length, flags, problem);
    uselocale(host);
    return json;
}

char *hn_json_write(const json_t *json, size_t flags) {
    locale_t host = uselocale(hn_c_locale());
    char *text = json_dumps(json, flags);
    uselocale(host);
    return text;
}

json_t *hn_json_text(const char *text) {
    char *mended = hn_text_mend(text);
    json_t *string = json_string(mended);
    free(mended);
    return string;
}

hunch_status hn_json_parse(const char *text, size_t length, json_t **json, hunch_error *error) {
    json_error_t problem;
    errno = 0; // jansson often reports a failed allocation as a fault in the text.
    *json = hn_json_load(text, length, JSON_REJECT_DUPLICATES, &problem);
    if (*json) {
        return HUNCH_OK;
    }
    return errno == ENOMEM ? hn_out_of_memory(error)
                           : hn_invalid(error, "damaged: %s", problem.text);
}
