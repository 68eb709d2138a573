#include "tools/hunch/case/views.h"

#include <stdlib.h>

#include "policy/record/identity.h"
#include "policy/session/session.h"
#include "runtime/image/image.h"
#include "runtime/image/listing.h"
#include "tools/common/output.h"
#include "tools/hunch/case/answers.h"

// A view that is this sure of another label is likely to be of another subject.
#define STRAY 0.9

// A file whose checksum or tags count is read once, so that they are of the very bytes that the
// engine sees. Any other is left to the engine, which is quicker.
static hunch_status open_view(cli_view *view, const char *argument, bool named, bool tagged,
                              hunch_error *error) {
    HN_TRY(cli_open_image(argument, &view->image, &view->bytes, error));
    if (!view->bytes.data && (named || tagged)) {
        HN_TRY(hn_file_read(argument, HN_MAX_IMAGE_BYTES, &view->bytes, error));
        view->image.data = view->bytes.data;
        view->image.size = view->bytes.size;
    }
    HN_TRY(named ? hn_case_name_image(&view->name, &view->image, error) : HUNCH_OK);
    return tagged ? hn_dicom_identify(&view->image, &view->attributes, error) : HUNCH_OK;
}

hunch_status cli_open_views(cli_views *views, const cli_value *operands, hunch_image how,
                            hn_arena *arena, hunch_error *error) {
    for (const cli_value *operand = operands->all; operand < operands->all + operands->count;
         operand++) {
        hn_paths list = {(const char **)&operand->text, 1};
        const bool is_folder = hn_is_folder(operand->text);
        HN_TRY(is_folder ? hn_list_images(operand->text, arena, cli_progress(), &list, error)
                         : HUNCH_OK);
        if (views->count + list.count > HUNCH_MAX_VIEWS) {
            return hn_fail(error, HUNCH_ERROR_LIMIT, "%s: past the limit of %d images in a case",
                           operand->text, HUNCH_MAX_VIEWS);
        }
        const bool tagged = views->archived || operands->count > 1 || is_folder;
        const cli_view *first = &views->items[views->count];
        for (size_t i = 0; i < list.count; i++) {
            cli_view *view = &views->items[views->count++];
            view->image = how;
            HN_TRY(open_view(view, list.paths[i], views->named, tagged, error));
            if (is_folder && i > 0 && (first->attributes || view->attributes) &&
                !hn_dicom_same_study(first->attributes, view->attributes)) {
                return hn_invalid(error, "%s and %s are not of one study, and so are not one case",
                                  first->image.path, view->image.path);
            }
        }
    }
    return HUNCH_OK;
}

void cli_free_views(cli_views *views) {
    for (size_t i = 0; i < views->count; i++) {
        free(views->items[i].bytes.data);
        json_decref(views->items[i].attributes);
    }
    views->count = 0;
}

static hunch_status name(const cli_views *views, const cli_view *view, hunch_session *session,
                         hunch_error *error) {
    return views->named ? hn_case_name_view(&view->name, &view->image, session, error) : HUNCH_OK;
}

static hunch_status look(cli_inputs *inputs, const cli_views *views, cli_view *view, bool starts,
                         hunch_error *error) {
    hunch_subjects subjects;
    const hunch_status found =
        cli_find_subjects(inputs, &view->image, HUNCH_MAX_SUBJECTS, &subjects, error);
    if (found == HUNCH_ERROR_MISMATCH && view->attributes) {
        view->empty = true;
        view->refusal = *error;
        return HUNCH_OK;
    }
    HN_TRY(found);
    view->empty = subjects.count == 0;
    if (view->empty) {
        return HUNCH_OK;
    }
    if (subjects.count > 1) {
        cli_warn("%s: this is about the first of %zu, at %s; `predict` lists them, and --region "
                 "picks one",
                 view->image.path, subjects.count, cli_region_text(subjects.items[0].region).text);
    }
    const hunch_status status = (starts ? hunch_session_start_subject : hunch_session_add_view)(
        inputs->session, subjects.items, error);
    HN_TRY(hn_within(view->image.path, status, error));
    return name(views, view, inputs->session, error);
}

static hunch_status check_refusals(const cli_views *views, hunch_error *error) {
    const cli_view *end = views->items + views->count;
    for (const cli_view *view = views->items; view < end; view++) {
        bool covered = view->refusal.status == HUNCH_OK;
        for (const cli_view *other = views->items; other < end; other++) {
            covered |= !other->empty && hn_dicom_same_study(view->attributes, other->attributes);
        }
        if (!covered) {
            *error = view->refusal;
            return error->status;
        }
    }
    return HUNCH_OK;
}

static void warn_of_odd_views(const cli_inputs *inputs, const cli_views *views) {
    const hunch_model *model = inputs->model;
    const size_t label = hunch_session_prediction(inputs->session).label;
    for (size_t i = 0, place = 0; i < views->count; i++) {
        const char *path = views->items[i].image.path;
        if (views->items[i].refusal.status != HUNCH_OK) {
            cli_warn("leaving out %s", views->items[i].refusal.message);
            continue;
        }
        if (views->items[i].empty) {
            cli_warn("%s: no %s found, so it is left out", path, hunch_model_finds(model));
            continue;
        }
        const hunch_prediction own = hn_session_view_prediction(inputs->session, place++);
        if (model->task == HUNCH_TASK_CLASSES && model->label_count > 2 && views->count > 1 &&
            own.probability >= STRAY && own.label != label &&
            hn_policy_allows(inputs->policy, own.label)) {
            cli_warn("%s: on its own this is %s; the images of a case must all show one subject",
                     path, model->labels[own.label]);
        }
    }
}

hunch_status cli_start_views(cli_inputs *inputs, cli_views *views, hunch_error *error) {
    bool started = false;
    for (cli_view *view = views->items; view < views->items + views->count; view++) {
        HN_TRY(look(inputs, views, view, !started, error));
        started |= !view->empty;
    }
    HN_TRY(check_refusals(views, error));
    if (!started && views->count > 0 && !views->describes) {
        return hn_fail(error, HUNCH_ERROR_NO_SUBJECT,
                       "%s%s: no %s found; if there is one, box it with --region, or --describe it",
                       views->items[0].image.path, views->count > 1 ? " and the others" : "",
                       hunch_model_finds(inputs->model));
    }
    if (!started) {
        HN_TRY(hunch_session_start_description(inputs->session, error));
        HN_TRY(views->count ? name(views, views->items, inputs->session, error) : HUNCH_OK);
    }
    warn_of_odd_views(inputs, views);
    return HUNCH_OK;
}

hunch_status cli_add_new_views(cli_inputs *inputs, cli_views *views, hunch_error *error) {
    const hunch_session *session = inputs->session;
    for (cli_view *view = views->items; view < views->items + views->count; view++) {
        bool known = view->empty;
        for (size_t i = 0; i == 0 || i < session->view_count; i++) {
            known |= hn_identity_is_of(&session->views[i].identity, view->name.checksum,
                                       view->name.fingerprint);
        }
        HN_TRY(known ? HUNCH_OK : look(inputs, views, view, false, error));
    }
    return check_refusals(views, error);
}

size_t cli_list_films(const cli_views *views, hn_film *films) {
    size_t count = 0;
    for (const cli_view *view = views->items; view < views->items + views->count; view++) {
        if (!view->empty) {
            films[count++] = (hn_film){view->image, view->attributes};
        }
    }
    return count;
}
