#include "quant/networks.h"

#include "quant/onnx/onnx.h"
#include "quant/passes/passes.h"

enum {
    MOST_DEPTH = 1024, // Of the nodes that gather a backbone's outputs.
};

typedef struct loader {
    const hn_manifest *manifest;
    const char *path;
    hunch_model *model;
    hunch_error *error;
} loader;

// A network that takes an image.
typedef struct target {
    const char *what;
    hn_onnx_part part; // Without its input.
    hn_graph *graph;
    hn_preprocessing *preprocessing;
} target;

static size_t first_given(size_t a, size_t b, size_t c, size_t d) {
    return a ? a : b ? b : c ? c : d;
}

// Settles the size of the input between what the manifest says and what the file declares.
static hunch_status settle_input(const loader *l, target *t, hn_shape declared, size_t channels) {
    hn_preprocessing *p = t->preprocessing;
    hn_onnx_part *part = &t->part;
    const size_t *sides = declared.dims + (part->channels_first ? 2 : 1);
    if (p->channels && p->channels != channels) {
        return hn_invalid(l->error,
                          "image: mean and std are for %zu channels, but the %s takes %zu",
                          p->channels, t->what, channels);
    }
    const bool stated = p->height || p->resize_height || p->shorter_side;
    p->channels = channels;
    p->height = first_given(p->height, p->resize_height, sides[0], p->shorter_side);
    p->width = first_given(p->width, p->resize_width, sides[1], p->shorter_side);
    if (!p->height || !p->width) {
        return hn_invalid(
            l->error, "image: the %s takes any size, so a crop or a resize must be given", t->what);
    }
    if ((sides[0] && sides[0] != p->height) || (sides[1] && sides[1] != p->width)) {
        return hn_invalid(l->error,
                          "image: this gives %zu x %zu pixels, but the %s takes %zu x %zu",
                          p->height, p->width, t->what, sides[0], sides[1]);
    }
    if (!stated) {
        p->resize_height = p->height;
        p->resize_width = p->width;
    }
    part->shape = HN_SHAPE(1, p->height, p->width, p->channels);
    return hn_preprocessing_check(p, l->error);
}

// Where the file leaves its channels open, each way that an image could lie is tried. The first's
// failure is the one to report.
static hunch_status import_network(const loader *l, const hn_onnx *onnx, target t) {
    hn_preprocessing *p = t.preprocessing;
    const hn_preprocessing stated = *p;
    hn_shape declared = {0};
    HN_TRY(hn_onnx_input_shape(onnx, 4, &declared, l->error));
    const size_t *dims = declared.dims;
    const size_t fixed = dims[1] == 1 || dims[1] == 3 ? 1 : dims[3] == 1 || dims[3] == 3 ? 3 : 0;
    hunch_status failure = HUNCH_OK;
    for (size_t way = 0; declared.rank == 4 && way < 4; way++) {
        const size_t axis = way < 2 ? 1 : 3;
        const size_t channels = way % 2 ? 1 : 3;
        if (fixed ? axis != fixed || dims[axis] != channels
                  : dims[axis] || (stated.channels && stated.channels != channels)) {
            continue;
        }
        const loader attempt = {l->manifest, l->path, l->model, failure ? NULL : l->error};
        t.part.channels_first = axis == 1;
        *p = stated;
        hunch_status status =
            hn_within(l->path, settle_input(&attempt, &t, declared, channels), attempt.error);
        status = status ? status : hn_onnx_import(onnx, t.part, t.graph, attempt.error);
        if (status == HUNCH_OK) {
            return HUNCH_OK;
        }
        failure = failure ? failure : status;
    }
    return failure ? failure
                   : hn_unsupported(l->error,
                                    "%s: the %s takes %s; expected an image of 1 or 3 channels",
                                    l->path, t.what, hn_shape_format(declared).text);
}

// What gives the backbone's outputs, behind the nodes that only gather them.
typedef struct ending {
    hn_builder b;
    const hn_node *sigmoid, *softmax; // One of each, if there is any.
    bool others;                      // Whether any output is not a sigmoid's.
} ending;

