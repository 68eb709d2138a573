// Open cases that have been set down for anyone to take up.
#include <string.h>

#include "core/model/model.h"
#include "core/text/json.h"
#include "tools/common/database.h"

hunch_status hn_store_hand_over(hn_store *store, int64_t key, const json_t *summary,
                                hunch_error *error) {
    char *text = hn_json_write(summary, JSON_COMPACT);
    hunch_status status = text ? hn_store_begin(store, error) : hn_out_of_memory(error);
    if (status == HUNCH_OK) {
        status = hn_sql(store, "REPLACE INTO handovers VALUES (?, ?)",
                        HN_VALUES(HN_INTEGER(key), HN_TEXT(text)), NULL, error);
        status = hn_store_end(store, status, error);
    }
    free(text);
    if (status == HUNCH_OK) {
        hn_store_let_go(store, key);
    }
    return status;
}

static hunch_status list(hn_store *store, const hunch_model *model, json_t **summaries,
                         hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store,
                  "SELECT key, model, summary FROM handovers JOIN cases USING (key) ORDER BY key",
                  NULL, &row, error));
    while (row) {
        if (hn_model_takes_up(model, hn_sql_text(row, 1))) {
            json_t *summary = json_loads(hn_sql_text(row, 2), 0, NULL);
            hn_json_merge(&summary,
                          json_pack("{sI}", "key", (json_int_t)sqlite3_column_int64(row, 0)));
            hn_json_append(summaries, summary);
        }
        HN_TRY(hn_sql_next(store, &row, error));
    }
    return *summaries ? HUNCH_OK : hn_out_of_memory(error);
}

hunch_status hn_store_list_handovers(hn_store *store, const hunch_model *model, json_t **summaries,
                                     hunch_error *error) {
    *summaries = json_array();
    HN_TRY(hn_store_begin(store, error));
    return hn_store_end(store, list(store, model, summaries, error), error);
}
