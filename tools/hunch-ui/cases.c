#include "tools/hunch-ui/cases.h"

// What closing a case would lose, least first.
typedef enum worth {
    VACANT,
    SAVED,
    UNANSWERED,
    UNSAVED
} worth;

// While a case is taken, only its id, its name, its attributes and whether it was restored may be
// read through its slot.
typedef struct slot {
    ui_case *held;
    bool taken;
    worth worth; // These are as of when it was last put back.
    size_t steps;
    bool listed, takes_films, stranded;
    uint64_t when;
} slot;

struct ui_cases {
    ui_app *app;
    pthread_mutex_t lock; // Of all that follows.
    pthread_cond_t put_back;
    slot slots[UI_MAX_CASES];
    uint64_t clock;
};

hunch_status ui_cases_create(ui_app *app, ui_cases **cases, hunch_error *error) {
    *cases = malloc(sizeof **cases);
    if (!*cases) {
        return ui_out_of_memory(error);
    }
    **cases =
        (ui_cases){app, .lock = PTHREAD_MUTEX_INITIALIZER, .put_back = PTHREAD_COND_INITIALIZER};
    return HUNCH_OK;
}

void ui_cases_free(ui_cases *cases) {
    for (size_t i = 0; cases && i < UI_MAX_CASES; i++) {
        ui_case_free(cases->slots[i].held);
    }
    free(cases);
}

static slot slot_for(ui_cases *cases, ui_case *c) {
    const worth unless_saved = ui_case_is_unsaved(c) || c->queued ? UNSAVED : UNANSWERED;
    return (slot){.held = c,
                  .worth = c->now.saved ? SAVED : unless_saved,
                  .steps = hunch_session_step_count(c->now.session),
                  .listed = ui_case_is_unsaved(c) || ((c->restored || c->queued) && !c->now.saved),
                  .takes_films = ui_case_takes_films(c),
                  .stranded = c->queued && c->now.mismatch.status == HUNCH_ERROR_MISMATCH,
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

hunch_status ui_cases_reserve(ui_cases *cases, size_t *place, hunch_error *error) {
    slot *room = NULL;
    pthread_mutex_lock(&cases->lock);
    const hunch_status status = find_room(cases, &room, error);
    if (status == HUNCH_OK) {
        room->taken = true;
        *place = (size_t)(room - cases->slots);
    }
    pthread_mutex_unlock(&cases->lock);
    return status;
}

void ui_cases_fill(ui_cases *cases, size_t place, ui_case *c) {
    slot *room = &cases->slots[place];
    if (c && room->held) {
        ui_case_close(cases->app, room->held,
                      NULL); // If this fails it comes back at the next start.
    }
    pthread_mutex_lock(&cases->lock);
    room->taken = false;
    if (c) {
        ui_case_free(room->held);
        *room = slot_for(cases, c);
    }
    pthread_cond_broadcast(&cases->put_back);
    pthread_mutex_unlock(&cases->lock);
}

// One that cannot be shown stays in the store, and holds up no other.
static hunch_status restore(void *context, const hn_open_case *kept, hunch_error *error) {
    ui_cases *cases = context;
    ui_case *c = NULL;
    size_t place = 0;
    hunch_error why;
    UI_TRY(ui_cases_reserve(cases, &place, error));
    if (ui_case_restore(cases->app, kept, &c, &why) != HUNCH_OK) {
        ui_error_set(error, why.status, "an open case could not be brought back: %.900s",
                     why.message);
        hn_progress_warn(cases->app->options.progress, error->message);
    }
    ui_cases_fill(cases, place, c);
    return HUNCH_OK;
}

hunch_status ui_cases_restore(ui_cases *cases, hunch_error *error) {
    return hn_store_adopt(cases->app->store, cases->app->model, UI_MAX_CASES, restore, cases,
                          error);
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

bool ui_cases_find_study(ui_cases *cases, const json_t *study, ui_secret *id) {
    bool found = false;
    pthread_mutex_lock(&cases->lock);
    for (const slot *s = cases->slots; !found && s < cases->slots + UI_MAX_CASES; s++) {
        if (s->takes_films && hn_dicom_same_study(study, s->held->attributes)) {
            found = true;
            *id = s->held->id;
        }
    }
    pthread_mutex_unlock(&cases->lock);
    return found;
}

static ui_case *take_stranded(ui_cases *cases, const json_t *study) {
    ui_case *c = NULL;
    pthread_mutex_lock(&cases->lock);
    for (slot *s = cases->slots; !c && s < cases->slots + UI_MAX_CASES; s++) {
        if (s->stranded && !s->taken && hn_dicom_same_study(study, s->held->attributes)) {
            s->taken = true;
            c = s->held;
        }
    }
    pthread_mutex_unlock(&cases->lock);
    return c;
}

hunch_status ui_cases_absorb(ui_cases *cases, ui_case *c, hunch_error *error) {
    for (ui_case *alone; ui_case_takes_films(c) && (alone = take_stranded(cases, c->attributes));) {
        hunch_status status =
            ui_case_add_image(cases->app, c, alone->name, alone->file, NULL, error);
        if (status == HUNCH_OK) {
            status = ui_case_close(cases->app, alone, error);
        }
        ui_cases_put_back(cases, alone);
        UI_TRY(status);
    }
    return HUNCH_OK;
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
        if (s->listed) {
            json_array_append_new(
                list, json_pack("{ss sO? so sI sb}", "id", s->held->id.text, "study",
                                s->held->attributes, "name", hn_json_text(s->held->name), "steps",
                                (json_int_t)s->steps, "restored", s->held->restored));
        }
    }
    pthread_mutex_unlock(&cases->lock);
    return list;
}

hunch_status ui_cases_save_unfinished(ui_cases *cases, size_t *count, hunch_error *error) {
    *count = 0;
    for (const slot *s = cases->slots; s < cases->slots + UI_MAX_CASES; s++) {
        if (s->held && ui_case_is_unsaved(s->held) && !s->held->now.recorded) {
            UI_TRY(hunch_records_append(cases->app->options.record, s->held->now.session,
                                        HUNCH_CASE_UNFINISHED, error));
            ++*count;
            s->held->now.recorded = true;
            UI_TRY(ui_case_keep(cases->app, s->held, &s->held->now, NULL, error));
        }
    }
    return HUNCH_OK;
}
