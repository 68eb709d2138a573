#include "policy/study/people.h"

#include <string.h>
#include <xxhash.h>

#include "core/split_mix.h"

enum {
    UNSURE_DRAW = HUNCH_MAX_OPTIONS, // The draws below it are the options'.
};

static hunch_answer spoil(const hunch_question *question, hunch_answer answer, hn_people people,
                          uint64_t stream) {
    const size_t count = question->option_count;
    if (answer.cannot_tell || hn_uniform(stream, UNSURE_DRAW) < people.unsure) {
        return (hunch_answer){.cannot_tell = true};
    }
    if (question->kind == HUNCH_KIND_ANY) {
        for (size_t i = 0; i < count; i++) {
            answer.options ^= (uint64_t)(hn_uniform(stream, i) < people.wrong) << i;
        }
    } else if (hn_uniform(stream, 0) < people.wrong) {
        const size_t further = 1 + (size_t)(hn_uniform(stream, 1) * (double)(count - 1));
        answer.options = UINT64_C(1) << ((size_t)__builtin_ctzll(answer.options) + further) % count;
    }
    return answer;
}

hunch_status hn_simulate_people(hn_table *table, hn_people people, const hn_case **cases,
                                hunch_error *error) {
    const hunch_model *model = table->model;
    hn_case *copies = NULL;
    hunch_answer *answers = NULL;
    HN_TRY(HN_ALLOC(&table->arena, copies, table->count, error));
    HN_TRY(HN_ALLOC(&table->arena, answers, table->count * model->question_count, error));
    for (size_t i = 0; i < table->count; i++, answers += model->question_count) {
        const hn_case *c = &table->cases[i];
        const uint64_t person =
            XXH3_64bits_withSeed(c->id, strlen(c->id), hn_split_mix(people.seed, c->line));
        for (size_t q = 0; q < model->question_count; q++) {
            answers[q] =
                spoil(&model->questions[q], c->truth.answers[q], people, hn_split_mix(person, q));
        }
        copies[i] = *c;
        copies[i].truth.answers = answers;
    }
    *cases = copies;
    return HUNCH_OK;
}
