// All is little-endian.
//
//     bytes   0..7        8..15      16..23         24..31      32...
//             HUNCHANS    version    fingerprint    checksum    hn_answer_model's values, as halves
#include "policy/rules/answer_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "core/half.h"
#include "core/text/text.h"

enum {
    VERSION = 1,
    MOST_MIB = 32,
};

typedef struct header {
    char magic[8];
    uint64_t version;
    uint64_t fingerprint; // Of the model that it was fitted for.
    uint64_t checksum;    // Of the values.
} header;

static const header blank = {{'H', 'U', 'N', 'C', 'H', 'A', 'N', 'S'}, .version = VERSION};

static uint64_t hash_names(uint64_t hash, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = XXH3_64bits_withSeed(names[i], strlen(names[i]), hash);
    }
    return hash;
}

// The head, the questions and the labels, which are the same at every precision.
static uint64_t fingerprint(const hunch_model *model) {
    uint64_t hash = hash_names(0, model->concepts, model->concept_count);
    hash = hash_names(hash, model->labels, model->label_count);
    for (size_t q = 0; q < model->question_count; q++) {
        hash = hash_names(hash, &hn_kind_names[model->questions[q].kind], 1);
    }
    for (size_t i = 0; i < model->head.layer_count; i++) {
        const hn_layer *layer = &model->head.layers[i];
        const size_t row = layer->outputs * sizeof(float);
        hash = XXH3_64bits_withSeed(layer->weights, layer->inputs * row, hash);
        hash = XXH3_64bits_withSeed(layer->bias, row, hash);
    }
    return hash;
}

static hunch_status check_header(hn_mapping bytes, const hunch_policy *policy, size_t count,
                                 hunch_error *error) {
    header found = {0};
    memcpy(&found, bytes.data, bytes.size < sizeof found ? bytes.size : sizeof found);
    if (bytes.size < sizeof found || memcmp(found.magic, blank.magic, sizeof blank.magic) != 0) {
        return hn_invalid(error, "not an answer model; `hunch tune` writes one");
    }
    if (found.version != VERSION) {
        return hn_unsupported(error,
                              "format version %llu is newer than Hunch %s reads (version %d)",
                              (unsigned long long)found.version, HUNCH_VERSION, VERSION);
    }
    if (found.fingerprint != fingerprint(policy->model)) {
        return hn_invalid(error,
                          "fitted for another head, or other questions or labels, than those of "
                          "\"%s\"; remove this line and tune again",
                          policy->model->name);
    }
    const size_t size = bytes.size - sizeof found;
    if (size != count * sizeof(uint16_t) ||
        found.checksum != XXH3_64bits(bytes.data + sizeof found, size)) {
        return hn_invalid(error, "damaged or cut short");
    }
    return HUNCH_OK;
}

static hunch_status unpack(hn_mapping bytes, hunch_policy *policy, hn_answer_model *answers,
                           hunch_error *error) {
    HN_TRY(hn_mapping_keep(&bytes, &policy->arena, error));
    policy->files.answers = bytes;
    HN_TRY(check_header(bytes, policy, answers->count, error));
    hn_halves_to_floats((const uint16_t *)(bytes.data + sizeof(header)), answers->values,
                        answers->count);
    for (const float *value = answers->values; value < answers->values + answers->count; value++) {
        if (!(value < answers->covariance ? *value >= 0 && *value <= 1 : isfinite(*value))) {
            return hn_invalid(error, "holds a value that is out of range");
        }
    }
    answers->fitted = true;
    return HUNCH_OK;
}

hunch_status hn_answer_file_read(const char *path, hunch_policy *policy, hn_answer_model *answers,
                                 hunch_error *error) {
    if (policy->carried) {
        return unpack(policy->model->policy.answers, policy, answers, error);
    }
    hn_bytes bytes;
    HN_TRY(hn_file_read(path, MOST_MIB * HN_MIB, &bytes, error));
    const hunch_status status =
        unpack((hn_mapping){bytes.data, bytes.size}, policy, answers, error);
    free(bytes.data);
    return hn_within(path, status, error);
}

typedef struct contents {
    const hunch_model *model;
    const hn_answer_model *answers;
} contents;

static hunch_status write_file(FILE *stream, const void *context, hunch_error *error) {
    const contents *file = context;
    const hn_answer_model *answers = file->answers;
    uint16_t *halves = calloc(answers->count, sizeof *halves);
    if (!halves) {
        return hn_out_of_memory(error);
    }
    for (size_t i = 0; i < answers->count; i++) {
        halves[i] = hn_half_from_float(answers->values[i]);
    }
    header head = blank;
    head.fingerprint = fingerprint(file->model);
    head.checksum = XXH3_64bits(halves, answers->count * sizeof *halves);
    fwrite(&head, sizeof head, 1, stream);
    fwrite(halves, sizeof *halves, answers->count, stream);
    free(halves);
    return HUNCH_OK;
}

hunch_status hn_answer_file_save(const char *path, hunch_policy *policy,
                                 const hn_answer_model *answers, const char **name,
                                 hunch_error *error) {
    const char *dot = strrchr(path, '.');
    const bool is_yaml = dot && (hn_text_matches(dot, ".yaml") || hn_text_matches(dot, ".yml"));
    const int stem = (int)(is_yaml ? (size_t)(dot - path) : strlen(path));
    const unsigned digest = (unsigned)XXH3_64bits(answers->values, answers->count * sizeof(float));
    const char *beside = hn_arena_printf(&policy->arena, "%.*s-%08x.answers", stem, path, digest);
    if (!beside) {
        return hn_out_of_memory(error);
    }
    *name = strrchr(beside, '/') ? strrchr(beside, '/') + 1 : beside;
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        return hn_invalid(error, "%s: not a file that the answer model can lie beside", path);
    }
    if (!hn_text_is_utf8(*name) || !hn_text_is_plain(*name) || strchr(*name, '\\')) {
        return hn_invalid(error, "%s: the name must be plain UTF-8, without a backslash", path);
    }
    return hn_file_replace(beside, write_file, &(contents){policy->model, answers}, error);
}
