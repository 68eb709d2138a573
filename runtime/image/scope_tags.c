#include <math.h>

#include "core/text/text.h"
#include "runtime/image/scope.h"

// What devices write for the same thing, with its codes in SNOMED CT and SNOMED RT.
static const char *const chest[] = {
    "CHEST",    "THORAX",  "TORAX",     "TORACE", "THORACIC STRUCTURE",
    "51185008", "T-D3000", "816094009", NULL};
static const char *const lung[] = {"LUNG", "LUNGS", "39607008", "T-28000", NULL};
static const char *const ap[] = {"AP",        "ANTERO-POSTERIOR", "ANTEROPOSTERIOR",
                                 "399348003", "R-10206",          "FRONTAL",
                                 "399033003", "R-10202",          NULL};
static const char *const pa[] = {
    "PA",      "POSTERO-ANTERIOR", "POSTEROANTERIOR", "272479007", "R-40888",
    "R-10214", "FRONTAL",          "399033003",       "R-10202",   NULL};
static const char *const *const synonyms[] = {chest, lung, ap, pa};

static bool is_in_word(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

// "PORT CHEST" and "CHEST_PA" mention a chest, and "ORCHESTRA" does not.
static bool mentions(const char *text, const char *words) {
    for (const char *at = text; *words && (at = strcasestr(at, words)); at++) {
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(words)])) {
            return true;
        }
    }
    return false;
}

// The plain attribute is the one that a technician sets, so it prevails.
static bool says(const hn_dicom_term *term, const char *words) {
    return *term->plain.text
               ? mentions(term->plain.text, words)
               : mentions(term->meaning.text, words) || mentions(term->code.text, words);
}

static bool says_any(const hn_dicom_term *term, const char *const *names) {
    while (*names && !says(term, *names)) {
        names++;
    }
    return *names;
}

static bool means(const hn_dicom_term *term, const char *expected) {
    for (size_t i = 0; i < HN_COUNT(synonyms); i++) {
        if (hn_text_matches(expected, synonyms[i][0]) && says_any(term, synonyms[i])) {
            return true;
        }
    }
    return says(term, expected);
}

static hunch_status check_term(const char *what, const hn_dicom_term *term, hn_codes expected,
                               hunch_error *error) {
    char list[256] = "";
    for (size_t i = 0; i < expected.count; i++) {
        if (means(term, expected.codes[i])) {
            return HUNCH_OK;
        }
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? " or " : "", expected.codes[i]);
    }
    const char *said = *term->plain.text ? term->plain.text : term->meaning.text;
    return !*said || !expected.count
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_MISMATCH, "its %s is %s, but the model is for %s", what,
                         said, list);
}

static bool is_one_of(const hn_dicom_text *direction, const char *letters) {
    return *direction->text && strchr(letters, *direction->text);
}

// A film that runs from front to back and from head to foot is seen from the side.
static hn_dicom_term view_of(const hn_dicom_reply *r) {
    const bool sideways = (is_one_of(&r->across, "AP") && is_one_of(&r->down, "HF")) ||
                          (is_one_of(&r->across, "HF") && is_one_of(&r->down, "AP"));
    return sideways && !*r->view.plain.text && !*r->view.meaning.text
               ? (hn_dicom_term){.plain = {"LATERAL (LL or RL)"}}
               : r->view;
}

hunch_status hn_check_tags(const hn_dicom_reply *tags, const hn_preprocessing *expected,
                           hunch_error *error) {
    const hn_dicom_term view = view_of(tags);
    HN_TRY(check_term("modality", &tags->modality, expected->expected[HN_TAG_MODALITY], error));
    HN_TRY(check_term("body part", &tags->body_part, expected->expected[HN_TAG_BODY_PART], error));
    HN_TRY(check_term("view", &view, expected->expected[HN_TAG_VIEW], error));
    const bool young = expected->min_age > 0 && tags->age < expected->min_age;
    if (young || (expected->max_age > 0 && floor(tags->age) > expected->max_age)) {
        return hn_fail(error, HUNCH_ERROR_MISMATCH,
                       "the patient is %s %s years old, and the model is not for that age",
                       young ? "under" : "over",
                       hn_format_number(young ? expected->min_age : expected->max_age, 0).text);
    }
    return HUNCH_OK;
}

// The head goes at the top, except in a mammogram. A chest is also mirrored to face the reader.
// Anything else is only turned, since a mirrored left hand looks like a right one.
unsigned hn_dicom_orientation(const hn_dicom_reply *tags) {
    static const unsigned codes[2][2][2] = {{{1, 2}, {4, 3}}, {{5, 6}, {8, 7}}};
    const bool transposed = is_one_of(&tags->across, "HF");
    const hn_dicom_text *across = transposed ? &tags->down : &tags->across;
    const hn_dicom_text *down = transposed ? &tags->across : &tags->down;
    if (!is_one_of(down, "HF") || !is_one_of(across, "LRAP") || says(&tags->modality, "MG")) {
        return 1;
    }
    const bool mirror_y = is_one_of(down, "H");
    const bool is_chest = says_any(&tags->body_part, chest) || says_any(&tags->body_part, lung);
    const bool mirror_x =
        is_chest && is_one_of(across, "LR") ? is_one_of(across, "R") : transposed != mirror_y;
    return codes[transposed][mirror_y][mirror_x];
}
