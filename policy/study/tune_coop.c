// CooP's ranges, and then the α, β and γ with the best area under the metric-against-cost curve.
//
// The area is a step function of the weights, with no slope to follow, so a grid is searched. Only
// their ratios matter, and the larger of α and β is held at 1.
#include <math.h>

#include "policy/rules/coop.h"
#include "policy/study/memo.h"
#include "policy/study/tune.h"

static const struct {
    double alpha, beta;
} blends[] = {{0, 1},   {0.005, 1}, {0.01, 1}, {0.02, 1}, {0.05, 1}, {0.1, 1}, {0.2, 1},
              {0.5, 1}, {1, 1},     {1, 0.5},  {1, 0.2},  {1, 0.1},  {1, 0}};

static const double gammas[] = {0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5};

enum {
    BLENDS = HN_COUNT(blends),
    GAMMAS = HN_COUNT(gammas),
    RANGE_DIGITS = 6,
    MOST_MARKS = 32 << 20, // A large table's candidates take turns, to bound the memory.
};

// A thread's state.
typedef struct walker {
    hn_memo memo;
    double *spent;  // [questions + 1] After each number of answers.
    double *scores; // [questions]
    hn_range cpu, cis;
} walker;

// Candidate c has blend c % BLENDS, and γ number c / BLENDS.
typedef struct search {
    const hn_study *study;
    const hunch_policy *policy;
    walker *walkers; // [threads]
    hn_tuning_budgets budgets;
    size_t candidates;
    double areas[GAMMAS * BLENDS];

    size_t first, count; // The candidates whose turn it is.
    float *marks;        // [count][budgets][cases]
} search;

// Ranges

static const hn_range empty_range = {INFINITY, -INFINITY};

