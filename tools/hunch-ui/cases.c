#include "tools/hunch-ui/cases.h"

// What closing a case would lose, least first.
typedef enum worth {
    VACANT,
    SAVED,
    UNANSWERED,
    UNSAVED
} worth;

// While a case is taken, only its id and name may be read through its slot.
typedef struct slot {
    ui_case *held;
    bool taken;
    worth worth; // These three are as of when it was last put back.
    size_t steps;
    uint64_t when;
} slot;

struct ui_cases {
    pthread_mutex_t lock; // Of all that follows.
    pthread_cond_t put_back;
    slot slots[UI_MAX_CASES];
    uint64_t clock;
};

hunch_status ui_cases_create(ui_cases **cases, hunch_error *error) {
    *cases = malloc(sizeof **cases);
    if (!*cases) {
        return ui_out_of_memory(error);
    }
    **cases = (ui_cases){.lock = PTHREAD_MUTEX_INITIALIZER, .put_back = PTHREAD_COND_INITIALIZER};
    return HUNCH_OK;
}

void ui_cases_free(ui_cases *cases) {
    for (size_t i = 0; cases && i < UI_MAX_CASES; i++) {
        ui_case_free(cases->slots[i].held);
    }
    free(cases);
}

static slot slot_for(ui_cases *cases, ui_case *c) {
    const worth unless_saved = ui_case_is_unsaved(c) ? UNSAVED : UNANSWERED;
    return (slot){.held = c,
                  .worth = c->saved ? SAVED : unless_saved,
                  .steps = hunch_session_step_count(c->session),
                  .when = ++cases->clock};
}

static hunch_status find_room(ui_cases *cases, slot **room, hunch_error *error) {
    slot *best = NULL;
    for (slot *s = cases->slots; s < cases->slots + UI_MAX_CASES; s++) {
        if (!s->taken && s->worth != UNSAVED &&
            (!best || s->worth < best->worth ||
             (s->worth == best->worth && s->when < best->when))) {
            best = s;
        }
    }
    *room = best;
    return best
               ? HUNCH_OK
               : ui_fail(error, HUNCH_ERROR_LIMIT,
                         "%d cases are in progress; save or discard one under Cases", UI_MAX_CASES);
}

hunch_status ui_cases_check_room(ui_cases *cases, hunch_error *error) {
    slot *room = NULL;
    pthread_mutex_lock(&cases->lock);
    const hunch_status status = find_room(cases, &room, error);
    pthread_mutex_unlock(&cases->lock);
    return status;
}

hunch_status ui_cases_add(ui_cases *cases, ui_case *c, hunch_error *error) {
    slot *room = NULL;
    pthread_mutex_lock(&cases->lock);
    const hunch_status status = find_room(cases, &room, error);
    if (status == HUNCH_OK) {
        ui_case_free(room->held);
        *room = slot_for(cases, c);
    }
    pthread_mutex_unlock(&cases->lock);
    return status;
}

static slot *find(ui_cases *cases, const char *id) {
    for (slot *s = cases->slots; s < cases->slots + UI_MAX_CASES; s++) {
        if (s->held && ui_secret_matches(&s->held->id, id)) {
            return s;
        }
    }
    return NULL;
}

ui_case *ui_cases_take(ui_cases *cases, const char *id) {
    slot *s = NULL;
    pthread_mutex_lock(&cases->lock);
    while ((s = find(cases, id)) && s->taken) {
        pthread_cond_wait(&cases->put_back, &cases->lock);
    }
    ui_case *c = s ? s->held : NULL;
    if (s) {
        s->taken = true;
    }
    pthread_mutex_unlock(&cases->lock);
    return c;
}

void ui_cases_put_back(ui_cases *cases, ui_case *c) {
    pthread_mutex_lock(&cases->lock);
    slot *s = cases->slots;
    while (s->held != c) {
        s++;
    }
    *s = c->closed ? (slot){0} : slot_for(cases, c);
    if (c->closed) {
        ui_case_free(c);
    }
    pthread_cond_broadcast(&cases->put_back);
    pthread_mutex_unlock(&cases->lock);
}

json_t *ui_cases_list(ui_cases *cases) {
    json_t *list = json_array();
    pthread_mutex_lock(&cases->lock);
    for (const slot *s = cases->slots; s < cases->slots + UI_MAX_CASES; s++) {
        if (s->worth == UNSAVED) {
            json_array_append_new(list, json_pack("{ss so sI}", "id", s->held->id.text, "name",
                                                  ui_json_text(s->held->name), "steps",
                                                  (json_int_t)s->steps));
        }
    }
    pthread_mutex_unlock(&cases->lock);
    return list;
}

hunch_status ui_cases_save_unfinished(ui_cases *cases, const char *path, size_t *count,
                                      hunch_error *error) {
    *count = 0;
    for (const slot *s = cases->slots; s < cases->slots + UI_MAX_CASES; s++) {
        if (s->worth == UNSAVED) {
            UI_TRY(hunch_records_append(path, s->held->session, HUNCH_CASE_UNFINISHED, error));
            ++*count;
        }
    }
    return HUNCH_OK;
}