// The same outputs from before their sigmoids. It means nothing if there are others.
static hn_node *before_sigmoids(ending *e, hn_node *node, size_t depth) {
    if (node->op == HN_OP_SIGMOID) {
        e->sigmoid = node;
        return node->inputs[0];
    }
    const bool gathers = node->op == HN_OP_RESHAPE || node->op == HN_OP_TRANSPOSE ||
                         node->op == HN_OP_SLICE || node->op == HN_OP_CONCAT;
    // A quantiser leaves a clamp, and so does code that keeps a logarithm finite.
    const bool idle =
        node->op == HN_OP_CLAMP &&
        (node->format.scale != 0 || (node->clamp.low <= 1e-4F && node->clamp.high >= 0.9999F));
    if (depth == MOST_DEPTH || !(gathers || idle)) {
        e->softmax = node->op == HN_OP_SOFTMAX ? node : e->softmax;
        e->others = true;
        return node;
    }
    hn_node draft = *node;
    draft.inputs = hn_builder_alloc(&e->b, node->input_count, sizeof(hn_node *));
    for (size_t i = 0; draft.inputs && i < node->input_count; i++) {
        draft.inputs[i] = before_sigmoids(e, node->inputs[i], depth + 1);
    }
    return gathers || !draft.inputs ? hn_emit(&e->b, draft) : draft.inputs[0];
}

// Finds a node that gives probabilities if the outputs are only arithmetic on such, as a mean is.
// A layer with weights, or any other tensor that joins in, may make logits again.
static hunch_status find_blended(const loader *l, const hn_graph *graph, const hn_node **found) {
    const hn_node **sources = NULL;
    HN_TRY(HN_ALLOC(&l->model->arena, sources, graph->count, l->error));
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        bool blends = node->op != HN_OP_MATMUL && node->op != HN_OP_LAYER_NORM &&
                      (node->op != HN_OP_CONV || hn_conv_of(node).taps == 1);
        for (size_t j = 0; blends && j < node->input_count; j++) {
            if (!hn_is_constant(node->inputs[j])) {
                sources[i] = sources[node->inputs[j]->index];
                blends = sources[i] != NULL;
            }
        }
        const bool squashes = node->op == HN_OP_SIGMOID || node->op == HN_OP_SOFTMAX ||
                              (node->clamp.low == 0 && node->clamp.high == 1);
        sources[i] = squashes ? node : blends ? sources[i] : NULL;
    }
    *found = sources[graph->output->index];
    return HUNCH_OK;
}

// A backbone gives logits. If it ends in a sigmoid, that is cut off, and `squashed` says so.
static hunch_status cut_final_sigmoid(const loader *l, hn_graph *graph, bool *squashed) {
    ending e = {.b = {.arena = &l->model->arena, .error = l->error}};
    hn_node *logits = before_sigmoids(&e, graph->output, 0);
    HN_TRY(e.b.status);
    *squashed = e.sigmoid && l->model->head.input != HN_HEAD_VALUES;
    const hn_node *culprit = e.softmax ? e.softmax : *squashed && e.others ? e.sigmoid : NULL;
    if (!culprit && e.others && l->model->head.input != HN_HEAD_VALUES) {
        HN_TRY(find_blended(l, graph, &culprit));
    }
    if (culprit) {
        return hn_invalid(l->error,
                          "the backbone must give logits, but node \"%s\" makes them probabilities",
                          culprit->name);
    }
    graph->output = *squashed ? logits : graph->output;
    return hn_graph_order(&l->model->arena, graph, l->error);
}

// After folding, so that it also finds what arises there, as from a negative variance.
static hunch_status check_weights(const hn_graph *graph, hunch_error *error) {
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        for (size_t j = 0; j < node->input_count; j++) {
            if (hn_is_constant(node->inputs[j]) && !hn_constant_is_finite(node->inputs[j])) {
                return hn_invalid(error, "node \"%s\" has weights that are not finite", node->name);
            }
        }
    }
    return HUNCH_OK;
}

static hunch_status optimise(const loader *l, const char *file, hn_graph *graph,
                             hn_preprocessing *preprocessing) {
    HN_TRY(
        hn_within(file, hn_optimise(&l->model->arena, graph, preprocessing, l->error), l->error));
    return hn_within(file, check_weights(graph, l->error), l->error);
}

static hunch_status load_backbone(const loader *l, const hn_onnx *onnx, hn_shape *concepts,
                                  bool *squashed) {
    hunch_model *model = l->model;
    HN_TRY(HN_ALLOC(&model->arena, model->graph, 1, l->error));
    target t = {
        "backbone", {.to = l->manifest->concept_tensor}, model->graph, &model->preprocessing};
    for (hn_extra e = 0; e < HN_EXTRA_COUNT; e++) {
        if (l->manifest->extras[e]) {
            t.part.extras[t.part.extra_count++] =
                (hn_onnx_extra){hn_extra_names[e], l->manifest->extras[e]};
        }
    }
    HN_TRY(import_network(l, onnx, t));
    *concepts = model->graph->output->shape;
    if (hn_shape_count(*concepts) != model->concept_count) {
        return hn_invalid(l->error, "%s: the questions have %zu concepts, but %s gives %zu outputs",
                          l->path, model->concept_count, l->manifest->backbone,
                          hn_shape_count(*concepts));
    }
    const char *file = l->manifest->backbone;
    HN_TRY(hn_within(file, cut_final_sigmoid(l, model->graph, squashed), l->error));
    return optimise(l, file, model->graph, &model->preprocessing);
}

