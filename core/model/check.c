// The rules that a model's names, head and preprocessing obey, wherever they came from.
#include <math.h>
#include <string.h>

#include "core/graph/graph.h"
#include "core/model/model.h"
#include "core/text/text.h"

hunch_status hn_name_check(const char *text, const char *what, hunch_error *error) {
    if (!text || !*text) {
        return hn_invalid(error, "%s is empty", what);
    }
    if (strlen(text) > HN_LONGEST_NAME) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%s \"%.20s...\" is longer than %d bytes", what,
                       text, HN_LONGEST_NAME);
    }
    if (!hn_text_is_plain(text)) {
        return hn_invalid(error, "%s \"%s\" holds a line break or other control character", what,
                          text);
    }
    return HUNCH_OK;
}

// Ids are joined with these marks in concept names and in `--set question=option,option`.
static hunch_status check_id(const char *id, const char *what, const char *mark,
                             hunch_error *error) {
    HN_TRY(hn_name_check(id, what, error));
    if (strstr(id, "::") || strstr(id, mark)) {
        return hn_invalid(error, "%s \"%s\" may not contain \"::\" or \"%s\"", what, id, mark);
    }
    return HUNCH_OK;
}

static hunch_status check_count(size_t count, size_t least, size_t most, const char *what,
                                hunch_error *error) {
    if (count < least) {
        return hn_invalid(error, "too few %s: %zu, where at least %zu must be given", what, count,
                          least);
    }
    if (count > most) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%zu %s, past the limit of %zu", count, what,
                       most);
    }
    return HUNCH_OK;
}

static hunch_status check_grade(const hunch_question *question, hunch_error *error) {
    if (!isfinite(question->mean) || !isfinite(question->std) || question->std <= 0) {
        return hn_invalid(error, "a grade needs a finite mean and a std above 0");
    }
    for (size_t i = 0; i < question->option_count; i++) {
        const double level = question->options[i].level;
        if (!isfinite((float)((level - question->mean) / question->std)) ||
            (i > 0 && level <= question->options[i - 1].level)) {
            return hn_invalid(error, "a grade's levels must be finite and increase");
        }
    }
    return HUNCH_OK;
}

static hunch_status check_options(const hunch_question *question, hunch_error *error) {
    const size_t count = question->option_count;
    HN_TRY(check_count(count, question->kind == HUNCH_KIND_ANY ? 1 : 2, HUNCH_MAX_OPTIONS,
                       "options", error));
    for (size_t i = 0; i < count; i++) {
        HN_TRY(check_id(question->options[i].id, "option id", ",", error));
        HN_TRY(hn_name_check(question->options[i].text, "option text", error));
    }
    HN_TRY(hn_names_check_unique(HN_FIELD_NAMES(question->options, count, id), "option", error));
    return question->kind == HUNCH_KIND_GRADE ? check_grade(question, error) : HUNCH_OK;
}

static bool has_one_concept(const hunch_question *question) {
    return question->kind == HUNCH_KIND_YES_NO || question->kind == HUNCH_KIND_GRADE;
}

hunch_status hn_question_finish(hunch_question *question, hunch_error *error) {
    static const hunch_option no_yes[] = {{.id = "no", .text = "no"}, {.id = "yes", .text = "yes"}};
    HN_TRY(check_id(question->id, "question id", "=", error));
    if (question->kind == HUNCH_KIND_YES_NO) {
        question->options = no_yes;
        question->option_count = HN_COUNT(no_yes);
    }
    question->concept_count = has_one_concept(question) ? 1 : question->option_count;
    HN_TRY(hn_within(question->id, hn_name_check(question->text, "question text", error), error));
    return hn_within(question->id, check_options(question, error), error);
}