static hn_range join(hn_range a, hn_range b) {
    return (hn_range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static void widen_ranges(void *context, size_t thread, size_t index) {
    const search *s = context;
    walker *w = &s->walkers[thread];
    hn_memo_start(&w->memo, index);
    for (size_t q = 0; q < s->study->model->question_count; q++) {
        const double cis = hn_memo_cis(&w->memo, q);
        w->cpu = join(w->cpu, (hn_range){w->memo.cpu[q], w->memo.cpu[q]});
        w->cis = join(w->cis, (hn_range){cis, cis});
    }
}

static double shorten(double value) {
    hn_parse_number(hn_format_number(fmin(value, HN_POLICY_LARGEST), RANGE_DIGITS).text, &value);
    return value;
}

// They are rounded before the search, so that it tries exactly the policy that is written.
static void fit_ranges(search *s, hn_coop *coop) {
    hn_study_each(s->study, (hn_stage){"Measuring CPU and CIS", 0, 1}, s->study->count,
                  widen_ranges, s);
    hn_range cpu = empty_range;
    hn_range cis = empty_range;
    for (size_t i = 0; i < s->study->threads; i++) {
        cpu = join(cpu, s->walkers[i].cpu);
        cis = join(cis, s->walkers[i].cis);
    }
    coop->cpu_range = (hn_range){shorten(cpu.low), shorten(cpu.high)};
    coop->cis_range = (hn_range){shorten(cis.low), shorten(cis.high)};
}

// Weights

static void set_weights(hn_coop *coop, size_t candidate) {
    coop->alpha = blends[candidate % BLENDS].alpha;
    coop->beta = blends[candidate % BLENDS].beta;
    coop->gamma = gammas[candidate / BLENDS];
}

// What hn_rollout_next would give.
static size_t choose(walker *w, const hunch_policy *policy, double budget) {
    const hunch_session *session = w->memo.study->players[w->memo.thread].session;
    const double spent = w->spent[w->memo.depth];
    const size_t last = w->memo.depth ? w->memo.asked[w->memo.depth - 1] : HUNCH_NOT_FOUND;
    if (last != HUNCH_NOT_FOUND &&
        hn_confirms(policy->standings[last], session->truth.answers[last])) {
        return HUNCH_NOT_FOUND;
    }
    for (size_t q = 0; q < policy->model->question_count; q++) {
        w->scores[q] = NAN;
        if (w->memo.is_open[q] && hn_rollout_considers(policy, q, budget, spent)) {
            const double cis = hn_coop_of(policy)->beta != 0 ? hn_memo_cis(&w->memo, q) : 0;
            w->scores[q] = hn_score(hn_coop_of(policy), w->memo.cpu[q], cis, policy->costs[q]);
        }
    }
    return hn_rollout_choose(session, w->scores, budget, spent);
}

// Moves from the end of a rollout with a larger budget, or from no answers, to the end of this one.
static void roll_out(walker *w, const hunch_policy *policy, double budget) {
    while (!hn_budget_allows(budget, w->spent[w->memo.depth], 0)) {
        hn_memo_undo(&w->memo);
    }
    for (size_t question; (question = choose(w, policy, budget)) != HUNCH_NOT_FOUND;) {
        w->spent[w->memo.depth + 1] = w->spent[w->memo.depth] + policy->costs[question];
        hn_memo_ask(&w->memo, question);
    }
}

// The cases take turns at the draws of random costs, which estimates their mean in a single pass.
// The smallest budget is 0, which leaves no answers for the next candidate.
static void play_case(void *context, size_t thread, size_t index) {
    const search *s = context;
    walker *w = &s->walkers[thread];
    hunch_policy *policy = s->study->players[thread].policy;
    hn_draw(s->study->draws, index % s->study->draws.count, s->policy, policy);
    hn_memo_start(&w->memo, index);
    for (size_t c = 0; c < s->count; c++) {
        set_weights(hn_coop_of(policy), s->first + c);
        for (size_t b = s->budgets.count; b-- > 0;) {
            roll_out(w, policy, s->budgets.values[b]);
            hn_memo_mark(&w->memo,
                         hn_study_marks_at(s->study, s->marks, c * s->budgets.count + b, index));
        }
    }
}

static hunch_status measure_areas(search *s, hn_arena *scratch, hunch_error *error) {
    const hn_study *study = s->study;
    const size_t points = s->budgets.count;
    const size_t turns = 1 + (s->candidates * points * hn_study_marks(study) - 1) / MOST_MARKS;
    const size_t per_turn = 1 + (s->candidates - 1) / turns;
    hn_stage stage = {"Trying weights", 0, 1 + (s->candidates - 1) / per_turn};
    double *values = NULL;
    HN_TRY(HN_ALLOC(scratch, s->marks, per_turn * points * hn_study_marks(study), error));
    HN_TRY(HN_ALLOC(scratch, values, per_turn * points, error));
    for (s->first = 0; s->first < s->candidates; s->first += per_turn, stage.round++) {
        s->count = s->candidates - s->first < per_turn ? s->candidates - s->first : per_turn;
        hn_study_each(study, stage, study->count, play_case, s);
        HN_TRY(hn_study_measure(study, s->marks, s->count * points, values, error));
        for (size_t c = 0; c < s->count; c++) {
            s->areas[s->first + c] = hn_curve_area(s->budgets.values, values + c * points, points);
        }
    }
    return HUNCH_OK;
}

static size_t best_candidate(const search *s) {
    size_t best = 0;
    for (size_t c = 1; c < s->candidates; c++) {
        best = hn_metric_is_better(s->study->metric, s->areas[c], s->areas[best]) ? c : best;
    }
    return best;
}

static hunch_status make_walkers(search *s, hn_arena *scratch, hunch_error *error) {
    const size_t questions = s->study->model->question_count;
    HN_TRY(HN_ALLOC(scratch, s->walkers, s->study->threads, error));
    for (size_t i = 0; i < s->study->threads; i++) {
        walker *w = &s->walkers[i];
        w->cpu = w->cis = empty_range;
        HN_TRY(hn_memo_create(s->study, i, scratch, &w->memo, error));
        HN_TRY(HN_ALLOC(scratch, w->spent, questions + 1, error));
        HN_TRY(HN_ALLOC(scratch, w->scores, questions, error));
    }
    return HUNCH_OK;
}

hunch_status hn_tune_coop(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                          hunch_error *error) {
    search s = {.study = study, .policy = policy, .budgets = hn_tuning_budgets_of(study, policy)};
    const hn_range costs = hn_policy_cost_span(study->players[0].policy);
    s.candidates = costs.high > costs.low ? GAMMAS * BLENDS : BLENDS;
    HN_TRY(make_walkers(&s, scratch, error));
    fit_ranges(&s, hn_coop_of(policy));
    if (s.budgets.count < 2) {
        hn_progress_warn(study->progress,
                         "the budget buys no question, so the weights stay as they are");
        return HUNCH_OK;
    }
    if (study->draws.costs != HN_COSTS_FILE) { // Each draw has the default cost range.
        hn_coop_of(policy)->cost_range = hn_policy_cost_span(policy);
    }
    HN_TRY(hn_study_deal(study, policy, error));
    HN_TRY(measure_areas(&s, scratch, error));
    set_weights(hn_coop_of(policy), best_candidate(&s));
    return HUNCH_OK;
}
