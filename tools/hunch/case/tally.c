#include "tools/hunch/case/tally.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "policy/session/session.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/prediction.h"

enum {
    DECISIONS = HUNCH_DECISION_REFER + 1,
    MIDDLE_COLUMNS = 14, // Between the image and the notice.
};

#define SURE 0.9

hunch_status cli_tally_start(cli_tally *tally, cli_inputs *inputs, FILE *table,
                             hunch_error *error) {
    tally->table = (hn_csv_writer){table, .crlf = true};
    HN_TRY(HN_ALLOC(&inputs->arena, tally->counts, inputs->model->label_count + DECISIONS, error));
    if (!table) {
        return HUNCH_OK;
    }
    hn_csv_names(&tally->table, "image,label,scientific_name,code,decision,unfamiliar,rarity,taken,"
                                "probability,latitude,longitude,x,y,width,height,notice");
    return hn_csv_end_row(&tally->table, error);
}

static void write_path(cli_tally *tally, const char *image) {
    char whole[PATH_MAX];
    hn_csv_text(&tally->table, tally->elsewhere && realpath(image, whole) ? whole : image);
}

hunch_status cli_tally_image(cli_tally *tally, const cli_inputs *inputs, const char *image,
                             size_t subjects, hunch_error *error) {
    tally->images++;
    tally->empty += subjects == 0;
    if (subjects > 0 || !tally->table.stream) {
        return HUNCH_OK;
    }
    write_path(tally, image);
    for (size_t i = 0; i < MIDDLE_COLUMNS; i++) {
        hn_csv_text(&tally->table, NULL);
    }
    hn_csv_text(&tally->table, inputs->model->notice);
    return hn_csv_end_row(&tally->table, error);
}

static hunch_status write_row(hn_csv_writer *w, const hunch_session *session, hunch_prediction p,
                              hunch_decision decision, hunch_error *error) {
    const hunch_model *model = session->model;
    const hn_number_text value = hn_format_number(p.value, 6);
    const hunch_origin origin = hn_session_origin(session);
    const hunch_region box = session->views[0].subject.region;
    const double familiarity = hunch_session_familiarity(session);
    const char *const texts[] = {model->label_count ? hunch_model_label(model, p.label)
                                                    : value.text,
                                 hunch_model_scientific_name(model, p.label),
                                 hunch_model_code(model, p.label),
                                 hunch_decision_name(decision),
                                 isnan(familiarity)               ? NULL
                                 : familiarity < HUNCH_UNFAMILIAR ? "yes"
                                                                  : "no",
                                 hunch_model_label(model, hunch_session_rarity(session)),
                                 origin.time};
    for (size_t i = 0; i < HN_COUNT(texts); i++) {
        hn_csv_text(w, texts[i]);
    }
    hn_csv_number(w, p.probability, 6);
    hn_csv_number(w, origin.placed ? origin.latitude : NAN, 0);
    hn_csv_number(w, origin.placed ? origin.longitude : NAN, 0);
    const size_t sides[] = {box.x, box.y, box.width, box.height};
    for (size_t i = 0; i < HN_COUNT(sides); i++) {
        hn_csv_number(w, box.width ? (double)sides[i] : NAN, 9);
    }
    hn_csv_text(w, model->notice);
    return hn_csv_end_row(w, error);
}

static void count_result(cli_tally *tally, const hunch_session *session, const char *image,
                         hunch_prediction p, hunch_decision decision) {
    const hunch_model *model = session->model;
    cli_count *count =
        &tally->counts[decision || !model->label_count ? model->label_count + decision : p.label];
    count->name = decision ? hunch_decision_name(decision) : hunch_model_label(model, p.label);
    count->rare |= hunch_session_rarity(session) == p.label;
    if (count->last != tally->images) {
        count->last = tally->images;
        count->images++;
        count->doubtful += !decision && (p.probability < SURE ||
                                         hunch_session_familiarity(session) < HUNCH_UNFAMILIAR);
    }
    if (!decision && p.probability > count->best) {
        count->best = p.probability;
        count->best_image = image;
    }
}

static hunch_status add_row(cli_tally *tally, const hunch_session *session, const char *image,
                            hunch_prediction p, hunch_decision decision, hunch_error *error) {
    if (!tally->table.stream) {
        return HUNCH_OK;
    }
    write_path(tally, image);
    return write_row(&tally->table, session, p, decision, error);
}

// Each independent label that is present or referred has a row, and an image with none has one.
hunch_status cli_tally_subject(cli_tally *tally, const cli_inputs *inputs, const char *image,
                               hunch_error *error) {
    const hunch_session *session = inputs->session;
    const hunch_decision decision = hunch_session_decision(session);
    if (!inputs->model->head.multilabel) {
        const hunch_prediction p = hunch_session_prediction(session);
        count_result(tally, session, image, p, decision);
        return add_row(tally, session, image, p, decision, error);
    }
    size_t rows = 0;
    for (size_t y = 0; y < inputs->model->label_count; y++) {
        const hunch_prediction p = {.label = y, .probability = hn_positive_probability(session, y)};
        const hunch_decision own = hunch_session_label_decision(session, y);
        if (hunch_session_has_label(session, y)) {
            count_result(tally, session, image, p, HUNCH_DECISION_NONE);
        }
        if (hunch_session_has_label(session, y) || own == HUNCH_DECISION_REFER) {
            HN_TRY(add_row(tally, session, image, p, own, error));
            rows++;
        }
    }
    const hunch_prediction none = {.label = HUNCH_NOT_FOUND, .probability = NAN};
    return rows ? HUNCH_OK : add_row(tally, session, image, none, decision, error);
}

static int commonest_first(const void *a, const void *b) {
    const cli_count *first = a;
    const cli_count *second = b;
    return first->images != second->images
               ? (first->images < second->images) - (first->images > second->images)
               : strcmp(first->name ? first->name : "", second->name ? second->name : "");
}

void cli_print_tally(cli_tally *tally, const hunch_model *model) {
    const size_t count = model->label_count + DECISIONS;
    qsort(tally->counts, count, sizeof *tally->counts, commonest_first);
    printf("%s%zu image%s", cli_style(CLI_BOLD), tally->images, cli_plural(tally->images));
    if (tally->empty) {
        printf(", %zu with no %s", tally->empty, hunch_model_finds(model));
    }
    printf("%s\n", cli_style(CLI_PLAIN));
    for (const cli_count *c = tally->counts; c < tally->counts + count && c->images && c->name;
         c++) {
        printf("%s%7zu  %s%s%s", c == tally->counts ? "\n" : "", c->images, c->name,
               c->rare ? ", a rarity" : "", cli_style(CLI_DIM));
        if (c->doubtful) {
            printf(" (%zu doubtful)", c->doubtful);
        }
        if (c->best_image) {
            printf("  %s in ", cli_percent(fmin(c->best, 0.999)).text);
            cli_print_plain(c->best_image);
        }
        printf("%s\n", cli_style(CLI_PLAIN));
    }
    cli_print_notice(model);
}