static hunch_status load_finder(const loader *l) {
    hn_finder *finder = &l->model->finder;
    hn_onnx *onnx = NULL;
    HN_TRY(hn_onnx_read(&l->model->arena, l->manifest->finder, &onnx, l->error));
    HN_TRY(HN_ALLOC(&l->model->arena, finder->graph, 1, l->error));
    HN_TRY(import_network(l, onnx, (target){"finder", {0}, finder->graph, &finder->preprocessing}));
    return optimise(l, l->manifest->finder, finder->graph, &finder->preprocessing);
}

// In a file that holds the whole model, the graph itself shows what the head takes.
static hunch_status check_head_input(const loader *l, bool squashed, bool squashes) {
    hn_head *head = &l->model->head;
    const bool probabilities = squashed || squashes;
    if (squashed && squashes) {
        return hn_invalid(l->error,
                          "the backbone ends in a sigmoid, and the head begins with another");
    }
    if (probabilities && head->input != HN_HEAD_PROBABILITIES) {
        return hn_invalid(l->error,
                          "head_input: a sigmoid comes before the head's first layer, so it "
                          "must be probabilities, not %s",
                          hn_head_input_names[head->input]);
    }
    if (!probabilities && !l->manifest->head && head->input == HN_HEAD_PROBABILITIES) {
        return hn_invalid(l->error,
                          "head_input: no sigmoid comes before the head's first layer, so it "
                          "cannot be probabilities");
    }
    for (size_t q = 0; probabilities && q < l->model->question_count; q++) {
        const hunch_question *question = &l->model->questions[q];
        if (question->kind == HUNCH_KIND_ONE || question->kind == HUNCH_KIND_GRADE) {
            return hn_invalid(l->error,
                              "the graph puts a sigmoid on every concept, which does not suit "
                              "question \"%s\" of kind %s",
                              question->id, hn_kind_names[question->kind]);
        }
    }
    return HUNCH_OK;
}

static hunch_status open_head(const loader *l, hn_onnx **onnx, hn_shape *input) {
    const size_t concepts = l->model->concept_count;
    const size_t inputs = concepts * hn_concept_inputs(&l->model->head);
    HN_TRY(hn_onnx_read(&l->model->arena, l->manifest->head, onnx, l->error));
    HN_TRY(hn_onnx_input_shape(*onnx, 2, input, l->error));
    if (input->rank > 0 && hn_shape_channels(*input) == 0) {
        input->dims[input->rank - 1] = inputs;
    }
    for (size_t axis = 0; axis < input->rank; axis++) {
        input->dims[axis] += input->dims[axis] == 0;
    }
    if (hn_shape_count(*input) != inputs) {
        return hn_invalid(l->error, "%s: the questions have %zu concepts, but %s takes %zu inputs",
                          l->path, concepts, l->manifest->head, hn_shape_count(*input));
    }
    return HUNCH_OK;
}

hunch_status hn_networks_load(const hn_manifest *manifest, const char *path, bool *squashed,
                              hunch_error *error) {
    hunch_model *model = manifest->model;
    const loader l = {manifest, path, model, error};
    hn_onnx *onnx = NULL;
    hn_onnx_part part = {.from = manifest->head ? NULL : manifest->concept_tensor};
    *squashed = false;
    if (manifest->backbone) {
        HN_TRY(hn_onnx_read(&model->arena, manifest->backbone, &onnx, error));
        HN_TRY(load_backbone(&l, onnx, &part.shape, squashed));
    }
    HN_TRY(manifest->finder ? load_finder(&l) : HUNCH_OK);
    HN_TRY(hn_within(path, hn_model_finish_networks(model, error), error));
    if (manifest->head) {
        HN_TRY(open_head(&l, &onnx, &part.shape));
    }
    const char *file = manifest->head ? manifest->head : manifest->backbone;
    hn_graph graph = {0};
    bool squashes = false;
    HN_TRY(hn_onnx_import(onnx, part, &graph, error));
    HN_TRY(optimise(&l, file, &graph, NULL));
    HN_TRY(hn_within(file, hn_head_from_graph(model, &graph, &squashes, error), error));
    HN_TRY(hn_within(path, check_head_input(&l, *squashed, squashes), error));
    return hn_within(path, hn_model_finish_head(model, error), error);
}
