// A file of records, through resuming each and playing on.
#include "tests/fuzz/support.h"

static void resume(const hunch_record *record, hunch_task task) {
    static hunch_session *sessions[HN_TASK_COUNT];
    static hunch_policy *policies[HN_TASK_COUNT];
    if (!sessions[task]) {
        const hunch_model *model = fuzz_model(task);
        FUZZ_ASSERT(hunch_policy_load(model, NULL, &policies[task], NULL) == HUNCH_OK);
        FUZZ_ASSERT(hunch_session_create(model, policies[task], &sessions[task], NULL) == HUNCH_OK);
    }
    if (fuzz_ok(hunch_session_resume(sessions[task], record->json, &fuzz_error))) {
        fuzz_play(sessions[task]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hunch_records *records = NULL;
    if (!fuzz_ok(
            hunch_records_open(fuzz_write("input.jsonl", data, size), &records, &fuzz_error))) {
        return 0;
    }
    for (const hunch_record *record; hunch_records_next(records, &record, &fuzz_error);) {
        fuzz_ok(record ? HUNCH_OK : HUNCH_ERROR_INVALID);
        for (hunch_task task = 0; record && task < HN_TASK_COUNT; task++) {
            resume(record, task);
        }
    }
    hunch_records_free(records);
    return 0;
}
