// `predict` for a person to read.
#include <string.h>

#include "core/model/model.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/predict.h"
#include "tools/hunch/case/prediction.h"

enum {
    WIDEST_COLUMN = 32,
};

typedef struct explanation {
    size_t runner_up; // HUNCH_NOT_FOUND unless labels compete.
    hunch_reason reasons[HN_REASONS];
    size_t reason_count;
    bool can_flip;
    hunch_flip flip;
} explanation;

static explanation explain(const hunch_model *model, hunch_session *session) {
    explanation why = {0};
    hunch_prediction top[2];
    why.runner_up = hn_model_chooses(model) && hunch_session_top(session, top, 2) == 2
                        ? top[1].label
                        : HUNCH_NOT_FOUND;
    why.reason_count = hunch_session_explain(session, why.reasons, HN_REASONS);
    why.can_flip = hunch_session_find_flip(session, &why.flip);
    return why;
}

// The likeliest answer, in the ids that --set takes, with the probability of each option in it.
static void print_seen(const hunch_session *session, const hunch_question *question) {
    double p[HUNCH_MAX_OPTIONS] = {0};
    size_t best = 0;
    for (size_t i = 0; i < question->concept_count; i++) {
        p[i] = hunch_session_concept(session, question->first_concept + i);
        p[i] = question->kind == HUNCH_KIND_GRADE ? p[i] : fmin(fmax(p[i], 0.001), 0.999);
        best = p[i] > p[best] ? i : best;
    }
    if (question->kind == HUNCH_KIND_GRADE) {
        printf("about %s", hn_format_number(p[0], 3).text);
    } else if (question->kind == HUNCH_KIND_YES_NO) {
        printf("%s %s", p[0] > 0.5 ? "yes" : "no", cli_percent(p[0] > 0.5 ? p[0] : 1 - p[0]).text);
    } else if (question->kind == HUNCH_KIND_ANY && p[best] <= 0.5) {
        printf("%snone (nearest: %s %s)%s", cli_style(CLI_DIM), question->options[best].id,
               cli_percent(p[best]).text, cli_style(CLI_PLAIN));
    } else {
        printf("%s %s", question->options[best].id, cli_percent(p[best]).text);
        for (size_t i = 0; i < question->option_count; i++) {
            if (i != best && p[i] > 0.5) {
                printf(", %s %s", question->options[i].id, cli_percent(p[i]).text);
            }
        }
    }
}

static const hunch_step *find_setting(cli_settings settings, size_t question) {
    for (size_t i = 0; i < settings.count; i++) {
        if (settings.steps[i].question == question && !settings.steps[i].answer.cannot_tell) {
            return &settings.steps[i];
        }
    }
    return NULL;
}

static void print_concepts(const cli_inputs *inputs, cli_settings settings) {
    const size_t count = hunch_model_question_count(inputs->model);
    size_t width = 0;
    for (size_t q = 0; q < count; q++) {
        const size_t length = strlen(hunch_model_question(inputs->model, q)->id);
        width = length > width && length <= WIDEST_COLUMN ? length : width;
    }
    printf("  %sThe model's guesses:%s\n", cli_style(CLI_DIM), cli_style(CLI_PLAIN));
    for (size_t q = 0; q < count; q++) {
        const hunch_question *question = hunch_model_question(inputs->model, q);
        const hunch_step *setting = find_setting(settings, q);
        printf("  %-*s  ", (int)width, question->id);
        if (setting) {
            fputs(cli_style(CLI_CYAN), stdout);
            cli_print_answer(question, setting->answer);
            printf(" (set)%s", cli_style(CLI_PLAIN));
        } else if (hunch_session_is_unseen(inputs->session, q)) {
            printf("%snot seen%s", cli_style(CLI_DIM), cli_style(CLI_PLAIN));
        } else if (hunch_session_finding(inputs->session, q)) {
            printf(
                "%-8s  %s", hunch_finding_name(hunch_session_finding(inputs->session, q)),
                cli_percent(hunch_session_concept(inputs->session, question->first_concept)).text);
        } else {
            print_seen(inputs->session, question);
        }
        putchar('\n');
    }
}

