// Joining frames into visits.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "core/model/catalogue.h"
#include "core/sizes.h"
#include "policy/record/record.h"
#include "policy/session/session.h"
#include "tools/hunch/watch/watch.h"

enum {
    KEPT_VIEWS = 4,
};

#define SAME_PERCH_SECONDS 5 // After longer, another subject may have taken the place.
#define LEAST_LIKENESS 0.6

static cli_guesses guesses_of(const hunch_session *session) {
    hunch_prediction top[CLI_TRACK_LABELS];
    cli_guesses guesses = {0};
    for (size_t i = 0, count = hunch_session_top(session, top, HN_COUNT(top)); i < count; i++) {
        const char *label = session->model->labels[top[i].label];
        guesses.labels[i] = XXH3_64bits(label, strlen(label));
        guesses.probabilities[i] = top[i].probability;
    }
    return guesses;
}

// Bhattacharyya's coefficient, from 0 to 1. It stays high while a near tie tips this way and that.
static double agreement(const cli_guesses *a, const cli_guesses *b) {
    double shared = 0;
    double totals[2] = {0};
    for (size_t i = 0; i < CLI_TRACK_LABELS; i++) {
        totals[0] += a->probabilities[i];
        totals[1] += b->probabilities[i];
        for (size_t j = 0; j < CLI_TRACK_LABELS; j++) {
            shared +=
                a->labels[i] == b->labels[j] ? sqrt(a->probabilities[i] * b->probabilities[j]) : 0;
        }
    }
    return shared > 0 ? shared / sqrt(totals[0] * totals[1]) : 0;
}

static double shared_length(size_t a, size_t a_length, size_t b, size_t b_length) {
    return fmax((double)hn_least(a + a_length, b + b_length) - (double)hn_most(a, b), 0);
}

// What two boxes share of their union.
static double overlap(hunch_region a, hunch_region b) {
    const double shared =
        shared_length(a.x, a.width, b.x, b.width) * shared_length(a.y, a.height, b.y, b.height);
    return shared / ((double)(a.width * a.height + b.width * b.height) - shared);
}

// Whether the session's subject continues a visit: by its label, or else by its place.
static double likeness(const cli_watch *w, const cli_frame *frame, const cli_track *track) {
    const hunch_session *session = w->inputs.session;
    const cli_guesses own = guesses_of(session);
    const bool same = own.labels[0] == track->guesses.labels[0];
    const bool differs =
        !same && fmin(own.probabilities[0], track->guesses.probabilities[0]) >= 0.9;
    const bool perched = !differs && fabs(frame->time - track->last) <= SAME_PERCH_SECONDS;
    return same + agreement(&own, &track->guesses) +
           (perched ? 2 * overlap(track->box, session->views[0].subject.region) : 0);
}

static size_t find_stay(const cli_watch *w, const cli_frame *frame, const bool *taken) {
    size_t best = w->stays.count;
    double most = LEAST_LIKENESS;
    for (size_t i = 0; i < w->stays.count; i++) {
        const double score = taken[i] ? 0 : likeness(w, frame, &w->stays.items[i].track);
        best = score > most ? i : best;
        most = fmax(score, most);
    }
    return best;
}

// A good view is large, shows much of the subject, and leaves little doubt.
static double merit(hunch_session *session, size_t index) {
    const hunch_subject *view = &session->views[index].subject;
    double seen = 1;
    for (size_t q = 0; view->sightings && q < session->model->question_count; q++) {
        seen += view->sightings[q].visible;
    }
    return hn_session_view_prediction(session, index).probability * seen *
           log(2 + (double)view->region.width * (double)view->region.height);
}

// Leaves the session with the best of the earlier views and its own, best first. Returns whether
// its own leads.
static bool merge(hunch_session *session, hunch_session *earlier) {
    hunch_session_add_view(earlier, &session->views[0].subject, NULL);
    const size_t own = earlier->view_count - 1;
    earlier->views[own].identity = session->views[0].identity;
    double merits[HUNCH_MAX_VIEWS] = {0};
    for (size_t i = 0; i <= own; i++) {
        merits[i] = merit(earlier, i);
    }
    bool leads = false;
    for (size_t place = 0; place <= own && place < KEPT_VIEWS; place++) {
        size_t best = 0;
        for (size_t i = 1; i <= own; i++) {
            best = merits[i] > merits[best] ? i : best;
        }
        merits[best] = -1;
        leads |= place == 0 && best == own;
        hunch_subject view = earlier->views[best].subject;
        view.origin = earlier->views[0].subject.origin; // A visit's time is that of its start.
        (place ? hunch_session_add_view : hunch_session_start_subject)(session, &view, NULL);
        session->views[place].identity = earlier->views[best].identity;
    }
    memcpy(session->case_id, earlier->case_id, sizeof session->case_id);
    session->visit = earlier->visit;
    return leads;
}

