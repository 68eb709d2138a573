#include "tools/common/dicom/content.h"

#include <string.h>

#include "core/text/text.h"

static json_t *code_sequence(hn_code code) {
    return json_pack("[{ss ss ss}]", strlen(code.value) > 16 ? "LongCodeValue" : "CodeValue",
                     code.value, "CodingSchemeDesignator", code.scheme, "CodeMeaning",
                     code.meaning);
}

static json_t *item(const char *relation, const char *type, hn_code name, const char *key,
                    json_t *value) {
    return json_pack("{ss* ss so so}", "RelationshipType", relation, "ValueType", type,
                     "ConceptNameCodeSequence", code_sequence(name), key, value);
}

json_t *hn_item_code(const char *relation, hn_code name, hn_code value) {
    return item(relation, "CODE", name, "ConceptCodeSequence", code_sequence(value));
}

json_t *hn_item_text(const char *relation, hn_code name, const char *text) {
    return item(relation, "TEXT", name, "TextValue", json_string(text));
}

json_t *hn_item_uid(hn_code name, const char *uid) {
    return item(HN_CONTEXT, "UIDREF", name, "UID", json_string(uid));
}

// All of it is the family name, of at most 64 bytes, so the marks that part a name become spaces.
json_t *hn_item_person(hn_code name, const char *person) {
    char text[65];
    snprintf(text, sizeof text, "%s", person);
    while (!hn_text_is_utf8(text)) {
        text[strlen(text) - 1] = '\0';
    }
    for (char *mark = text; (mark = strpbrk(mark, "^="));) {
        *mark = ' ';
    }
    return item(HN_CONTEXT, "PNAME", name, "PersonName", json_string(text));
}

json_t *hn_item_number(hn_code name, double value, hn_code unit) {
    return item(HN_CONTAINS, "NUM", name, "MeasuredValueSequence",
                json_pack("[{ss so}]", "NumericValue", hn_format_number(value, 4).text,
                          "MeasurementUnitsCodeSequence", code_sequence(unit)));
}

json_t *hn_item_image(hn_code name, json_t *reference) {
    return item(HN_CONTAINS, "IMAGE", name, "ReferencedSOPSequence", json_pack("[o]", reference));
}

json_t *hn_item_container(const char *relation, hn_code name, json_t *items) {
    json_t *json = item(relation, "CONTAINER", name, "ContentSequence", items);
    hn_json_merge(&json, json_pack("{ss}", "ContinuityOfContent", "SEPARATE"));
    return json;
}
