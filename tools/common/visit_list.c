// Lists a day's visits, and those that wait for a person.
#include <string.h>

#include "tools/common/database.h"
#include "tools/common/visits.h"

// One answer tells much about the other visits with that label, so each label's best comes first.
static const char listing[] =
    "WITH shown(day) AS (SELECT coalesce(?, max(day)) FROM visits) SELECT json_object("
    "'day', day,"
    "'earlier', (SELECT max(day) FROM visits WHERE day < shown.day),"
    "'later', (SELECT min(day) FROM visits WHERE day > shown.day),"
    "'visits', (SELECT json_group_array(json(summary)) FROM (SELECT summary FROM visits"
    "           WHERE day = shown.day ORDER BY json_extract(summary, '$.taken') DESC LIMIT 10000)),"
    "'doubtful', (SELECT json_group_array(json(summary)) FROM (SELECT summary FROM visits"
    "             WHERE worth > 0 ORDER BY row_number() OVER (PARTITION BY label ORDER BY worth DESC),"
    "             worth DESC LIMIT 24)),"
    "'waiting', (SELECT count(*) FROM visits WHERE worth > 0)) FROM shown";

static hunch_status list_visits(hn_store *store, const char *day, json_t **list,
                                hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_index_update(store, error));
    HN_TRY(hn_sql(store, listing, HN_VALUES(HN_TEXT(day)), &row, error));
    const char *text = hn_sql_text(row, 0);
    return text ? hn_json_parse(text, strlen(text), list, error) : hn_out_of_memory(error);
}

hunch_status hn_store_list_visits(hn_store *store, const char *day, json_t **list,
                                  hunch_error *error) {
    HN_TRY(hn_store_begin(store, error));
    return hn_store_end(store, list_visits(store, day, list, error), error);
}
