#include "policy/maths/concepts.h"

#include <math.h>
#include <string.h>

#include "policy/maths/vector.h"

const char *const hn_certainty_names[] = {"", "guessing", "probably", "definitely"};

static double z_score(const hunch_question *question, size_t option) {
    return (question->options[option].level - question->mean) / question->std;
}

// Leaves values that are all 0 as they are, and says so.
static bool scale_to_sum_of_one(double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    for (size_t i = 0; sum > 0 && i < count; i++) {
        values[i] /= sum;
    }
    return sum > 0;
}

void hn_concept_probabilities(const hunch_question *question, const float *outputs, double *p) {
    const size_t count = question->concept_count;
    if (question->kind == HUNCH_KIND_GRADE) {
        p[0] = outputs[0];
    } else if (question->kind == HUNCH_KIND_ONE) {
        const double top = hn_max(outputs, count);
        for (size_t i = 0; i < count; i++) {
            p[i] = exp(outputs[i] - top);
        }
        scale_to_sum_of_one(p, count);
    } else {
        for (size_t i = 0; i < count; i++) {
            p[i] = 1 / (1 + exp(-(double)outputs[i]));
        }
    }
}

// The fitted isotonic calibration of a probability, or the same probability if there is none.
static double calibrated(const hn_fit *fit, double p) {
    const float *in = fit->isotonic_in.values;
    const float *out = fit->isotonic_out.values;
    if (fit->isotonic_in.count == 0) {
        return p;
    }
    size_t low = 0;
    size_t high = fit->isotonic_in.count - 1;
    if (p <= in[low] || p >= in[high]) {
        return p <= in[low] ? out[low] : out[high];
    }
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(p < in[middle] ? &high : &low) = middle;
    }
    const double along = (p - in[low]) / ((double)in[high] - in[low]);
    return out[low] + along * ((double)out[high] - out[low]);
}

// Without a fit, a grade is taken to err by half the mean gap between its levels.
static double grade_spread(const hunch_model *model, const hunch_question *question) {
    if (model->fit.grade_spread.count) {
        return model->fit.grade_spread.values[question->first_concept];
    }
    const size_t gaps = question->option_count - 1;
    return (z_score(question, gaps) - z_score(question, 0)) / (double)gaps / 2;
}

// The true grade is normal about the predicted one, and a person names the nearest level.
static void grade_chances(const hunch_question *question, double predicted, double spread,
                          double *chances) {
    const size_t last = question->option_count - 1;
    double below = 0;
    for (size_t i = 0; i < last; i++) {
        const double edge = (z_score(question, i) + z_score(question, i + 1)) / 2;
        const double up_to_edge = erfc((predicted - edge) / fmax(spread, 1e-30) * M_SQRT1_2) / 2;
        chances[i] = fmax(up_to_edge - below, 0);
        below = up_to_edge;
    }
    chances[last] = 1 - below;
}

void hn_option_chances(const hunch_model *model, const hunch_question *question,
                       const float *outputs, double *chances) {
    if (question->kind == HUNCH_KIND_GRADE) {
        grade_chances(question, outputs[0], grade_spread(model, question), chances);
        return;
    }
    hn_concept_probabilities(question, outputs, chances);
    for (size_t i = 0; i < question->concept_count; i++) {
        chances[i] = calibrated(&model->fit, chances[i]);
    }
    if (question->kind == HUNCH_KIND_YES_NO) {
        chances[1] = chances[0];
        chances[0] = 1 - chances[1];
    } else if (question->kind == HUNCH_KIND_ONE &&
               !scale_to_sum_of_one(chances, question->option_count)) {
        hn_concept_probabilities(question, outputs, chances); // Calibration ruled out every option.
    }
}

float hn_usual_output(const hunch_model *model, const hunch_question *question, size_t concept) {
    const hn_fit *fit = &model->fit;
    if (fit->usual_outputs.count) {
        return fit->usual_outputs.values[concept];
    }
    if (question->kind == HUNCH_KIND_GRADE || fit->concept_rates.count == 0) {
        return 0;
    }
    double rate = 0;
    for (size_t y = 0; y < model->label_count; y++) {
        rate += fit->concept_rates.values[y * model->concept_count + concept];
    }
    rate = fmin(fmax(rate / (double)model->label_count, 1e-3), 1 - 1e-3);
    return (float)log(question->kind == HUNCH_KIND_ONE ? rate : rate / (1 - rate));
}

