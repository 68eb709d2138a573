// Saving a tuned policy, with what its owner wrote in the file that it was tuned from.
#include <string.h>

#include "policy/file/file.h"
#include "policy/file/revise.h"

static hunch_status write_text(FILE *stream, const void *text, hunch_error *error) {
    (void)error;
    fputs(text, stream);
    return HUNCH_OK;
}

// Whether `text`, as the file at `path`, would have the settings that `wanted` spells out.
static bool reads_back(const hunch_policy *policy, const char *path, const char *text,
                       const char *wanted, hn_arena *scratch) {
    const hn_mapping file = {(const unsigned char *)text, strlen(text)};
    hunch_policy *read = NULL;
    const char *found = "";
    if (hn_policy_parse(policy->model, path, file, &read, NULL) == HUNCH_OK) {
        hn_write_to_text(hn_policy_write, read, scratch, &found, NULL);
    }
    hunch_policy_free(read);
    return strcmp(found, wanted) == 0;
}

static hunch_status save(hunch_policy *policy, const hunch_policy *original, const char *heading,
                         const char *path, hn_arena *scratch, hunch_error *error) {
    HN_TRY(policy->rule->save ? policy->rule->save(policy, path, error) : HUNCH_OK);
    hn_revision revision = {.heading = heading};
    HN_TRY(hn_write_to_text(hn_policy_write, policy, scratch, &revision.after, error));
    const char *text = NULL;
    if (original && original->files.text.size) {
        revision.file = original->files.text;
        HN_TRY(hn_write_to_text(hn_policy_write, original, scratch, &revision.before, error));
        HN_TRY(hn_write_to_text(hn_revision_write, &revision, scratch, &text, error));
    }
    // Anchors and flow style can tie one key's text to another's. Then only the comments are kept.
    if (!text || !reads_back(policy, path, text, revision.after, scratch)) {
        revision.before = NULL;
        HN_TRY(hn_write_to_text(hn_revision_write, &revision, scratch, &text, error));
    }
    return hn_file_replace(path, write_text, text, error);
}

hunch_status hn_policy_save(const hunch_policy *policy, const hunch_policy *original,
                            const char *heading, const char *path, hunch_error *error) {
    hunch_policy *copy = NULL; // Its rule may note the names of the files that it saves.
    HN_TRY(hn_policy_copy(policy, &copy, error));
    hn_arena scratch = {0};
    const hunch_status status = save(copy, original, heading, path, &scratch, error);
    hn_arena_free(&scratch);
    hunch_policy_free(copy);
    return status;
}
