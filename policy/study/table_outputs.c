// A table's concept outputs: getting them from its images, and saving them for later runs.
#include "core/text.h"
#include "policy/concepts.h"
#include "policy/study/rows.h"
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
    const hn_batch batch = {
        .model = model, .source = table->path, .items = items, .count = table->count};
    HN_TRY(run(batch, threads, progress, error));
    for (size_t i = 0; i < table->count; i++) {
        table->cases[i].outputs = items[i].outputs;
    }
    return HUNCH_OK;
}

static void write_next(FILE *stream, const char *prefix, const char *text) {
    fputc(',', stream);
    hn_cell_write(stream, prefix, text);
}

static void write_header(FILE *stream, const hunch_model *model, bool certainties) {
    fputs("id,label", stream);
    for (size_t c = 0; c < model->concept_count; c++) {
        write_next(stream, "", model->concepts[c]);
    }
    for (size_t q = 0; certainties && q < model->question_count; q++) {
        write_next(stream, "certainty:", model->questions[q].id);
    }
    for (size_t c = 0; c < model->concept_count; c++) {
        write_next(stream, "raw:", model->concepts[c]);
    }
    fputc('\n', stream);
}

static void write_answer(FILE *stream, const hunch_question *question, hunch_answer answer) {
    for (size_t i = 0; i < question->concept_count; i++) {
        fputc(',', stream);
        if (!answer.cannot_tell) {
            fputs(hn_format_number(hn_answer_value(question, answer, i), 0).text, stream);
        }
    }
}

static void write_case(FILE *stream, const hn_table *table, const hn_case *c) {
    const hunch_model *model = table->model;
    hn_cell_write(stream, "", c->id);
    write_next(stream, "",
               model->label_count ? model->labels[c->truth.label]
                                  : hn_format_number(c->truth.value, 0).text);
    for (size_t q = 0; q < model->question_count; q++) {
        write_answer(stream, &model->questions[q], c->truth.answers[q]);
    }
    for (size_t q = 0; table->has_certainties && q < model->question_count; q++) {
        write_next(stream, "", hn_certainty_names[c->truth.answers[q].certainty]);
    }
    for (size_t i = 0; i < model->concept_count; i++) {
        fprintf(stream, ",%s", hn_format_number(c->outputs[i], 9).text); // 9 keep any float.
    }
    fputc('\n', stream);
}

static hunch_status write_table(FILE *stream, const void *context, hunch_error *error) {
    (void)error;
    const hn_table *table = context;
    write_header(stream, table->model, table->has_certainties);
    for (size_t i = 0; i < table->count; i++) {
        write_case(stream, table, &table->cases[i]);
    }
    return HUNCH_OK;
}

hunch_status hn_table_save(const hn_table *table, const char *path, hunch_error *error) {
    return hn_file_replace(path, write_table, table, error);
}
