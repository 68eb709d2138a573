// Saving a tuned policy, and its answer model.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "core/typed.h"
#include "policy/policy.h"
#include "policy/revise.h"

// Saves the answer model beside the policy file at `path`, and gives the policy its name. That name
// follows from the contents, so no tuning can replace a file that another policy file relies on.
static hunch_status save_answers(hunch_policy *policy, const char *path, hn_arena *scratch,
                                 hunch_error *error) {
    const char *dot = strrchr(path, '.');
    const bool is_yaml = dot && (hn_text_matches(dot, ".yaml") || hn_text_matches(dot, ".yml"));
    const int stem = (int)(is_yaml ? (size_t)(dot - path) : strlen(path));
    const hn_answer_model *answers = &policy->infogain.answers;
    const unsigned digest = (unsigned)XXH3_64bits(answers->values, answers->count * sizeof(float));
    const char *beside = hn_arena_printf(scratch, "%.*s-%08x.answers", stem, path, digest);
    if (!beside) {
        return hn_out_of_memory(error);
    }
    const char *name = strrchr(beside, '/') ? strrchr(beside, '/') + 1 : beside;
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        return hn_invalid(error, "%s: not a file that the answer model can lie beside", path);
    }
    if (!hn_text_is_utf8(name) || !hn_text_is_plain(name) || strchr(name, '\\')) {
        return hn_invalid(error, "%s: the name must be plain UTF-8, without a backslash", path);
    }
    policy->infogain.file = name;
    return hn_answer_model_save(policy, beside, error);
}

static hunch_status write_settings(FILE *stream, const void *policy, hunch_error *error) {
    (void)error;
    hn_policy_write(policy, stream);
    return HUNCH_OK;
}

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
        read->infogain.file = policy->infogain.file;
        hn_write_to_text(write_settings, read, scratch, &found, NULL);
    }
    hunch_policy_free(read);
    return strcmp(found, wanted) == 0;
}

static hunch_status save(hunch_policy *policy, const hunch_policy *original, const char *heading,
                         const char *path, hn_arena *scratch, hunch_error *error) {
    if (policy->rule->weighs_answers && policy->infogain.answers.fitted) {
        HN_TRY(save_answers(policy, path, scratch, error));
    }
    hn_revision revision = {.heading = heading};
    HN_TRY(hn_write_to_text(write_settings, policy, scratch, &revision.after, error));
    const char *text = NULL;
    if (original && original->files.text.size) {
        revision.file = original->files.text;
        HN_TRY(hn_write_to_text(write_settings, original, scratch, &revision.before, error));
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
    hunch_policy named = *policy;
    hn_arena scratch = {0};
    const hunch_status status = save(&named, original, heading, path, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}
