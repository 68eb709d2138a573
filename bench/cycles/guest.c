// Goes through a case as a user's program does, on one thread. After each part it prints a line of
// JSON that names it, and tells counter.c.
//
//     cycles-guest MODEL IMAGE
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/model/model.h"
#include "hunch.h"
#include "runtime/engine.h"

static void mark(void) {
    (void)getppid();
}

static hunch_status end_stage(const char *name) {
    mark();
    printf("{\"stage\": \"%s\"}\n", name);
    mark();
    return HUNCH_OK;
}

static void see(void *engine, const hn_node *node, hn_place place) {
    (void)place;
    mark();
    const char *kernel = hn_engine_methods(engine)[node->index].name;
    printf("{\"stage\": \"backbone\", \"operator\": \"%s\", \"kernel\": \"%s\", \"macs\": %.0f, "
           "\"input\": \"%s\", \"output\": \"%s\"}\n",
           hn_node_kind(node).text, kernel ? kernel : "", hn_node_macs(node),
           node->input_count ? hn_shape_format(node->inputs[0]->shape).text : "",
           hn_shape_format(node->shape).text);
    mark();
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    hunch_model *model = NULL;
    hunch_policy *policy = NULL;
    hunch_engine *engine = NULL;
    hunch_session *session = NULL;
    hunch_outputs outputs;
    hunch_error error;
    const hn_image_job job = {.image = &(hunch_image){.path = argv[2], .force = true}};
    mark();
    const bool failed =
        hunch_model_open(argv[1], &model, &error) ||
        hunch_engine_create(model, &(hunch_engine_options){.threads = 1}, &engine, &error) ||
        end_stage("load") || hunch_policy_load(model, NULL, &policy, &error) ||
        hunch_session_create(model, policy, &session, &error) || end_stage("load the policy") ||
        hn_engine_load(engine, job, NULL, &error) || end_stage("image") ||
        hn_engine_observe(engine, (hn_observer){see, engine}, &outputs, &error) ||
        hunch_session_start(session, outputs, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        hunch_session_next(session, &(hunch_choice){0});
        end_stage("policy step");
    }
    hunch_session_free(session);
    hunch_engine_free(engine);
    hunch_policy_free(policy);
    hunch_model_free(model);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
