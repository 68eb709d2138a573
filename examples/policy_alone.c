// A session on concept outputs that something else computed. It needs only libhunch-policy.
//
//     policy_alone MODEL OUTPUT...
#include <stdio.h>
#include <stdlib.h>

#include <hunch.h>

enum {
    MOST_OUTPUTS = 1024
};

int main(int argc, char **argv) {
    if (argc < 3 || argc - 2 > MOST_OUTPUTS) {
        fputs("usage: policy_alone MODEL OUTPUT...\n", stderr);
        return 2;
    }
    float values[MOST_OUTPUTS];
    hunch_outputs outputs = {.values = values};
    for (int i = 2; i < argc; i++) {
        values[outputs.count++] = strtof(argv[i], NULL);
    }
    hunch_model *model = NULL;
    hunch_policy *policy = NULL;
    hunch_session *session = NULL;
    hunch_error error;
    const bool failed = hunch_model_open(argv[1], &model, &error) ||
                        hunch_policy_load(model, NULL, &policy, &error) ||
                        hunch_session_create(model, policy, &session, &error) ||
                        hunch_session_start(session, outputs, &error);
    hunch_choice next;
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else if (hunch_session_next(session, &next)) {
        printf("Ask: %s\n", hunch_model_question(model, next.question)->text);
    }
    hunch_session_free(session);
    hunch_policy_free(policy);
    hunch_model_free(model);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
