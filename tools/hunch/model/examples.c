#include "tools/hunch/model/examples.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "core/model/catalogue.h"
#include "core/text/sheet.h"
#include "core/text/typed.h"
#include "policy/learn/lesson.h"
#include "policy/record/record.h"
#include "runtime/batch.h"
#include "runtime/image/format.h"
#include "runtime/image/listing.h"
#include "tools/common/current.h"
#include "tools/common/output.h"

typedef struct source {
    cli_examples *all;
    const char *path;
    size_t foreign; // Corrections that another backbone made.
} source;

// A bad name is found here, before any image is read.
static hunch_status add(cli_examples *e, const char *label, float **outputs, hunch_error *error) {
    const hunch_model *model = e->inputs->model;
    if (e->count == HN_MAX_EXAMPLES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %d examples", HN_MAX_EXAMPLES);
    }
    const char *kept = e->count ? e->items[e->count - 1].label : "";
    if (!*label || strcmp(kept, label) != 0) {
        HN_TRY(hn_model_name_label(model, label, &(hn_entry){0}, &(size_t){0}, error));
        kept = hn_arena_printf(&e->inputs->arena, "%s", label);
        HN_TRY(kept ? HUNCH_OK : hn_out_of_memory(error));
    }
    HN_TRY(HN_ALLOC(&e->inputs->arena, *outputs, model->concept_count, error));
    e->items[e->count++] = (hunch_example){kept, .outputs = {*outputs, model->concept_count}};
    return HUNCH_OK;
}

static hunch_status add_image(cli_examples *e, const char *label, hn_batch_item item,
                              hunch_error *error) {
    HN_TRY(add(e, label, &item.outputs, error));
    e->images[e->image_count++] = item;
    return HUNCH_OK;
}

// An image's label is the name of the folder, just inside this one, that it is under.
static hunch_status add_folder(cli_examples *e, const char *folder, hunch_error *error) {
    hn_paths all;
    HN_TRY(hn_list_images(folder, &e->inputs->arena, cli_progress(), &all, error));
    for (size_t i = 0; i < all.count; i++) {
        const char *inside = all.paths[i] + strlen(folder);
        inside += strspn(inside, "/");
        if (!e->label && !strchr(inside, '/')) {
            return hn_invalid(error,
                              "%s: put it in a folder that is named after its label, or give "
                              "--label",
                              all.paths[i]);
        }
        char label[NAME_MAX + 1];
        snprintf(label, sizeof label, "%.*s", (int)strcspn(inside, "/"), inside);
        const hn_batch_item item = {.image = all.paths[i]};
        HN_TRY(hn_within(item.image,
                         add_image(e, e->label ? e->label : hn_text_trim(label), item, error),
                         error));
    }
    return HUNCH_OK;
}

static const char *const columns[] = {"image", "label", "x", "y", "width", "height"};

// `predict --csv` leaves the label empty where it finds nothing.
static hunch_status add_row(void *context, char **cells, size_t line, hunch_error *error) {
    const source *s = context;
    const char *label = s->all->label ? s->all->label : cells[1];
    if (!*label) {
        cli_warn("%s:%zu: it has no label, so it is left out", s->path, line);
        return HUNCH_OK;
    }
    double box[4] = {0};
    HN_TRY(hn_sheet_numbers(cells + 2, columns + 2, HN_COUNT(box), box, error));
    size_t sides[4];
    for (size_t i = 0; i < 2; i++) { // A box may begin a little outside its image.
        const double outside = box[i] < 0 && -box[i] <= box[2 + i] / 10 ? -box[i] : 0;
        box[i] += outside;
        box[2 + i] -= outside;
    }
    for (size_t i = 0; i < HN_COUNT(box); i++) {
        if (box[i] < 0 || box[i] > INT32_MAX || (box[i] > 0 && box[i] < 1 && i >= 2)) {
            return hn_invalid(error, "%s must be a number of pixels", columns[2 + i]);
        }
        sides[i] = (size_t)lround(box[i]);
    }
    const hn_batch_item item = {hn_path_typed_beside(&s->all->inputs->arena, s->path, cells[0]),
                                line, .region = {sides[0], sides[1], sides[2], sides[3]}};
    return !*cells[0]   ? hn_invalid(error, "it has no image")
           : item.image ? add_image(s->all, label, item, error)
                        : hn_out_of_memory(error);
}

