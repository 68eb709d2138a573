// A model's names and graph as JSON: what core/model/read.c and core/model/graph_read.c read.
#include "core/model/format.h"
#include "core/model/write.h"

// These take over their arguments, and give NULL if either is NULL, so one check at the end will
// do.

static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *hn_describe_sizes(const size_t *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = append(array, json_integer((json_int_t)values[i]));
    }
    return array;
}

static json_t *describe_floats(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = append(array, json_real(values[i]));
    }
    return array;
}

static json_t *describe_texts(const char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = append(array, json_string(texts[i]));
    }
    return array;
}

static json_t *describe_question(const hunch_question *question) {
    const bool grade = question->kind == HUNCH_KIND_GRADE;
    json_t *json = json_pack("{s:s, s:s, s:s}", "id", question->id, "text", question->text, "kind",
                             hn_kind_names[question->kind]);
    if (question->kind == HUNCH_KIND_YES_NO) {
        return json;
    }
    json_t *options = json_array();
    for (size_t i = 0; i < question->option_count; i++) {
        const hunch_option *option = &question->options[i];
        json_t *item = json_pack("{s:s, s:s}", "id", option->id, "text", option->text);
        options = append(options, grade ? with(item, "level", json_real(option->level)) : item);
    }
    json = with(json, "options", options);
    return grade ? with(with(json, "mean", json_real(question->mean)), "std",
                        json_real(question->std))
                 : json;
}

static json_t *describe_image(const hn_preprocessing *p) {
    json_t *resize = p->shorter_side
                         ? hn_describe_sizes(&p->shorter_side, 1)
                         : hn_describe_sizes((size_t[]){p->resize_height, p->resize_width},
                                             p->resize_height ? 2 : 0);
    json_t *json = json_pack(
        "{s:o, s:s, s:o, s:o}", "resize", resize, "filter", hn_filter_names[p->filter], "mean",
        describe_floats(p->mean, p->channels), "std", describe_floats(p->std, p->channels));
    for (hn_tag tag = 0; tag < HN_TAG_COUNT; tag++) {
        const hn_codes expected = p->expected[tag];
        if (expected.count) {
            json = with(json, hn_tag_names[tag], describe_texts(expected.codes, expected.count));
        }
    }
    json = p->unwindowed ? with(json, "window", json_false()) : json;
    json = p->min_age > 0 ? with(json, "min_age", json_real(p->min_age)) : json;
    return p->max_age > 0 ? with(json, "max_age", json_real(p->max_age)) : json;
}

static json_t *describe_forerunners(const hunch_model *model) {
    json_t *list = json_array();
    for (size_t i = 0; i < model->forerunner_count; i++) {
        const hn_forerunner *f = &model->forerunners[i];
        list = append(list,
                      json_pack("{s:s, s:o, s:o, s:o, s:I}", "fingerprint", f->fingerprint,
                                "checksums", describe_texts(f->checksums.codes, f->checksums.count),
                                "concepts", describe_texts(f->concepts.codes, f->concepts.count),
                                "labels", describe_texts(f->labels.codes, f->labels.count),
                                "first_labels", (json_int_t)f->first_labels));
    }
    return list;
}

json_t *hn_describe_model(const hunch_model *model) {
    json_t *labels = describe_texts(model->labels, model->label_count);
    json_t *questions = json_array();
    for (size_t i = 0; i < model->question_count; i++) {
        questions = append(questions, describe_question(&model->questions[i]));
    }
    json_t *activations = json_array();
    for (size_t i = 0; i < model->head.layer_count; i++) {
        activations =
            append(activations, json_string(hn_activation_names[model->head.layers[i].activation]));
    }
    json_t *head = json_pack("{s:s, s:o}", "input", hn_head_input_names[model->head.input],
                             "activations", activations);
    head = model->head.multilabel ? with(head, "multilabel", json_true()) : head;
    json_t *json = json_pack("{s:s, s:o, s:o, s:o}", "name", model->name, "labels", labels,
                             "questions", questions, "head", head);
    json = model->notice ? with(json, "notice", json_string(model->notice)) : json;
    json = model->keeps_origin ? with(json, "keep_origin", json_true()) : json;
    if (model->earlier.count) {
        json = with(json, "earlier", describe_texts(model->earlier.codes, model->earlier.count));
    }
    json = model->forerunner_count ? with(json, "succeeds", describe_forerunners(model)) : json;
    if (model->graph) {
        json = with(json, "precision", json_string(hn_precision_names[model->precision]));
        json = with(json, "image", describe_image(&model->preprocessing));
    }
    const hn_finder *finder = &model->finder;
    if (finder->graph) {
        json = with(json, "finder",
                    json_pack("{s:s, s:f, s:o, s:o}", "finds", finder->finds, "threshold",
                              finder->threshold, "image", describe_image(&finder->preprocessing),
                              "graph", hn_describe_graph(finder->graph)));
    }
    return json;
}

static json_t *with_attributes(json_t *json, const hn_node *node) {
    for (size_t i = 0; i < HN_COUNT(hn_attribute_fields); i++) {
        const hn_field *field = &hn_attribute_fields[i];
        const size_t *values = (const size_t *)((const char *)&node->attributes + field->offset);
        size_t count = field->count;
        while (count > 0 && values[count - 1] == field->omitted) {
            count--;
        }
        json = count ? with(json, field->name, hn_describe_sizes(values, count)) : json;
    }
    const float parameter = node->attributes.parameter;
    json = parameter != 0 ? with(json, "parameter", json_real(parameter)) : json;
    json = isfinite(node->clamp.low) ? with(json, "low", json_real(node->clamp.low)) : json;
    return isfinite(node->clamp.high) ? with(json, "high", json_real(node->clamp.high)) : json;
}

static json_t *describe_node(const hn_node *node) {
    json_t *json = json_pack("{s:s}", "op", hn_op_name(node->op));
    if (node->op == HN_OP_CONSTANT) {
        return json;
    }
    json_t *inputs = json_array();
    for (size_t i = 0; i < node->input_count; i++) {
        inputs = append(inputs, json_integer((json_int_t)node->inputs[i]->index));
    }
    json = with(with(json, "name", json_string(node->name)), "inputs", inputs);
    json = with(json, "type", json_string(hn_type_names[node->format.type]));
    if (node->format.type == HN_INT8) {
        json = with(json, "scale", json_real(node->format.scale));
        json = with(json, "zero_point", json_integer(node->format.zero_point));
    }
    if (node->op == HN_OP_INPUT || node->op == HN_OP_RESHAPE) {
        json = with(json, "shape", hn_describe_sizes(node->shape.dims, node->shape.rank));
    }
    return with_attributes(json, node);
}

json_t *hn_describe_graph(const hn_graph *graph) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < graph->count; i++) {
        json_t *json = describe_node(graph->nodes[i]);
        for (size_t j = 0; j < graph->named_count; j++) {
            if (graph->named[j].node == graph->nodes[i]) {
                json = with(json, "output", json_string(graph->named[j].name));
            }
        }
        nodes = append(nodes, json);
    }
    return nodes;
}
