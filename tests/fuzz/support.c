#include "tests/fuzz/support.h"

#include "core/graph/graph.h"
#include "policy/rules/rules.h"
#include "policy/session/session.h"

enum {
    MOST_WORK = 2000000, // Multiply-accumulates and elements. More is slow, and shows nothing new.
};

// A sound file may ask for gigabytes. Failing those allocations keeps a run fast, and tests what
// follows a failure.
HUNCH_API const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

hunch_error fuzz_error;

bool fuzz_ok(hunch_status status) {
    if (status != HUNCH_OK) {
        FUZZ_ASSERT(fuzz_error.status != HUNCH_OK);
        FUZZ_ASSERT(fuzz_error.message[0] && hn_text_is_plain(fuzz_error.message));
    }
    fuzz_error.status = HUNCH_OK;
    return status == HUNCH_OK;
}

const char *fuzz_write(const char *name, const void *data, size_t size) {
    remove(name); // Some file systems flush a file that is truncated and written again.
    FILE *file = fopen(name, "wbe");
    FUZZ_ASSERT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return name;
}

bool fuzz_has_path(const uint8_t *data, size_t size) {
    return memchr(data, '/', size) || memchr(data, '\\', size);
}

const hunch_model *fuzz_model(hunch_task task) {
    static hunch_model *models[HN_TASK_COUNT];
    if (!models[task]) {
        char path[32];
        snprintf(path, sizeof path, "%s/model.hunch", hn_task_names[task]);
        FUZZ_ASSERT(hunch_model_open(path, &models[task], NULL) == HUNCH_OK);
    }
    return models[task];
}

static void inspect(hunch_session *session) {
    const hunch_model *model = session->model;
    hunch_prediction top[4];
    hunch_reason reasons[4];
    hunch_flip flip;
    FUZZ_ASSERT(!model->label_count ||
                hunch_session_prediction(session).label < model->label_count);
    for (size_t i = hunch_session_top(session, top, HN_COUNT(top)); i-- > 0;) {
        FUZZ_ASSERT(!model->label_count || top[i].label < model->label_count);
    }
    for (size_t i = hunch_session_explain(session, reasons, HN_COUNT(reasons)); i-- > 0;) {
        FUZZ_ASSERT(reasons[i].concept_index < model->concept_count);
    }
    FUZZ_ASSERT(!hunch_session_find_flip(session, &flip) || flip.question < model->question_count);
    FUZZ_ASSERT(hunch_session_shortlist_length(session) <= model->label_count);
    FUZZ_ASSERT(hunch_session_budget_left(session) >= 0);
    hunch_session_familiarity(session);
    hunch_session_decision(session);
    hunch_session_concept(session, model->concept_count - 1);
}

void fuzz_play(hunch_session *session) {
    inspect(session);
    for (hunch_choice next; hunch_session_next(session, &next);) {
        const size_t turn = hunch_session_step_count(session);
        const size_t options = hunch_model_question(session->model, next.question)->option_count;
        const hunch_answer answer = {.options = UINT64_C(1) << turn % options,
                                     .certainty = (hunch_certainty)(turn % HN_CERTAINTY_COUNT)};
        hunch_session_separates(session, next.question, (size_t[2]){0});
        if (!fuzz_ok(hunch_session_answer(session, next.question, answer, &fuzz_error))) {
            break;
        }
    }
    inspect(session);
    while (hunch_session_undo(session)) {
    }
    FUZZ_ASSERT(hunch_session_spent(session) == 0);
}

void fuzz_play_policy(const hunch_model *model, const hunch_policy *policy) {
    static float values[HN_MAX_CONCEPTS];
    for (size_t c = 0; c < model->concept_count; c++) {
        values[c] = (float)(c * 5 % 7) - 3;
    }
    const hunch_outputs outputs = {values, model->concept_count};
    hunch_session *session = NULL;
    if (fuzz_ok(hunch_session_create(model, policy, &session, &fuzz_error)) &&
        fuzz_ok(hunch_session_start(session, outputs, &fuzz_error))) {
        fuzz_play(session);
    }
    hunch_session_free(session);
}

static void run_backbone(const hunch_model *model) {
    double work = 0;
    for (size_t i = 0; i < model->graph->count; i++) {
        const hn_node *node = model->graph->nodes[i];
        work += hn_node_macs(node) + (double)hn_shape_count(node->shape);
    }
    static const unsigned char frame[5 * 7 * 3] = "any pixels will do";
    const hunch_image image = {.pixels = &(hunch_pixels){.data = frame, .width = 5, .height = 7}};
    const hunch_engine_options options = {.threads = 1};
    hunch_engine *engine = NULL;
    if (work <= MOST_WORK && fuzz_ok(hunch_engine_create(model, &options, &engine, &fuzz_error))) {
        fuzz_ok(hunch_engine_run(engine, &image, &(hunch_outputs){0}, &fuzz_error));
    }
    hunch_engine_free(engine);
}

void fuzz_use_model(const hunch_model *model) {
    if (model->graph) {
        run_backbone(model);
    }
    hunch_policy *policy = NULL;
    if (fuzz_ok(hn_policy_create(model, &policy, &fuzz_error))) {
        fuzz_play_policy(model, policy);
        if (fuzz_ok(hn_policy_set_rule(policy, &hn_rule_infogain, &fuzz_error))) {
            fuzz_play_policy(model, policy);
        }
    }
    hunch_policy_free(policy);
}
