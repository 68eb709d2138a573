#include "tools/common/marked.h"

#include <math.h>

#include "policy/session/session.h"
#include "tools/common/lettering.h"

enum {
    LONGEST_SIDE = 1024,
    LEAST_WIDTH = 640, // For the key.
    GAP = 12,
};

// An outline follows this share of its map's peak.
#define LEVEL 0.4

// Okabe and Ito's, which colour-blind readers can tell apart.
static const hn_colour colours[] = {{{230, 159, 0}},   {{86, 180, 233}}, {{0, 158, 115}},
                                    {{204, 121, 167}}, {{240, 228, 66}}, {{213, 94, 0}}};
static const hn_colour white = {{235, 235, 235}};

typedef struct mark {
    size_t question;
    const char *word;
    bool outlined;
} mark;

// NULL for a finding that is not worth showing. `rank` is higher for one that matters more.
static const char *word_for(const hunch_session *session, size_t question, double *rank) {
    const hunch_question *asked = &session->model->questions[question];
    const hunch_step *step = session->step_of[question];
    if (asked->kind != HUNCH_KIND_YES_NO) {
        return NULL;
    }
    *rank = hunch_session_concept(session, asked->first_concept);
    if (step && !step->answer.cannot_tell) {
        *rank += 2;
        return *rank > 2 ? "confirmed by a person" : NULL;
    }
    if (hunch_session_suspects(session, question)) {
        *rank += 1;
        return "critical, and not ruled out";
    }
    const hunch_finding finding = hunch_session_finding(session, question);
    return (finding ? finding == HUNCH_FINDING_LIKELY : *rank >= 0.5) ? "likely, by the model"
                                                                      : NULL;
}

// A map has a peak even where the model saw nothing, so an unlikely finding gets no outline.
static size_t choose_marks(const hunch_session *session, bool mapped, mark *marks, double *ranks) {
    size_t count = 0;
    for (size_t q = 0; q < session->model->question_count; q++) {
        double rank = 0;
        const char *word = word_for(session, q, &rank);
        size_t place = word ? count++ : 0;
        for (; word && place > 0 && ranks[place - 1] < rank; place--) {
            marks[place] = marks[place - 1];
            ranks[place] = ranks[place - 1];
        }
        if (word) {
            marks[place] = (mark){q, word,
                                  mapped && hunch_session_finding_as_seen(session, q) !=
                                                HUNCH_FINDING_UNLIKELY};
            ranks[place] = rank;
        }
    }
    for (size_t i = HN_COUNT(colours); i < count; i++) {
        marks[i].outlined = false;
    }
    return count;
}

static void write_key(hn_slate *slate, const hunch_session *session, const mark *marks,
                      size_t count) {
    const hunch_model *model = session->model;
    char line[2 * HN_LONGEST_NAME];
    slate->y += GAP;
    for (size_t i = 0; i < count; i++) {
        snprintf(line, sizeof line, "%s: %s%s", model->questions[marks[i].question].id,
                 marks[i].word, marks[i].outlined ? "" : " (no outline)");
        hn_letter(slate, line, marks[i].outlined ? colours[i] : white);
    }
    const char *decision = hunch_decision_name(hunch_session_decision(session));
    snprintf(line, sizeof line, "Hunch, %s%s%s. %s", model->name, decision ? ": " : "",
             decision ? decision : "",
             count && marks[0].outlined ? "Outlines are the model's, and rough." : "");
    hn_letter(slate, line, white);
    hn_letter(slate, model->notice ? model->notice : "", white);
}

static double cubic(double distance) {
    const double d = fabs(distance);
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2 : 0;
}

// At a point of the upright image, by Catmull and Rom's curve between the cells.
static double heat(const hunch_maps *maps, size_t question, double x, double y) {
    const double column = (x - maps->x) / maps->width * (double)maps->columns - 0.5;
    const double row = (y - maps->y) / maps->height * (double)maps->rows - 0.5;
    const float *map = maps->values + question * maps->rows * maps->columns;
    double sum = 0;
    for (long r = lround(row - 1.5); r <= lround(row + 1.5); r++) {
        for (long c = lround(column - 1.5); c <= lround(column + 1.5); c++) {
            if (r >= 0 && c >= 0 && (size_t)r < maps->rows && (size_t)c < maps->columns) {
                sum += cubic(row - (double)r) * cubic(column - (double)c) *
                       map[(size_t)r * maps->columns + (size_t)c];
            }
        }
    }
    return sum;
}