void hn_predicted_inputs(const hunch_model *model, const hunch_question *question,
                         const float *outputs, float *inputs) {
    if (model->head.input != HN_HEAD_PROBABILITIES) {
        const size_t each = hn_concept_inputs(&model->head);
        memset(inputs, 0, question->concept_count * each * sizeof *inputs);
        for (size_t i = 0; i < question->concept_count; i++) {
            inputs[i * each] = outputs[i];
        }
        return;
    }
    double p[HUNCH_MAX_OPTIONS] = {0};
    hn_concept_probabilities(question, outputs, p);
    for (size_t i = 0; i < question->concept_count; i++) {
        inputs[i] = fabs(p[i]) < 1e-20 ? 0 : (float)p[i]; // Subnormal products are very slow.
    }
}

// What the head takes for one concept, other than a grade, that is known to be true or false.
static void known_inputs(const hunch_model *model, size_t concept, bool truth, float *inputs) {
    const hn_floats fitted = truth ? model->fit.true_input : model->fit.false_input;
    if (model->head.input == HN_HEAD_LOGITS_AND_ANSWERS) {
        inputs[1] = truth ? 0 : 1;
        inputs[2] = truth ? 1 : 0;
    } else if (model->head.input == HN_HEAD_LOGITS && fitted.count) {
        inputs[0] = fitted.values[concept];
    } else {
        inputs[0] = truth ? 1 : 0;
    }
}

void hn_input_changes(const hunch_model *model, size_t concept, bool truth, float *changes) {
    float before[HN_MAX_CONCEPT_INPUTS] = {0};
    changes[0] = 0;
    known_inputs(model, concept, !truth, before);
    known_inputs(model, concept, truth, changes);
    for (size_t i = 0; i < hn_concept_inputs(&model->head); i++) {
        changes[i] -= before[i];
    }
}

void hn_answered_inputs(const hunch_model *model, const hunch_question *question,
                        const float *outputs, uint64_t options, float *inputs) {
    if (question->kind == HUNCH_KIND_GRADE) {
        inputs[0] = (float)z_score(question, (size_t)__builtin_ctzll(options));
        return;
    }
    for (size_t i = 0; i < question->concept_count; i++) {
        float *own = inputs + i * hn_concept_inputs(&model->head);
        own[0] = outputs[i]; // Only a head with inputs for answers keeps it.
        known_inputs(model, question->first_concept + i, hn_answer_affirms(question, options, i),
                     own);
    }
}

hunch_status hn_check_answerable(const hunch_model *model, const hunch_question *question,
                                 hunch_error *error) {
    if (model->head.input == HN_HEAD_LOGITS && question->kind != HUNCH_KIND_GRADE &&
        model->fit.true_input.count == 0) {
        return hn_unsupported(error,
                              "the model \"%s\" has a head on logits, so it takes answers only "
                              "once it is converted with --fit",
                              model->name);
    }
    return HUNCH_OK;
}

hunch_status hn_check_answer(const hunch_question *question, hunch_answer answer,
                             hunch_error *error) {
    if (answer.cannot_tell) {
        return HUNCH_OK;
    }
    if ((unsigned)answer.certainty >= HN_CERTAINTY_COUNT) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "there is no certainty %d",
                       (int)answer.certainty);
    }
    if (answer.options >> (question->option_count - 1) > 1) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "\"%s\" has only %zu options", question->id,
                       question->option_count);
    }
    if (question->kind != HUNCH_KIND_ANY && __builtin_popcountll(answer.options) != 1) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "\"%s\" takes exactly one option, not %d",
                       question->id, __builtin_popcountll(answer.options));
    }
    return HUNCH_OK;
}

hunch_status hn_check_concept_outputs(const hunch_model *model, hunch_outputs outputs,
                                      hunch_error *error) {
    if (!outputs.values || outputs.count != model->concept_count) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "%zu outputs, but the model has %zu concepts",
                       outputs.values ? outputs.count : 0, model->concept_count);
    }
    for (size_t c = 0; c < outputs.count; c++) {
        if (!isfinite(outputs.values[c])) {
            return hn_invalid(error, "the output for \"%s\" is not finite", model->concepts[c]);
        }
    }
    return HUNCH_OK;
}
