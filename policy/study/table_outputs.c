// A table's concept outputs: getting them from its images, and saving them for later runs.
#include "core/text/csv.h"
#include "core/text/text.h"
#include "policy/maths/concepts.h"
#include "policy/study/table.h"

hunch_status hn_table_fill(hn_table *table, hn_batch_runner *run, size_t threads,
                           hn_progress progress, hunch_error *error) {
    const hunch_model *model = table->model;
    if (table->cases[0].outputs || !table->cases[0].image) {
        return HUNCH_OK;
    }
    if (!model->graph) {
        return hn_invalid(
            error, "%s: no \"raw:\" columns, and the model has no backbone to run on the images",
            table->path);
    }
    hn_batch_item *items = NULL;
    HN_TRY(HN_ALLOC(&table->arena, items, table->count, error));
    for (size_t i = 0; i < table->count; i++) {
        items[i] = (hn_batch_item){.image = table->cases[i].image, .line = table->cases[i].line};
        HN_TRY(HN_ALLOC(&table->arena, items[i].outputs, model->concept_count, error));
    }
    const hn_batch batch = {.model = model,
                            .source = table->path,
                            .items = items,
                            .count = table->count,
                            .describes = table->has_descriptions};
    HN_TRY(run(batch, threads, progress, error));
    size_t empty = 0;
    for (size_t i = 0; i < table->count; i++) {
        const bool described = items[i].empty && table->has_descriptions;
        table->cases[i].outputs = described ? NULL : items[i].outputs;
        empty += described;
    }
    if (empty > 0) {
        hunch_error warning;
        hn_error_set(&warning, HUNCH_OK,
                     "%s: no %s found in %zu of %zu, which go on as descriptions", table->path,
                     model->finder.finds, empty, table->count);
        hn_progress_warn(progress, warning.message);
    }
    return HUNCH_OK;
}

void hn_case_start(const hn_case *c, hunch_session *session) {
    if (c->outputs) {
        hunch_session_start(session, (hunch_outputs){c->outputs, session->model->concept_count},
                            NULL);
    } else {
        hunch_session_start_description(session, NULL);
    }
    hn_session_set_truth(session, c->truth);
}

static void write_name(hn_csv_writer *w, const char *prefix, const char *name, hn_arena *scratch) {
    const char *whole = hn_arena_printf(scratch, "%s%s", prefix, name);
    w->failed |= !whole;
    hn_csv_text(w, whole);
}

static hunch_status write_header(hn_csv_writer *w, const hunch_model *model, bool certainties,
                                 hunch_error *error) {
    hn_arena scratch = {0};
    hn_csv_names(w, model->head.multilabel ? "id" : "id,label");
    for (size_t y = 0; model->head.multilabel && y < model->label_count; y++) {
        write_name(w, "label:", model->labels[y], &scratch);
    }
    for (size_t c = 0; c < model->concept_count; c++) {
        hn_csv_text(w, model->concepts[c]);
    }
    for (size_t q = 0; certainties && q < model->question_count; q++) {
        write_name(w, "certainty:", model->questions[q].id, &scratch);
    }
    for (size_t c = 0; c < model->concept_count; c++) {
        write_name(w, "raw:", model->concepts[c], &scratch);
    }
    hn_arena_free(&scratch);
    return hn_csv_end_row(w, error);
}

static hunch_status write_case(hn_csv_writer *w, const hn_table *table, const hn_case *c,
                               hunch_error *error) {
    const hunch_model *model = table->model;
    hn_csv_text(w, c->id);
    if (!model->head.multilabel) {
        hn_csv_text(w, model->label_count ? model->labels[c->truth.label]
                                          : hn_format_number(c->truth.value, 0).text);
    }
    for (size_t y = 0; model->head.multilabel && y < model->label_count; y++) {
        const int is = hn_truth_of(model, c->truth, y);
        hn_csv_number(w, is < 0 ? NAN : (double)is, 0);
    }
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        const hunch_answer answer = c->truth.answers[q];
        for (size_t i = 0; i < question->concept_count; i++) {
            hn_csv_number(w, answer.cannot_tell ? NAN : hn_answer_value(question, answer, i), 0);
        }
    }
    for (size_t q = 0; table->has_certainties && q < model->question_count; q++) {
        hn_csv_text(w, hn_certainty_names[c->truth.answers[q].certainty]);
    }
    for (size_t i = 0; i < model->concept_count; i++) {
        hn_csv_number(w, c->outputs ? c->outputs[i] : NAN, 9); // 9 keep any float.
    }
    return hn_csv_end_row(w, error);
}

static hunch_status write_table(FILE *stream, const void *context, hunch_error *error) {
    const hn_table *table = context;
    hn_csv_writer w = {.stream = stream};
    HN_TRY(write_header(&w, table->model, table->has_certainties, error));
    for (size_t i = 0; i < table->count; i++) {
        HN_TRY(write_case(&w, table, &table->cases[i], error));
    }
    return HUNCH_OK;
}

hunch_status hn_table_save(const hn_table *table, const char *path, hunch_error *error) {
    return hn_file_replace(path, write_table, table, error);
}