static hunch_status name_concepts(hunch_model *model, hunch_error *error) {
    model->concept_count = 0;
    for (size_t q = 0; q < model->question_count; q++) {
        model->questions[q].first_concept = model->concept_count;
        model->concept_count += model->questions[q].concept_count;
    }
    HN_TRY(check_count(model->concept_count, 1, HN_MAX_CONCEPTS, "concepts", error));
    HN_TRY(HN_ALLOC(&model->arena, model->concepts, model->concept_count, error));
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        for (size_t i = 0; i < question->concept_count; i++) {
            const char *name = has_one_concept(question)
                                   ? question->id
                                   : hn_arena_printf(&model->arena, "%s::%s", question->id,
                                                     question->options[i].id);
            if (!name) {
                return hn_out_of_memory(error);
            }
            model->concepts[question->first_concept + i] = name;
        }
    }
    return HUNCH_OK;
}

hunch_status hn_model_finish_names(hunch_model *model, hunch_error *error) {
    HN_TRY(hn_name_check(model->name, "the model's name", error));
    if (model->notice) {
        HN_TRY(hn_name_check(model->notice, "the notice", error));
    }
    if (model->label_count > 0) {
        HN_TRY(check_count(model->label_count, 2, HN_MAX_LABELS, "labels", error));
    }
    for (size_t i = 0; i < model->label_count; i++) {
        HN_TRY(hn_name_check(model->labels[i], "label", error));
    }
    HN_TRY(hn_names_check_unique(HN_NAMES(model->labels, model->label_count), "label", error));
    HN_TRY(check_count(model->question_count, 1, HN_MAX_QUESTIONS, "questions", error));
    HN_TRY(hn_names_check_unique(HN_FIELD_NAMES(model->questions, model->question_count, id),
                                 "question", error));
    for (size_t q = 0; q < model->question_count; q++) {
        if (model->head.input == HN_HEAD_VALUES && model->questions[q].kind != HUNCH_KIND_GRADE) {
            return hn_invalid(error, "a head on values takes only grades, and \"%s\" is not one",
                              model->questions[q].id);
        }
        if (hn_concept_inputs(&model->head) > 1 && model->questions[q].kind == HUNCH_KIND_GRADE) {
            return hn_invalid(error, "a head on logits and answers takes no grade, such as \"%s\"",
                              model->questions[q].id);
        }
    }
    return name_concepts(model, error);
}

static bool all_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

static hunch_status check_layers(const hunch_model *model, hunch_error *error) {
    const hn_head *head = &model->head;
    HN_TRY(check_count(head->layer_count, 1, HN_MAX_HEAD_LAYERS, "head layers", error));
    if (head->layers[0].inputs != model->concept_count * hn_concept_inputs(head)) {
        return hn_invalid(error, "the head takes %zu inputs, but the questions have %zu concepts",
                          head->layers[0].inputs, model->concept_count);
    }
    for (size_t i = 0; i < head->layer_count; i++) {
        const hn_layer *layer = &head->layers[i];
        if (layer->outputs == 0 || (i > 0 && layer->inputs != head->layers[i - 1].outputs)) {
            return hn_invalid(error, "head layer %zu does not fit the one before it", i + 1);
        }
        if (!all_finite(layer->weights, layer->inputs * layer->outputs) ||
            !all_finite(layer->bias, layer->outputs)) {
            return hn_invalid(error, "head layer %zu has weights that are not finite", i + 1);
        }
    }
    return HUNCH_OK;
}

// Whether an optional array is absent, or has `count` values from `low` to `high`.
static bool fits(hn_floats array, size_t count, float low, float high) {
    bool within = array.count == 0 || array.count == count;
    for (size_t i = 0; i < array.count; i++) {
        within &= array.values[i] >= low && array.values[i] <= high;
    }
    return within;
}

