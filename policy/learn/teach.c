// From a model and examples to the taught model's file.
#include <stdlib.h>
#include <string.h>

#include "core/model/write.h"
#include "core/reserved.h"
#include "policy/file/file.h"
#include "policy/learn/lesson.h"
#include "policy/maths/concepts.h"
#include "policy/rules/answer_file.h"

hunch_status hn_check_teachable(const hunch_model *model, hunch_error *error) {
    if (model->task != HUNCH_TASK_CLASSES || model->head.layer_count > 1 ||
        model->head.layers[0].activation != HN_ACTIVATION_NONE) {
        return hn_unsupported(error,
                              "the model \"%s\" cannot be taught: that needs a head of one linear "
                              "layer, with an output for each label",
                              model->name);
    }
    if (!hn_clouds_suit(model)) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "teaching takes up to %d concepts, and up to %d labels times concepts",
                       HN_CLOUD_CONCEPTS, HN_CLOUD_VALUES);
    }
    return model->fit.centres.count && model->fit.concept_rates.count
               ? HUNCH_OK
               : hn_unsupported(error,
                                "the model \"%s\" can be taught once it is converted again, "
                                "with --fit",
                                model->name);
}

static hunch_status check_examples(const hn_lesson *lesson, hunch_error *error) {
    if (lesson->count == 0) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "there is no example to learn from");
    }
    if (lesson->count > HN_MAX_EXAMPLES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %d examples", HN_MAX_EXAMPLES);
    }
    for (const hunch_example *e = lesson->examples; e < lesson->examples + lesson->count; e++) {
        HN_TRY(HN_CHECK_RESERVED(hunch_example, e, error));
        HN_TRY(hn_check_concept_outputs(lesson->model, e->outputs, error));
    }
    return HUNCH_OK;
}

static hunch_status succeed(const hunch_model *model, hunch_model *taught, hunch_error *error) {
    const size_t count = model->forerunner_count;
    HN_TRY(HN_ALLOC(&taught->arena, taught->forerunners, count + 1, error));
    for (size_t i = 0; i < count; i++) {
        taught->forerunners[i] = model->forerunners[i];
    }
    taught->forerunner_count = count + 1;
    taught->earlier = (hn_codes){0};
    taught->forerunners[count].first_labels = model->label_count;
    return hn_forerunner_name(model, &taught->arena, &taught->forerunners[count], error);
}

static hunch_status teach(hn_lesson *lesson, const char *path, char **report, hunch_error *error) {
    HN_TRY(hn_check_teachable(lesson->model, error));
    HN_TRY(check_examples(lesson, error));
    HN_TRY(hn_check_model_output(path, error));
    HN_TRY(hn_lesson_name(lesson, error));
    HN_TRY(hn_lesson_learn(lesson, error));
    HN_TRY(succeed(lesson->model, &lesson->taught, error));
    HN_TRY(hn_carry_policy(&lesson->taught, NULL, error));
    if (report) {
        json_t *json = hn_lesson_report(lesson);
        *report = hn_json_write(json, 0);
        json_decref(json);
        HN_TRY(*report ? HUNCH_OK : hn_out_of_memory(error));
    }
    return hn_model_write(&lesson->taught, path, &(size_t){0}, error);
}

hunch_status hunch_teach(const hunch_model *model, const hunch_example *examples, size_t count,
                         const char *path, char **report, hunch_error *error) {
    hn_lesson lesson = {.model = model, .examples = examples, .count = count};
    memcpy(&lesson.taught, model, offsetof(hunch_model, tables));
    char *text = NULL;
    const hunch_status status = teach(&lesson, path, report ? &text : NULL, error);
    free(lesson.taught.tables);
    hn_arena_free(&lesson.taught.arena);
    if (status != HUNCH_OK) {
        free(text);
    }
    if (report) {
        *report = status == HUNCH_OK ? text : NULL;
    }
    return status;
}
