#include "tests/c/support/fixture.h"

#include "core/error.h"

static hunch_status play(hunch_engine *engine, const hunch_model *model, hunch_session *session,
                         size_t option, hunch_error *error) {
    const hunch_image image = {.path = TEST_FIXTURE("photo.png")};
    hunch_outputs outputs;
    HN_TRY(hunch_engine_run(engine, &image, &outputs, error));
    HN_TRY(hunch_session_start(session, outputs, error));
    for (hunch_choice next; hunch_session_next(session, &next);) {
        const size_t options = hunch_model_question(model, next.question)->option_count;
        const hunch_answer answer = {.options = UINT64_C(1) << option % options};
        HN_TRY(hunch_session_answer(session, next.question, answer, error));
    }
    return HUNCH_OK;
}

hunch_status test_play_fixture(const hunch_model *model, hunch_session *session, size_t option,
                               hunch_error *error) {
    hunch_engine *engine = NULL;
    HN_TRY(hunch_engine_create(model, &(hunch_engine_options){.threads = 1}, &engine, error));
    const hunch_status status = play(engine, model, session, option, error);
    hunch_engine_free(engine);
    return status;
}
