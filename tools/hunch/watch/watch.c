// hunch watch: a camera's folder, followed with nobody there.
#include "tools/hunch/watch/watch.h"

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/origin.h"
#include "policy/session/session.h"
#include "runtime/image/listing.h"
#include "tools/common/output.h"

enum {
    MODEL,
    FOLDER,
    RECORD,
    POLICY,
    GAP,
    SURE,
    ONCE,
    THREADS
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [FOLDER] = {.value = "FOLDER", .required = true, .help = "Where the camera writes its frames"},
    [RECORD] = {.name = "record",
                .value = "FILE",
                .type = CLI_OUTPUT,
                .fallback = "cases.jsonl",
                .help = "Where visits go. Their pictures go to FILE.pictures"},
    [POLICY] = {.name = "policy",
                .value = "FILE",
                .help = "The place and the allowed labels (default: the model's own policy)"},
    [GAP] = {.name = "gap",
             .value = "SECONDS",
             .type = CLI_NUMBER,
             .positive = true,
             .most = 86400,
             .fallback = "30",
             .help = "How long a subject must be away for its visit to end"},
    [SURE] = {.name = "sure",
              .value = "P",
              .type = CLI_NUMBER,
              .most = 1,
              .fallback = "0.9",
              .help = "Below this probability, a visit waits on the page for a person"},
    [ONCE] = {.name = "once", .help = "Stop when the folder has no more frames"},
    [THREADS] = CLI_THREADS_FLAG,
};

static volatile sig_atomic_t stopping;

static void stop(int number) {
    stopping = number;
}

double cli_watch_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static hunch_status forget(cli_watch *w, size_t index, hunch_error *error) {
    HN_TRY(cli_watch_tell(w, &w->stays.items[index], error));
    HN_TRY(hn_store_begin(w->store, error));
    HN_TRY(hn_store_end(w->store, cli_stay_drop(w->store, &w->stays.items[index], error), error));
    const size_t after = --w->stays.count - index;
    memmove(w->stays.items + index, w->stays.items + index + 1, after * sizeof *w->stays.items);
    memmove(w->touched + index, w->touched + index + 1, after * sizeof *w->touched);
    return HUNCH_OK;
}

// Ends the visits that this frame is too late or too early for, and makes room for its subjects.
static hunch_status end_visits_before(cli_watch *w, const cli_frame *frame, hunch_error *error) {
    for (size_t i = 0; i < w->stays.count;) {
        const cli_track *track = &w->stays.items[i].track;
        if (frame->time > track->last + w->gap || frame->time < track->first - w->gap ||
            w->stays.count + frame->subjects.count > CLI_MAX_STAYS) {
            HN_TRY(forget(w, i, error));
        } else {
            i++;
        }
    }
    return HUNCH_OK;
}

// Its time is the camera's own, or else the file's.
static hunch_status read_frame(cli_watch *w, const hn_arrival *arrival, cli_frame *frame,
                               hunch_error *error) {
    frame->image = (hunch_image){arrival->name, arrival->file.data, .size = arrival->file.size};
    HN_TRY(hunch_engine_find(w->inputs.engine, &frame->image, HUNCH_MAX_SUBJECTS, &frame->subjects,
                             error));
    if (frame->subjects.count == 0) {
        return HUNCH_OK;
    }
    for (size_t i = 0; i < frame->subjects.count; i++) {
        HN_TRY(hn_session_check_subject(w->inputs.session, &frame->subjects.items[i], error));
    }
    time_t taken = 0;
    frame->origin = frame->subjects.items[0].origin;
    if (hn_time_parse(frame->origin.time, &taken)) {
        frame->time = (double)taken;
    } else {
        frame->time = (double)arrival->state.modified * 1e-9;
        hn_origin_date(&frame->origin, (time_t)frame->time);
    }
    HN_TRY(hn_within(arrival->name, hn_origin_check(&frame->origin, error), error));
    return hn_case_name_image(&frame->name, &frame->image, error);
}

static hunch_status use_frame(cli_watch *w, const hn_arrival *arrival, hunch_error *error) {
    cli_frame frame = {0};
    const hunch_status read = read_frame(w, arrival, &frame, error);
    HN_TRY(read == HUNCH_ERROR_MEMORY ? read : HUNCH_OK);
    if (read != HUNCH_OK) {
        cli_warn("%s", error->message);
        frame.subjects.count = 0;
    }
    HN_TRY(frame.subjects.count ? end_visits_before(w, &frame, error) : HUNCH_OK);
    HN_TRY(hn_store_begin(w->store, error));
    const hunch_status status = cli_watch_follow(w, &frame, error);
    return hn_store_end(w->store,
                        status == HUNCH_OK ? hn_store_see(w->store, arrival->state, error) : status,
                        error);
}

// A bad frame gets a warning. A failure of the store ends the program, and the frame waits for the
// next.
static hunch_status take_frame(cli_watch *w, hunch_error *error) {
    hn_arrival arrival;
    if (hn_folder_take(w->folder, NULL, &arrival, error) != HUNCH_OK) {
        cli_warn("%s", error->message);
        return HUNCH_OK;
    }
    const hunch_status status = use_frame(w, &arrival, error);
    hn_folder_finish(w->folder, &arrival, status == HUNCH_OK ? status : HUNCH_ERROR_IO);
    free(arrival.file.data);
    return status;
}

