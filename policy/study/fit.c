#include "policy/study/fit.h"

#include <math.h>

#include "policy/study/calibrate.h"
#include "policy/study/fit_familiarity.h"
#include "policy/study/quantile.h"

// A fault that many names may share gets one warning.
typedef struct tally {
    const char *first;
    size_t count;
} tally;

static void note(tally *t, const char *name) {
    t->first = t->count++ ? t->first : name;
}

static void warn(const hn_fitting *f, const hn_table *table, tally t, const char *fault) {
    if (t.count == 0) {
        return;
    }
    hunch_error warning;
    if (t.count == 1) {
        hn_error_set(&warning, HUNCH_OK, "%s: \"%s\": %s", table->path, t.first, fault);
    } else {
        hn_error_set(&warning, HUNCH_OK, "%s: \"%s\" and %zu more: %s", table->path, t.first,
                     t.count - 1, fault);
    }
    hn_progress_warn(f->request->progress, warning.message);
}

static const hn_table *training_table(const hn_fitting *f) {
    return f->request->train ? f->request->train : f->request->held_out;
}

// Grades

// NaN with fewer than two answers.
static double error_spread(const hn_table *table, const hunch_question *question, size_t q) {
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        if (!c->truth.answers[q].cannot_tell) {
            const double level = hn_answer_value(question, c->truth.answers[q], 0);
            const double miss =
                c->outputs[question->first_concept] - (level - question->mean) / question->std;
            const double step = miss - mean;
            mean += step / ++count;
            squares += step * (miss - mean);
        }
    }
    return count < 2 ? NAN : sqrt(squares / count);
}

static hunch_status fit_grade_spread(hn_fitting *f, hunch_error *error) {
    const hunch_model *model = f->request->model;
    float *spread = NULL;
    HN_TRY(HN_ALLOC(f->arena, spread, model->concept_count, error));
    tally unanswered = {0};
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        if (question->kind == HUNCH_KIND_GRADE) {
            const double measured = error_spread(f->request->held_out, question, q);
            spread[question->first_concept] = isnan(measured) ? 1 : (float)measured;
            f->fit.grade_spread = (hn_floats){spread, model->concept_count};
            if (isnan(measured)) {
                note(&unanswered, question->id);
            }
        }
    }
    warn(f, f->request->held_out, unanswered,
         "too few answers, so the error is taken to be one std");
    return HUNCH_OK;
}

// Answers for a head on logits

// The logit that stands for concept `i` of question `q` being `truth`, or NaN if no case shows it.
static float answer_logit(const hn_fitting *f, size_t q, size_t i, bool truth, float *logits) {
    const hn_table *table = training_table(f);
    const hunch_question *question = &f->request->model->questions[q];
    const bool percentiles = f->request->percentile_answers;
    size_t count = 0;
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        const hunch_answer answer = c->truth.answers[q];
        if (percentiles || (!answer.cannot_tell && hn_answer_value(question, answer, i) == truth)) {
            logits[count++] = c->outputs[question->first_concept + i];
        }
    }
    return hn_quantile(logits, count, !percentiles ? 0.5 : truth ? 0.95 : 0.05);
}

// A concept that is never `truth` borrows the median of the others.
static hunch_status fit_answer_logits(hn_fitting *f, bool truth, hn_floats *fitted,
                                      hunch_error *error) {
    const hunch_model *model = f->request->model;
    const hn_table *table = training_table(f);
    float *inputs = NULL;
    float *found = NULL;
    float *logits = NULL;
    HN_TRY(HN_ALLOC(f->arena, inputs, model->concept_count, error));
    HN_TRY(HN_ALLOC(&f->scratch, found, model->concept_count, error));
    HN_TRY(HN_ALLOC(&f->scratch, logits, table->count, error));
    size_t found_count = 0;
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        for (size_t i = 0; question->kind != HUNCH_KIND_GRADE && i < question->concept_count; i++) {
            const float logit = answer_logit(f, q, i, truth, logits);
            inputs[question->first_concept + i] = found[found_count] = logit;
            found_count += !isnan(logit);
        }
    }
    const float typical = hn_quantile(found, found_count, 0.5);
    tally unseen = {0};
    for (size_t c = 0; c < model->concept_count; c++) {
        if (isnan(inputs[c])) {
            inputs[c] = typical;
            note(&unseen, model->concepts[c]);
        }
    }
    if (unseen.count > 0 && found_count == 0) {
        return hn_invalid(error,
                          "%s: no concept is ever %s, so a head on logits cannot take answers",
                          table->path, truth ? "true" : "false");
    }
    warn(f, table, unseen,
         truth ? "never true, so \"yes\" takes the other concepts' median logit"
               : "never false, so \"no\" takes the other concepts' median logit");
    *fitted = (hn_floats){inputs, model->concept_count};
    return HUNCH_OK;
}