// The same frame always gives the same id, which is how a visit is known to be in the records.
static void name_visit(hunch_session *session, const cli_frame *frame, size_t index) {
    const char *t = frame->origin.time;
    const uint64_t hash =
        XXH3_64bits_withSeed(frame->name.checksum, sizeof frame->name.checksum, index);
    snprintf(session->case_id, sizeof session->case_id, "%.10s-%.2s%.2s%.2s-%06" PRIx64, t, t + 11,
             t + 14, t + 17, hash >> 40);
}

static void name_picture(hn_visit *visit, const cli_frame *frame) {
    static const char *const endings[] = {".jpg",  ".jpeg", ".png", ".webp",
                                          ".heic", ".tif",  ".tiff"};
    const char *dot = strrchr(frame->image.path, '.');
    const char *ending = "";
    for (size_t i = 0; dot && i < HN_COUNT(endings); i++) {
        ending = strcasecmp(dot, endings[i]) == 0 ? endings[i] : ending;
    }
    snprintf(visit->picture, sizeof visit->picture, "%s%s", frame->name.checksum, ending);
}

static hunch_case_state judge(const cli_watch *w) {
    const hunch_session *session = w->inputs.session;
    const bool doubtful = hunch_session_prediction(session).probability < w->sure ||
                          hunch_session_familiarity(session) < HUNCH_UNFAMILIAR ||
                          hunch_session_rarity(session) != HUNCH_NOT_FOUND ||
                          hunch_session_excluded(session) != HUNCH_NOT_FOUND;
    return doubtful ? HUNCH_CASE_UNFINISHED : HUNCH_CASE_FINISHED;
}

// The session has the subject. A visit that another model began keeps that model's record.
static hunch_status extend(cli_watch *w, const cli_frame *frame, size_t index, cli_stay *stay,
                           hunch_error *error) {
    hunch_session *session = w->inputs.session;
    const char *folder = hn_folder_path(w->folder);
    cli_track *track = &stay->track;
    if (stay->told) {
        return HUNCH_OK;
    }
    track->first = stay->key ? fmin(track->first, frame->time) : frame->time;
    track->last = stay->key ? fmax(track->last, frame->time) : frame->time;
    track->box = session->views[0].subject.region;
    bool leads = true;
    if (stay->key) {
        const char *record = NULL;
        HN_TRY(cli_stay_record(w->store, stay, &record, error));
        if (hunch_session_resume(w->earlier, record, NULL) != HUNCH_OK) {
            return cli_stay_keep(w->store, folder, stay, NULL, (hn_mapping){0}, error);
        }
        leads = merge(session, w->earlier);
    } else {
        name_visit(session, frame, index);
    }
    if (leads) {
        name_picture(&session->visit, frame);
    }
    session->visit.frames++;
    session->visit.seconds = round((track->last - track->first) * 10) / 10;
    track->guesses = guesses_of(session);
    char *record = NULL;
    HN_TRY(hn_record_write(session, judge(w), &record, error));
    const hn_mapping picture = {leads ? frame->image.data : NULL, frame->image.size};
    const hunch_status status = cli_stay_keep(w->store, folder, stay, record, picture, error);
    free(record);
    return status;
}

hunch_status cli_watch_follow(cli_watch *w, const cli_frame *frame, hunch_error *error) {
    hunch_session *session = w->inputs.session;
    bool taken[CLI_MAX_STAYS] = {0};
    for (size_t i = 0; i < frame->subjects.count; i++) {
        hunch_subject subject = frame->subjects.items[i];
        subject.origin = frame->origin;
        HN_TRY(hunch_session_start_subject(session, &subject, error));
        if (hn_model_is_nothing(session->model, session->model->labels[session->label])) {
            continue;
        }
        HN_TRY(hn_case_name_view(&frame->name, &frame->image, session, error));
        const size_t place = find_stay(w, frame, taken);
        if (place == w->stays.count) {
            w->stays.items[w->stays.count++] = (cli_stay){0};
        }
        taken[place] = true;
        w->touched[place] = cli_watch_clock();
        HN_TRY(extend(w, frame, i, &w->stays.items[place], error));
    }
    return HUNCH_OK;
}