// Only a person's word counts. The model would learn nothing from its own.
static hunch_status add_record(void *context, const hunch_record *record, hunch_error *error) {
    source *s = context;
    cli_inputs *inputs = s->all->inputs;
    if (!record->corrected || record->view_count == 0) {
        return HUNCH_OK;
    }
    if (!hn_model_shares_outputs(inputs->model, record->model_root)) {
        s->foreign++;
        return HUNCH_OK;
    }
    hunch_status status = hunch_session_resume(inputs->session, record->json, error);
    const uint64_t subject = s->all->count + 1;
    for (size_t i = 0; status == HUNCH_OK && i < record->view_count; i++) {
        const hunch_outputs seen = hunch_session_view(inputs->session, i)->outputs;
        float *outputs = NULL;
        status = add(s->all, record->label, &outputs, error);
        if (status == HUNCH_OK) {
            memcpy(outputs, seen.values, seen.count * sizeof *outputs);
            s->all->items[s->all->count - 1].subject = subject;
        }
    }
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s:%zu", s->path, record->line);
    }
    return status;
}

static hunch_status add_records(source *s, hunch_error *error) {
    const size_t before = s->all->count;
    HN_TRY(s->all->inputs->session ? HUNCH_OK : cli_open_session(s->all->inputs, error));
    HN_TRY(hn_visit_current_records(s->path, (hn_record_visitor){add_record, s, cli_progress()},
                                    error));
    if (s->foreign) {
        cli_warn("%s: left out %zu correction%s made with another model", s->path, s->foreign,
                 cli_plural(s->foreign));
    } else if (s->all->count == before) {
        cli_warn("%s: no one has said what any of its images actually is", s->path);
    }
    return HUNCH_OK;
}

static hunch_status add_file(cli_examples *e, const char *path, hunch_error *error) {
    static const char key[] = "\"" HN_RECORD_KEY "\"";
    hn_mapping file = {0};
    HN_TRY(hn_file_map(path, SIZE_MAX / 2, &file, error));
    const bool image = hn_has_decoder(file.data, file.size);
    const bool records =
        file.size && memmem(file.data, file.size < 64 ? file.size : 64, key, strlen(key));
    hn_file_unmap(&file);
    source s = {e, .path = path};
    if (image) {
        return e->label ? add_image(e, e->label, (hn_batch_item){.image = path}, error)
                        : hn_invalid(error, "%s: say what it shows with --label", path);
    }
    if (records) {
        return e->label ? hn_invalid(error, "%s: records have their own labels, so take no --label",
                                     path)
                        : add_records(&s, error);
    }
    return hn_sheet_read((hn_sheet){path, columns, HN_COUNT(columns), e->label ? 1 : 2,
                                    HN_MAX_EXAMPLES, add_row, &s},
                         error);
}

static hunch_status read_images(cli_examples *e, const char *path, hunch_error *error) {
    const hunch_model *model = e->inputs->model;
    const hn_batch batch = {model, path, e->images, e->image_count, .describes = true};
    HN_TRY(hn_run_batch(batch, e->threads, cli_progress(), error));
    const hunch_example *read = e->items + (e->count -= e->image_count);
    for (size_t i = 0; i < e->image_count; i++) {
        if (e->images[i].empty) {
            cli_warn("%s: no %s found, so it is left out; a table can give its box",
                     e->images[i].image, hunch_model_finds(model));
        } else {
            e->items[e->count++] = read[i];
        }
    }
    return HUNCH_OK;
}

hunch_status cli_examples_add(cli_examples *examples, const char *argument, hunch_error *error) {
    if (!examples->items) {
        HN_TRY(HN_ALLOC(&examples->inputs->arena, examples->items, HN_MAX_EXAMPLES, error));
        HN_TRY(HN_ALLOC(&examples->inputs->arena, examples->images, HN_MAX_EXAMPLES, error));
    }
    examples->image_count = 0;
    HN_TRY((hn_is_folder(argument) ? add_folder : add_file)(examples, argument, error));
    return read_images(examples, argument, error);
}