static void check_answer_logits(const hn_fitting *f) {
    const hunch_model *model = f->request->model;
    tally negative = {0};
    tally reversed = {0};
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        for (size_t i = 0; question->kind != HUNCH_KIND_GRADE && i < question->concept_count; i++) {
            const size_t c = question->first_concept + i;
            if (f->request->percentile_answers && f->fit.true_input.values[c] < 0) {
                note(&negative, model->concepts[c]);
            } else if (f->fit.true_input.values[c] <= f->fit.false_input.values[c]) {
                note(&reversed, model->concepts[c]);
            }
        }
    }
    warn(
        f, training_table(f), negative,
        "so rare that the 95th percentile, which stands for \"yes\", is a negative logit; logit_answers: medians avoids this");
    warn(f, training_table(f), reversed, "the logit for \"yes\" is not above the one for \"no\"");
}

static hunch_status fit_usual_outputs(hn_fitting *f, hunch_error *error) {
    const hn_table *table = f->request->held_out;
    const size_t count = table->model->concept_count;
    float *usual = NULL;
    HN_TRY(HN_ALLOC(f->arena, usual, count, error));
    for (size_t c = 0; c < count; c++) {
        double sum = 0;
        for (size_t i = 0; i < table->count; i++) {
            sum += table->cases[i].outputs[c];
        }
        usual[c] = (float)(sum / (double)table->count);
    }
    f->fit.usual_outputs = (hn_floats){usual, count};
    return HUNCH_OK;
}

// Concept rates

typedef struct mean {
    double sum, count;
} mean;

// `means` has one for each label, and then one for all.
static void average_by_label(const hn_table *table, size_t q, size_t i, mean *means) {
    const size_t labels = table->model->label_count;
    for (size_t k = 0; k <= labels; k++) {
        means[k] = (mean){0};
    }
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        if (!c->truth.answers[q].cannot_tell) {
            const double value =
                hn_answer_value(&table->model->questions[q], c->truth.answers[q], i);
            means[c->truth.label].sum += value;
            means[c->truth.label].count++;
            means[labels].sum += value;
            means[labels].count++;
        }
    }
}

static hunch_status warn_of_absent_labels(hn_fitting *f, hunch_error *error) {
    const hn_table *table = training_table(f);
    bool *present = NULL;
    HN_TRY(HN_ALLOC(&f->scratch, present, table->model->label_count, error));
    for (size_t i = 0; i < table->count; i++) {
        present[table->cases[i].truth.label] = true;
    }
    tally absent = {0};
    for (size_t k = 0; k < table->model->label_count; k++) {
        if (!present[k]) {
            note(&absent, table->model->labels[k]);
        }
    }
    warn(f, table, absent, "no case has this label, so it takes the concept rates of all cases");
    return HUNCH_OK;
}

static hunch_status fit_concept_rates(hn_fitting *f, hunch_error *error) {
    const hunch_model *model = f->request->model;
    const size_t labels = model->label_count;
    float *rates = NULL;
    mean *means = NULL;
    HN_TRY(HN_ALLOC(f->arena, rates, labels * model->concept_count, error));
    HN_TRY(HN_ALLOC(&f->scratch, means, labels + 1, error));
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        hn_progress_step(f->request->progress, "Counting each label's concepts", q + 1,
                         model->question_count);
        for (size_t i = 0; i < question->concept_count; i++) {
            average_by_label(training_table(f), q, i, means);
            for (size_t k = 0; k < labels; k++) {
                const mean m = means[means[k].count > 0 ? k : labels];
                rates[k * model->concept_count + question->first_concept + i] =
                    (float)(m.sum / fmax(m.count, 1));
            }
        }
    }
    f->fit.concept_rates = (hn_floats){rates, labels * model->concept_count};
    return warn_of_absent_labels(f, error);
}

static hunch_status fit_all(hn_fitting *f, hunch_error *error) {
    const hunch_model *model = f->request->model;
    HN_TRY(hn_fit_isotonic(f, error));
    HN_TRY(hn_fit_temperature(f, error));
    HN_TRY(fit_grade_spread(f, error));
    if (model->head.input == HN_HEAD_LOGITS) {
        HN_TRY(fit_answer_logits(f, false, &f->fit.false_input, error));
        HN_TRY(fit_answer_logits(f, true, &f->fit.true_input, error));
        check_answer_logits(f);
    } else if (model->head.input == HN_HEAD_LOGITS_AND_ANSWERS) {
        HN_TRY(fit_usual_outputs(f, error));
    }
    if (!hn_model_chooses(model)) {
        return HUNCH_OK;
    }
    HN_TRY(fit_concept_rates(f, error));
    return hn_fit_familiarity(f, error);
}

hunch_status hn_fit_make(const hn_fit_request *request, hn_arena *arena, hn_fit *fit,
                         hunch_error *error) {
    hn_fitting fitting = {.request = request, .arena = arena};
    const hunch_status status = fit_all(&fitting, error);
    hn_arena_free(&fitting.scratch);
    if (status == HUNCH_OK) {
        *fit = fitting.fit;
    }
    return status;
}
