#include "quant/onnx/problems.h"

#include <stdio.h>
#include <string.h>

typedef struct hn_problem problem;

void hn_problems_note(hn_problems *problems, const Onnx__NodeProto *node, const char *remark,
                      const char *cause) {
    problem noted = {.node = hn_onnx_node_name(node), .count = 1};
    const bool foreign = node->domain && *node->domain;
    snprintf(noted.kind, sizeof noted.kind, "%s%s%s%s", foreign ? node->domain : "",
             foreign ? "." : "", node->op_type ? node->op_type : "?", remark);
    snprintf(noted.cause, sizeof noted.cause, "%s", cause);
    for (problem *p = problems->list; p < problems->list + problems->count; p++) {
        if (strcmp(p->kind, noted.kind) == 0 && strcmp(p->cause, noted.cause) == 0) {
            p->count++;
            return;
        }
    }
    if (problems->count < HN_COUNT(problems->list)) {
        problems->list[problems->count++] = noted;
    }
}

// `width` is the most of a node's name to give.
static int describe(const problem *p, int width, char *text, size_t room) {
    char others[48] = "";
    if (p->count > 1) {
        snprintf(others, sizeof others, " and %zu more", p->count - 1);
    }
    if (!width) {
        return snprintf(text, room, "%s%s%s", p->kind, *p->cause ? ": " : "", p->cause);
    }
    return *p->cause
               ? snprintf(text, room, "node \"%.*s\"%s (%s): %s", width, p->node, others, p->kind,
                          p->cause)
               : snprintf(text, room, "%s (node \"%.*s\"%s)", p->kind, width, p->node, others);
}

// The operators come first, and then the uses. False if there is no room for them all.
static bool list_all(const hn_problems *problems, int width, char *text, size_t room) {
    size_t used = 0;
    for (size_t i = 0; i < 2 * problems->count && used < room; i++) {
        const problem *p = &problems->list[i < problems->count ? i : i - problems->count];
        const bool is_use = *p->cause;
        if (is_use == (i >= problems->count)) {
            const char *gap = is_use ? (used ? "; " : "") : used ? ", " : "unsupported operators: ";
            used += (size_t)snprintf(text + used, room - used, "%s", gap);
            used += used < room ? (size_t)describe(p, width, text + used, room - used) : 0;
        }
    }
    return used < room;
}

hunch_status hn_problems_report(const hn_problems *problems, hunch_error *error) {
    char text[sizeof error->message * 3 / 4];
    for (int width = 80; !list_all(problems, width, text, sizeof text) && width > 0;) {
        width -= 20;
    }
    return hn_unsupported(error, "%s", text);
}
