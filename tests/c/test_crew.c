// Threads without a pool do each item once, and the jobs in order. `./check threads` runs this
// under ThreadSanitizer.
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/threads/crew.h"

enum {
    THREADS = 4,
    JOBS = 40,
    ITEMS = 50,
    RUNS = 50,
};

// Each job's items count on from one item of the job before.
typedef struct tally {
    const struct tally *before;
    size_t counts[ITEMS];
    size_t pieces[THREADS]; // As the memos should count them.
    size_t stale_memos[THREADS];
} tally;

static void count_on(void *context, hn_span items, hn_worker *worker) {
    tally *t = context;
    t->stale_memos[worker->index] += worker->memo++ != t->pieces[worker->index]++;
    for (size_t i = items.first; i < items.first + items.count; i++) {
        t->counts[i] += 1 + (t->before ? t->before->counts[0] : 0);
    }
}

static void run_chain(hn_crew *crew, size_t run) {
    tally tallies[JOBS] = {0};
    hn_job jobs[JOBS];
    for (size_t j = 0; j < JOBS; j++) {
        tallies[j].before = j ? &tallies[j - 1] : NULL;
        jobs[j] =
            (hn_job){count_on, &tallies[j], 1 + (j * 7 + run) % ITEMS, 1 + j % 5, &jobs[j + 1]};
    }
    hn_crew_run(crew, jobs, &jobs[JOBS / 2]);
    assert_int_equal(tallies[JOBS / 2].counts[0], 0);
    hn_crew_run(crew, &jobs[JOBS / 2], &jobs[JOBS]);
    hn_crew_rest(crew);
    for (size_t j = 0; j < JOBS; j++) {
        for (size_t i = 0; i < ITEMS; i++) {
            assert_int_equal(tallies[j].counts[i], i < jobs[j].count ? j + 1 : 0);
            assert_int_equal(tallies[j].stale_memos[i % THREADS], 0);
        }
    }
}

static void each_item_is_done_once_and_after_the_job_before(void **state) {
    (void)state;
    hn_crew *crew = hn_crew_create(THREADS);
    assert_non_null(crew);
    for (size_t run = 0; run < RUNS; run++) {
        run_chain(crew, run);
    }
    hn_crew_free(crew);
}

// Whichever thread takes an item keeps it until another has taken one too.
static void meet(void *context, hn_span items, hn_worker *worker) {
    (void)items;
    _Atomic size_t *seen = context;
    for (*seen |= (size_t)1 << worker->index; __builtin_popcountll(*seen) < 2;) {
        sched_yield();
    }
}

static void the_other_threads_take_part_even_after_a_rest(void **state) {
    (void)state;
    hn_crew *crew = hn_crew_create(2);
    for (size_t run = 0; run < RUNS; run++) {
        _Atomic size_t seen = 0;
        hn_crew_run(crew, &(hn_job){meet, (void *)&seen, .count = 2, .grain = 1}, NULL);
        hn_crew_rest(crew);
        assert_int_equal(seen, 3);
    }
    hn_crew_free(crew);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_is_done_once_and_after_the_job_before),
        cmocka_unit_test(the_other_threads_take_part_even_after_a_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