static hunch_status check_fit(const hunch_model *model, hunch_error *error) {
    const float large = 1e30F;
    const hn_fit *fit = &model->fit;
    const size_t knots = fit->isotonic_in.count;
    const size_t concepts = model->concept_count;
    bool sound = fit->isotonic_out.count == knots && fits(fit->isotonic_in, knots, 0, 1) &&
                 fits(fit->isotonic_out, knots, 0, 1) && fits(fit->temperature, 1, 1e-6F, large) &&
                 fits(fit->grade_spread, concepts, 0, large) &&
                 fit->false_input.count == fit->true_input.count &&
                 fits(fit->false_input, concepts, -large, large) &&
                 fits(fit->true_input, concepts, -large, large) &&
                 fits(fit->usual_outputs, concepts, -large, large) &&
                 fits(fit->concept_rates, model->label_count * concepts, -large, large) &&
                 fits(fit->misfits, fit->concept_rates.count ? fit->misfits.count : 0, 0, large);
    const size_t counts = fit->case_counts.count;
    sound = sound && fits(fit->case_counts, model->label_count, 0, large) &&
            fit->centres.count == counts * concepts &&
            fit->scatter.count == (counts ? concepts * concepts : 0);
    for (size_t c = 0; sound && counts && c < concepts; c++) {
        sound = fit->scatter.values[c * concepts + c] > 1 / large;
    }
    for (size_t i = 1; sound && i < knots; i++) {
        sound = fit->isotonic_in.values[i] > fit->isotonic_in.values[i - 1];
    }
    return sound ? HUNCH_OK : hn_invalid(error, "the fitted statistics do not suit the model");
}

hunch_status hn_model_finish_head(hunch_model *model, hunch_error *error) {
    HN_TRY(check_layers(model, error));
    const size_t outputs = model->head.layers[model->head.layer_count - 1].outputs;
    if (model->head.multilabel && outputs == model->label_count) {
        HN_TRY(check_count(outputs, 2, HN_MAX_MULTILABELS, "independent labels", error));
        model->task = HUNCH_TASK_MULTILABEL;
    } else if (model->head.multilabel) {
        return hn_invalid(error, "a multilabel head gives %zu outputs, but there are %zu labels",
                          outputs, model->label_count);
    } else if (outputs == model->label_count) {
        model->task = HUNCH_TASK_CLASSES;
    } else if (outputs == 1 && model->label_count == 2) {
        model->task = HUNCH_TASK_BINARY;
    } else if (outputs == 1 && model->label_count == 0) {
        model->task = HUNCH_TASK_REGRESSION;
    } else {
        return hn_invalid(error, "the head gives %zu outputs, but there are %zu labels", outputs,
                          model->label_count);
    }
    if (model->head.multilabel && (model->catalogue.names.size || model->fit.concept_rates.count)) {
        return hn_unsupported(error, "a multilabel head takes no catalogue or concept rates");
    }
    return check_fit(model, error);
}

static hunch_status size_maps(hunch_model *model, hunch_error *error) {
    const hn_node *maps = hn_graph_named_output(model->graph, hn_extra_names[HN_EXTRA_MAPS]);
    if (!maps) {
        return HUNCH_OK;
    }
    const hn_shape shape = maps->shape;
    if (shape.rank < 3 || shape.dims[shape.rank - 3] != model->question_count) {
        return hn_invalid(error,
                          "the backbone gives %s for \"maps\"; expected %zu x rows x columns",
                          hn_shape_format(shape).text, model->question_count);
    }
    model->map_rows = shape.dims[shape.rank - 2];
    model->map_columns = shape.dims[shape.rank - 1];
    return HUNCH_OK;
}

static hunch_status check_extras(hunch_model *model, hunch_error *error) {
    HN_TRY(size_maps(model, error));
    const size_t sizes[HN_EXTRA_COUNT] = {model->question_count, 2 * model->question_count, 1,
                                          model->question_count * model->map_rows *
                                              model->map_columns};
    const hn_node *extras[HN_EXTRA_COUNT];
    for (hn_extra e = 0; e < HN_EXTRA_COUNT; e++) {
        extras[e] = hn_graph_named_output(model->graph, hn_extra_names[e]);
        if (extras[e] && hn_shape_count(extras[e]->shape) != sizes[e]) {
            return hn_invalid(error, "the backbone gives %zu values for \"%s\"; expected %zu",
                              hn_shape_count(extras[e]->shape), hn_extra_names[e], sizes[e]);
        }
    }
    return !extras[HN_EXTRA_VISIBLE] == !extras[HN_EXTRA_WHERE]
               ? HUNCH_OK
               : hn_invalid(error,
                            "the backbone must give both \"visible\" and \"where\", or neither");
}