// The distance to the outline, in pixels, is the gap from its level over the slope.
static void outline(const hunch_pixels *film, double scale, const hunch_maps *maps, size_t question,
                    hn_colour colour) {
    for (size_t y = 0; y < film->height; y++) {
        for (size_t x = 0; x < film->width; x++) {
            const double at[] = {((double)x + 0.5) * scale, ((double)y + 0.5) * scale};
            const double here = heat(maps, question, at[0], at[1]);
            if (fabs(here - LEVEL) > LEVEL / 2) {
                continue;
            }
            const double slope = hypot(heat(maps, question, at[0] + scale, at[1]) - here,
                                       heat(maps, question, at[0], at[1] + scale) - here);
            const double cover = fmin(1.5 - fabs(here - LEVEL) / (slope + 1e-9), 1);
            unsigned char *pixel = (unsigned char *)film->data + y * film->stride + 3 * x;
            for (size_t i = 0; cover > 0 && i < 3; i++) {
                pixel[i] = (unsigned char)lround(pixel[i] + cover * (colour.rgb[i] - pixel[i]));
            }
        }
    }
}

static hunch_status draw(const hunch_session *session, const hunch_preview *preview,
                         const hunch_maps *maps, hn_arena *arena, hunch_pixels *marked,
                         hunch_error *error) {
    const hunch_pixels from = preview->pixels;
    mark *marks = NULL;
    double *ranks = NULL;
    HN_TRY(HN_ALLOC(arena, marks, session->model->question_count, error));
    HN_TRY(HN_ALLOC(arena, ranks, session->model->question_count, error));
    const size_t count = choose_marks(session, maps, marks, ranks);
    hn_slate slate = {NULL, from.width > LEAST_WIDTH ? from.width : LEAST_WIDTH, from.height};
    write_key(&slate, session, marks, count);
    HN_TRY(HN_ALLOC(arena, slate.rgb, 3 * slate.width * slate.y, error));
    *marked = (hunch_pixels){slate.rgb, HUNCH_PIXELS_RGB8, slate.width, slate.y,
                             .stride = 3 * slate.width};
    slate.y = from.height;
    write_key(&slate, session, marks, count);

    unsigned char *corner = slate.rgb + 3 * ((slate.width - from.width) / 2);
    const hunch_pixels film = {corner, HUNCH_PIXELS_RGB8, from.width, from.height,
                               .stride = marked->stride};
    for (size_t y = 0; y < from.height; y++) {
        const unsigned char *row = (const unsigned char *)from.data + y * from.stride;
        for (size_t i = 0; i < 3 * from.width; i++) {
            corner[y * film.stride + i] = row[from.format == HUNCH_PIXELS_GREY8 ? i / 3 : i];
        }
    }
    for (size_t i = count; i-- > 0;) {
        if (marks[i].outlined) {
            outline(&film, (double)preview->full_width / (double)from.width, maps,
                    marks[i].question, colours[i]);
        }
    }
    return HUNCH_OK;
}

hunch_status hn_mark_findings(hunch_engine *engine, const hunch_session *session, hunch_image image,
                              hn_arena *arena, hunch_pixels *marked, hunch_error *error) {
    hunch_subjects found;
    image.force = true;
    HN_TRY(hunch_engine_find(engine, &image, 1, &found, error));
    const hunch_preview_options options = {.max_width = LONGEST_SIDE, .max_height = LONGEST_SIDE};
    hunch_preview *preview = NULL;
    image.region = (hunch_region){0};
    image.flip = false;
    HN_TRY(hunch_preview_create(&image, &options, &preview, error));
    const hunch_status status = draw(session, preview, found.items[0].maps, arena, marked, error);
    hunch_preview_free(preview);
    return status;
}
