// eBird Record Format: nineteen columns, no header and no quotation marks. eBird makes a checklist
// of the rows that have the same place, date and start, and takes a species once in each.
#include <string.h>

#include "core/text/json.h"
#include "tools/common/export/formats.h"

enum {
    DATE_LENGTH = sizeof "2026-03-14" - 1,
    HOUR_LENGTH = sizeof "2026-03-14T09" - 1,
};

typedef struct gathering {
    json_t *checklists; // One for each place and hour: {"start", "place", "species": {name: {...}}}
    size_t undated, unattended;
} gathering;

static void count(json_t *species, const char *key, bool more) {
    json_t *number = json_object_get(species, key);
    json_integer_set(number, json_integer_value(number) + more);
}

// An object's member, which is `fresh` if there was none. NULL if memory runs out.
static json_t *member(json_t *object, const char *key, json_t *fresh) {
    if (json_object_get(object, key)) {
        json_decref(fresh);
    } else {
        json_object_set_new(object, key, fresh);
    }
    return json_object_get(object, key);
}

static hunch_status gather(void *context, const hn_observation *seen, hunch_error *error) {
    gathering *g = context;
    const hunch_origin *o = &seen->origin;
    if (!*o->time) {
        g->undated++;
        return HUNCH_OK;
    }
    char key[96]; // A hundredth of a degree is about a kilometre.
    snprintf(key, sizeof key, "%.*s %d %.2f %.2f", HOUR_LENGTH, o->time, o->placed, o->latitude,
             o->longitude);
    json_t *place = o->placed ? json_pack("[f, f]", o->latitude, o->longitude) : json_null();
    json_t *list =
        member(g->checklists, key,
               json_pack("{s:s, s:o, s:{}}", "start", o->time, "place", place, "species"));
    json_t *species = member(json_object_get(list, "species"), seen->name,
                             json_pack("{s:s, s:i, s:i}", "scientific", seen->scientific_name,
                                       "cases", 0, "checked", 0));
    json_t *start = json_object_get(list, "start");
    if (!species ||
        (strcmp(o->time, json_string_value(start)) < 0 && json_string_set(start, o->time))) {
        return hn_out_of_memory(error);
    }
    count(species, "cases", true);
    count(species, "checked", seen->record->corrected);
    g->unattended += seen->record->visit_frames > 0;
    return HUNCH_OK;
}

// A comma would call for quotation marks.
static void write_text(hn_csv_writer *w, const char *text, size_t length) {
    char plain[256];
    snprintf(plain, sizeof plain, "%.*s", (int)length, text);
    for (char *mark = plain; (mark = strpbrk(mark, "\",;"));) {
        *mark = ' ';
    }
    hn_csv_text(w, plain);
}

static void write_species(hn_csv_writer *w, const char *name, const json_t *species) {
    const char *genus = json_string_value(json_object_get(species, "scientific"));
    const char *rest = strchrnul(genus, ' ');
    char comment[128];
    snprintf(comment, sizeof comment, "Hunch cases: %lld. Named by a person: %lld.",
             json_integer_value(json_object_get(species, "cases")),
             json_integer_value(json_object_get(species, "checked")));
    write_text(w, name, strlen(name));
    write_text(w, genus, (size_t)(rest - genus));
    write_text(w, rest + (*rest == ' '), strlen(rest));
    hn_csv_text(w, "X"); // Present. Ten visits may be one bird or ten.
    hn_csv_text(w, comment);
}

static void write_checklist(hn_csv_writer *w, json_t *list, const char *location) {
    const char *start = json_string_value(json_object_get(list, "start"));
    double north = NAN;
    double east = NAN;
    char text[64] = "Unnamed place";
    if (json_unpack(json_object_get(list, "place"), "[f, f]", &north, &east) == 0) {
        snprintf(text, sizeof text, "%.2f %c %.2f %c", fabs(north), north < 0 ? 'S' : 'N',
                 fabs(east), east < 0 ? 'W' : 'E');
    }
    write_text(w, location ? location : text, strlen(location ? location : text));
    hn_csv_number(w, north, 0);
    hn_csv_number(w, east, 0);
    snprintf(text, sizeof text, "%.2s/%.2s/%.4s", start + 5, start + 8, start);
    hn_csv_text(w, text);
    snprintf(text, sizeof text, "%.5s", start[DATE_LENGTH] ? start + DATE_LENGTH + 1 : "");
    // The start, state, country, protocol, observers, duration, whether all were reported,
    // distance, area and comments.
    const char *const rest[] = {text, NULL, NULL, "Incidental", "1", NULL, "N", NULL, NULL, NULL};
    for (size_t i = 0; i < HN_COUNT(rest); i++) {
        hn_csv_text(w, rest[i]);
    }
}

static hunch_status write_all(hn_csv_writer *w, const hn_export *export, gathering *g,
                              hunch_error *error) {
    HN_TRY(hn_visit_observations(export, gather, g, error));
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach(g->checklists, key, list) {
        const char *name = NULL;
        json_t *species = NULL;
        json_object_foreach(json_object_get(list, "species"), name, species) {
            write_species(w, name, species);
            write_checklist(w, list, export->location);
            HN_TRY(hn_csv_end_row(w, error));
        }
    }
    hn_export_warn(export, g->undated,
                   "left out for want of a date, which `hunch export --date` can give");
    hn_export_warn(
        export, g->unattended,
        "from an unattended camera; eBird takes only birds that you saw or heard yourself");
    return HUNCH_OK;
}

hunch_status hn_export_ebird(hn_csv_writer *w, const hn_export *export, hunch_error *error) {
    gathering g = {.checklists = json_object()};
    const hunch_status status = write_all(w, export, &g, error);
    json_decref(g.checklists);
    return status;
}