// Ends the visits that have had no frame for `patience` seconds, and says how long the next has
// left.
static hunch_status end_quiet_visits(cli_watch *w, double patience, double *left,
                                     hunch_error *error) {
    *left = INFINITY;
    for (size_t i = 0; i < w->stays.count; i++) {
        const double own = w->touched[i] + patience - cli_watch_clock();
        HN_TRY(own <= 0 ? cli_watch_tell(w, &w->stays.items[i], error) : HUNCH_OK);
        *left = w->stays.items[i].told ? *left : fmin(*left, own);
    }
    return HUNCH_OK;
}

// Signals come only between frames, so that none cuts a write short.
static hunch_status follow(cli_watch *w, bool once, const sigset_t *awake, hunch_error *error) {
    for (;;) {
        hn_folder_outlook outlook;
        double left = 0;
        HN_TRY(hn_folder_look(w->folder, &outlook, error));
        const bool idle = !outlook.ready && !outlook.coming;
        if (stopping || (once && idle)) {
            return idle ? end_quiet_visits(w, 0, &left, error) : HUNCH_OK;
        }
        HN_TRY(outlook.ready ? take_frame(w, error) : end_quiet_visits(w, w->gap, &left, error));
        hn_folder_sleep(w->folder, left, awake);
        sigset_t busy; // A folder that is never quiet gives no sleep.
        pthread_sigmask(SIG_SETMASK, awake, &busy);
        pthread_sigmask(SIG_SETMASK, &busy, NULL);
    }
}

static int is_subfolder(const struct dirent *entry) {
    return entry->d_type == DT_DIR && entry->d_name[0] != '.' &&
           !strstr(entry->d_name, ".pictures");
}

static void warn_of_subfolders(const char *folder) {
    struct dirent **names = NULL;
    const int count = scandir(folder, &names, is_subfolder, NULL);
    if (count > 0) {
        cli_warn("%s: its subfolders, such as %s, are not watched", folder, names[0]->d_name);
    }
    for (int i = 0; i < count; i++) {
        free(names[i]);
    }
    free((void *)names);
}

static hunch_status open_all(cli_watch *w, const cli_value *args, hunch_error *error) {
    cli_inputs *inputs = &w->inputs;
    const char *folder = args[FOLDER].text;
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    if (!hunch_model_finds(inputs->model) ||
        hn_check_correctable(inputs->model, NULL) != HUNCH_OK) {
        return hn_unsupported(error,
                              "%s: watch needs a model that finds its subjects and names them, "
                              "such as birds",
                              inputs->model_path);
    }
    if (!hn_is_folder(folder)) {
        errno = access(folder, F_OK) == 0 ? ENOTDIR : errno;
        return hn_fail_errno(error, folder);
    }
    HN_TRY(cli_open_policy(inputs, args[POLICY].text, error));
    HN_TRY(cli_open_session(inputs, error));
    HN_TRY(hunch_session_create(inputs->model, inputs->policy, &w->earlier, error));
    HN_TRY(cli_open_engine(inputs, args[THREADS].integer, error));
    HN_TRY(hn_store_open((hn_store_options){w->records, .progress = cli_progress()}, &w->store,
                         error));
    HN_TRY(hn_folder_open(folder, w->store, HN_BACKLOG_TAKEN, &w->folder, error));
    HN_TRY(cli_watch_claim(w, error));
    warn_of_subfolders(folder);
    for (size_t i = 0; i < CLI_MAX_STAYS; i++) {
        w->touched[i] = cli_watch_clock();
    }
    HN_TRY(hn_store_begin(w->store, error));
    return hn_store_end(
        w->store, cli_stays_read(w->store, hn_folder_path(w->folder), &w->stays, error), error);
}

static int run(const cli_value *args) {
    sigset_t endings;
    sigset_t awake;
    sigemptyset(&endings);
    for (const int *number = (int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++) {
        sigaddset(&endings, *number);
        signal(*number, stop);
    }
    pthread_sigmask(SIG_BLOCK, &endings, &awake);
    signal(SIGIO, SIG_IGN);
    mallopt(M_MMAP_THRESHOLD, 1 << 20); // So that frames of many sizes leave no holes in the heap.

    cli_watch w = {.records = args[RECORD].text,
                   .gap = args[GAP].number,
                   .sure = args[SURE].number,
                   .marker = -1};
    hunch_error error;
    hunch_status status = open_all(&w, args, &error);
    if (status == HUNCH_OK && !args[ONCE].given && isatty(STDERR_FILENO)) {
        fputs("Watching. Each visit gives a line once it is over. Ctrl-C stops.\n", stderr);
    }
    status = status == HUNCH_OK ? follow(&w, args[ONCE].given, &awake, &error) : status;
    close(w.marker);
    hn_folder_free(w.folder);
    hn_store_free(w.store);
    hunch_session_free(w.earlier);
    cli_close(&w.inputs);
    return cli_report(status, &error);
}

const cli_command cli_watch_command = {
    .name = "watch",
    .summary = "Follow a camera's folder, and record each visit with its best picture",
    .details = "It writes a line of JSON for each visit, and carries on where it left off.\n\n"
               "  hunch watch birds-small /var/lib/motion --policy garden.yaml\n",
    CLI_FLAGS(flags),
    .run = run,
};
