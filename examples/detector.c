// An x-ray workstation in small: from a detector's raw frame to a result and a first question.
//
//     detector MODEL POLICY [FRAME]
//
// FRAME holds the panel's 16-bit values, row by row. Without it, the panel shows a ramp.
#include <stdio.h>
#include <stdlib.h>

#include <hunch.h>

// The panel has 14 bits, counts more where more gets through, and pads each row.
enum {
    WIDTH = 1000,
    HEIGHT = 1200,
    ROW = 1024
};
static uint16_t panel[HEIGHT][ROW];

static const hunch_pixels frame = {
    .data = panel,
    .format = HUNCH_PIXELS_GREY16,
    .width = WIDTH,
    .height = HEIGHT,
    .stride = sizeof panel[0],
    .detector = {.bits = 14, .inverted = true, .window_center = 8000, .window_width = 12000},
};

static bool expose(const char *path) {
    if (!path) {
        for (size_t y = 0; y < HEIGHT; y++) {
            for (size_t x = 0; x < WIDTH; x++) {
                panel[y][x] = (uint16_t)(4 * x + 10 * y);
            }
        }
        return true;
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    const bool whole = fread(panel, sizeof panel, 1, file) == 1 && fgetc(file) == EOF;
    fclose(file);
    return whole;
}

static void report(const hunch_model *model, hunch_session *session) {
    if (hunch_model_notice(model)) {
        puts(hunch_model_notice(model));
    }
    for (size_t i = 0; i < hunch_model_concept_count(model); i++) {
        printf("%s: %.4f\n", hunch_model_concept(model, i), hunch_session_concept(session, i));
    }
    // Where the policy sets a threshold, its decision counts and the likelier label does not.
    const char *decision = hunch_decision_name(hunch_session_decision(session));
    const hunch_prediction prediction = hunch_session_prediction(session);
    if (hunch_session_is_provisional(session)) {
        puts("Decision: not until the questions are answered");
    } else if (decision) {
        printf("Decision: %s\n", decision);
    } else if (hunch_model_task(model) == HUNCH_TASK_REGRESSION) {
        printf("Value: %.2f\n", prediction.value);
    } else {
        printf("Label: %s\n", hunch_model_label(model, prediction.label));
    }
    hunch_choice next;
    if (hunch_session_next(session, &next)) {
        printf("Ask: %s\n", hunch_model_question(model, next.question)->text);
    }
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) {
        fputs("usage: detector MODEL POLICY [FRAME]\n", stderr);
        return 2;
    }
    if (!expose(argv[3])) {
        fprintf(stderr, "%s: not a readable file of %zu bytes\n", argv[3], sizeof panel);
        return EXIT_FAILURE;
    }
    hunch_model *model = NULL;
    hunch_policy *policy = NULL;
    hunch_engine *engine = NULL;
    hunch_session *session = NULL;
    hunch_outputs outputs;
    hunch_error error;
    // A workstation makes the four objects once, and repeats the last two calls for each exposure.
    const bool failed =
        hunch_model_open(argv[1], &model, &error) ||
        hunch_policy_load(model, argv[2], &policy, &error) ||
        hunch_engine_create(model, NULL, &engine, &error) ||
        hunch_session_create(model, policy, &session, &error) ||
        hunch_engine_run(engine, &(hunch_image){.pixels = &frame}, &outputs, &error) ||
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
