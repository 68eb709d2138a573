// Identifies a photo, and shows the question that would help most.
//
//     identify birds crow.jpg
#include <stdio.h>
#include <stdlib.h>

#include <hunch.h>

static void report(const hunch_model *model, hunch_session *session) {
    hunch_prediction top[3];
    const size_t count = hunch_session_top(session, top, 3);
    for (size_t i = 0; i < count; i++) {
        printf("%s: %.0f%%\n", hunch_model_label(model, top[i].label), 100 * top[i].probability);
    }
    hunch_choice next;
    if (hunch_session_next(session, &next)) {
        printf("Ask: %s\n", hunch_model_question(model, next.question)->text);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: identify MODEL PHOTO\n", stderr);
        return 2;
    }
    hunch_model *model = NULL;
    hunch_policy *policy = NULL;
    hunch_engine *engine = NULL;
    hunch_session *session = NULL;
    hunch_outputs outputs;
    hunch_error error;

    // HUNCH_OK is 0, so the first failure ends the chain.
    const bool failed =
        hunch_model_open(argv[1], &model, &error) ||
        hunch_policy_load(model, NULL, &policy, &error) ||
        hunch_engine_create(model, NULL, &engine, &error) ||
        hunch_session_create(model, policy, &session, &error) ||
        hunch_engine_run(engine, &(hunch_image){.path = argv[2]}, &outputs, &error) ||
        hunch_session_start(session, outputs, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        report(model, session);
    }

    hunch_session_free(session);
    hunch_engine_free(engine);
    hunch_policy_free(policy);
    hunch_model_free(model);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