static void print_reason(const cli_inputs *inputs, hunch_reason reason) {
    const size_t q = hn_question_of_concept(inputs->model, reason.concept_index);
    const hunch_question *question = hunch_model_question(inputs->model, q);
    const hunch_sighting *sightings = hunch_session_view(inputs->session, 0)->sightings;
    const char *name = hunch_model_concept(inputs->model, reason.concept_index);
    const double value = hunch_session_concept(inputs->session, reason.concept_index);
    printf("    %+6.2f  ", reason.weight);
    if (question->kind == HUNCH_KIND_GRADE) {
        printf("%s is %s", name, hn_format_number(value, 3).text);
    } else if (hunch_session_finding(inputs->session, q)) {
        printf("%s is %s (%s)", name, hunch_finding_name(hunch_session_finding(inputs->session, q)),
               cli_percent(value).text);
    } else {
        printf("%s is %s (%s)", name, value > 0.5 ? "present" : "absent",
               cli_percent(value > 0.5 ? value : 1 - value).text);
    }
    if (sightings && sightings[q].visible >= HUNCH_SEEN &&
        hunch_session_finding(inputs->session, q) != HUNCH_FINDING_UNLIKELY) {
        printf("%s, at %.0f,%.0f%s", cli_style(CLI_DIM), sightings[q].x, sightings[q].y,
               cli_style(CLI_PLAIN));
    }
    putchar('\n');
}

static void print_explanation(const cli_inputs *inputs) {
    const hunch_model *model = inputs->model;
    const explanation why = explain(model, inputs->session);
    const size_t label = hunch_session_prediction(inputs->session).label;
    if (label == HUNCH_NOT_FOUND) {
        puts("\n  What moves the value most:");
    } else if (why.runner_up == HUNCH_NOT_FOUND) {
        printf("\n  For %s:\n", hunch_model_label(model, label));
    } else {
        printf("\n  For %s rather than %s:\n", hunch_model_label(model, label),
               hunch_model_label(model, why.runner_up));
    }
    for (size_t i = 0; i < why.reason_count; i++) {
        print_reason(inputs, why.reasons[i]);
    }
    if (why.reason_count == 0) {
        puts("    no concept favours it over even odds, so it rests on the head's bias");
    }
    if (why.can_flip) {
        const hunch_question *question = hunch_model_question(model, why.flip.question);
        printf("  If the answer for %s were ", question->id);
        cli_print_answer(question, why.flip.answer);
        fputs(", it would be ", stdout);
        cli_print_prediction(model, why.flip.prediction);
        puts(".");
    } else if (label != HUNCH_NOT_FOUND) {
        puts("  Found no single answer that would change the label.");
    }
}

static void print_subjects(const hunch_model *model, const cli_findings *found) {
    printf("  %sThere are %zu. This is about the first, and --region picks another:%s\n",
           cli_style(CLI_DIM), found->subjects.count, cli_style(CLI_PLAIN));
    for (size_t i = 0; i < found->subjects.count; i++) {
        printf("  %-20s  ", cli_region_text(found->subjects.items[i].region).text);
        cli_print_prediction(model, found->predictions[i]);
        putchar('\n');
    }
    putchar('\n');
}

void cli_print_findings(const cli_inputs *inputs, const cli_findings *found) {
    fputs(cli_style(CLI_BOLD), stdout);
    cli_print_plain(found->image);
    fputs(": ", stdout);
    if (found->subjects.count == 0) {
        printf("no %s found%s\n", hunch_model_finds(inputs->model), cli_style(CLI_PLAIN));
        cli_print_notice(inputs->model);
        return;
    }
    cli_print_result(inputs);
    printf("%s\n\n", cli_style(CLI_PLAIN));
    if (found->subjects.count > 1) {
        print_subjects(inputs->model, found);
    }
    if (hunch_model_task(inputs->model) != HUNCH_TASK_REGRESSION) {
        cli_print_leaders(inputs);
        putchar('\n');
    }
    print_concepts(inputs, found->settings);
    if (found->explained) {
        print_explanation(inputs);
    }
    cli_print_caveat(inputs);
    cli_print_notice(inputs->model);
}