static hunch_status check_finder(const hn_finder *finder, hunch_error *error) {
    const hn_shape shape = finder->graph->output->shape;
    if (hn_shape_channels(shape) != HN_BOX_VALUES || hn_shape_rows(shape) > HN_MAX_BOXES) {
        return hn_invalid(error, "the finder gives %s; expected up to %d rows of a logit and a box",
                          hn_shape_format(shape).text, HN_MAX_BOXES);
    }
    if (!(finder->threshold > 0 && finder->threshold < 1)) {
        return hn_invalid(error, "the finder's threshold must be above 0 and below 1");
    }
    return hn_name_check(finder->finds, "what the finder finds", error);
}

static bool suits(hn_known_answer known, const hn_graph *graph) {
    const size_t outputs = graph ? hn_shape_count(graph->output->shape) : 0;
    return known.tolerance.count <= 1 && known.outputs.count == known.tolerance.count * outputs;
}

hunch_status hn_model_finish_networks(hunch_model *model, hunch_error *error) {
    hn_finder *finder = &model->finder;
    if (!suits(model->known, model->graph) || !suits(finder->known, finder->graph)) {
        return hn_invalid(error, "its known answer does not fit its concepts");
    }
    HN_TRY(model->graph ? check_extras(model, error) : HUNCH_OK);
    if (!finder->graph) {
        return HUNCH_OK;
    }
    hn_preprocessing *own = &finder->preprocessing;
    model->preprocessing.framed = true;
    memcpy(own->expected, model->preprocessing.expected, sizeof own->expected);
    own->min_age = model->preprocessing.min_age;
    own->max_age = model->preprocessing.max_age;
    own->unwindowed = model->preprocessing.unwindowed;
    return check_finder(finder, error);
}

// A comma or a slash means that a list was typed as one value, which no file would match.
hunch_status hn_codes_check(hn_codes codes, hn_tag tag, hunch_error *error) {
    for (size_t i = 0; i < codes.count; i++) {
        HN_TRY(hn_name_check(codes.codes[i], hn_tag_names[tag], error));
        if (strpbrk(codes.codes[i], tag == HN_TAG_MODALITY ? ",;/\\| " : ",;/\\|")) {
            return hn_invalid(error, "%s \"%s\" is not one DICOM code; list several as [A, B]",
                              hn_tag_names[tag], codes.codes[i]);
        }
    }
    return HUNCH_OK;
}

hunch_status hn_preprocessing_check(const hn_preprocessing *preprocessing, hunch_error *error) {
    const hn_preprocessing *p = preprocessing;
    const size_t sides[] = {p->shorter_side, p->resize_height, p->resize_width, p->height,
                            p->width};
    for (size_t i = 0; i < HN_COUNT(sides); i++) {
        HN_TRY(check_count(sides[i], 0, HN_MAX_INPUT_SIDE, "pixels on a side", error));
    }
    if (!p->height || !p->width || !p->resize_height != !p->resize_width ||
        (p->shorter_side && p->resize_height)) {
        return hn_invalid(error, "the image needs one resize at most, and a size above 0");
    }
    if (p->channels != 1 && p->channels != 3) {
        return hn_unsupported(error, "the image has %zu channels; expected 1 or 3", p->channels);
    }
    for (size_t c = 0; c < p->channels; c++) {
        if (!isfinite(p->mean[c]) || !isfinite(p->std[c]) || p->std[c] < 1e-6F) {
            return hn_invalid(error, "the image needs a finite mean and a std above 0");
        }
    }
    return HUNCH_OK;
}
