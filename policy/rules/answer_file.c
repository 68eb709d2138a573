// All is little-endian.
//
//     bytes   0..7        8..15      16..23         24..31      32...
//             HUNCHANS    version    fingerprint    checksum    hn_answer_model's values, as halves
#include "policy/rules/answer_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "core/half.h"
#include "core/text/text.h"
#include "policy/maths/bequest.h"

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

static uint64_t fingerprint_of(const hunch_model *model) {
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

hunch_status hn_forerunner_name(const hunch_model *earlier, hn_arena *arena, hn_forerunner *f,
                                hunch_error *error) {
    f->fingerprint = hn_arena_printf(arena, "%016" PRIx64, fingerprint_of(earlier));
    HN_TRY(f->fingerprint ? HUNCH_OK : hn_out_of_memory(error));
    f->checksums.count = 2 + earlier->earlier.count;
    HN_TRY(HN_ALLOC(arena, f->checksums.codes, f->checksums.count, error));
    for (size_t i = 0; i < f->checksums.count; i++) {
        const char *own = i == 0   ? earlier->checksum
                          : i == 1 ? hn_model_root(earlier)
                                   : earlier->earlier.codes[i - 2];
        f->checksums.codes[i] = hn_arena_printf(arena, "%s", own);
        HN_TRY(f->checksums.codes[i] ? HUNCH_OK : hn_out_of_memory(error));
    }
    return HUNCH_OK;
}

static const hn_forerunner *find_forerunner(const hunch_model *model, uint64_t fingerprint) {
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, fingerprint);
    for (size_t i = 0; i < model->forerunner_count; i++) {
        if (strcmp(model->forerunners[i].fingerprint, text) == 0) {
            return &model->forerunners[i];
        }
    }
    return NULL;
}

static hunch_status read_header(hn_mapping bytes, header *found, hunch_error *error) {
    memcpy(found, bytes.data, bytes.size < sizeof *found ? bytes.size : sizeof *found);
    if (bytes.size < sizeof *found || memcmp(found->magic, blank.magic, sizeof blank.magic) != 0) {
        return hn_invalid(error, "not an answer model; `hunch tune` writes one");
    }
    if (found->version != VERSION) {
        return hn_unsupported(error,
                              "format version %llu is newer than Hunch %s reads (version %d)",
                              (unsigned long long)found->version, HUNCH_VERSION, VERSION);
    }
    return HUNCH_OK;
}

static hunch_status read_values(hn_mapping bytes, header found, hn_answer_model *answers,
                                hunch_error *error) {
    const size_t size = bytes.size - sizeof found;
    if (size != answers->count * sizeof(uint16_t) ||
        found.checksum != XXH3_64bits(bytes.data + sizeof found, size)) {
        return hn_invalid(error, "damaged or cut short");
    }
    hn_halves_to_floats((const uint16_t *)(bytes.data + sizeof found), answers->values,
                        answers->count);
    for (const float *value = answers->values; value < answers->values + answers->count; value++) {
        if (!(value < answers->covariance ? *value >= 0 && *value <= 1 : isfinite(*value))) {
            return hn_invalid(error, "holds a value that is out of range");
        }
    }
    return HUNCH_OK;
}

static hunch_status unpack(hn_mapping bytes, hunch_policy *policy, hn_answer_model *answers,
                           hunch_error *error) {
    const hunch_model *model = policy->model;
    header found = {0};
    HN_TRY(hn_mapping_keep(&bytes, &policy->arena, error));
    policy->files.answers = bytes;
    HN_TRY(read_header(bytes, &found, error));
    answers->fitted = true;
    if (found.fingerprint == fingerprint_of(model)) {
        return read_values(bytes, found, answers, error);
    }
    const hn_forerunner *forerunner = find_forerunner(model, found.fingerprint);
    if (!forerunner) {
        return hn_invalid(error,
                          "fitted for another head, or other questions or labels, than those of "
                          "\"%s\"; remove this line and tune again",
                          model->name);
    }
    hn_bequest bequest;
    HN_TRY(hn_bequest_prepare(model, forerunner, &policy->arena, &bequest, error));
    HN_TRY(read_values(bytes, found, &bequest.answers, error));
    hn_bequest_pass_on(model, &bequest, answers);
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
    head.fingerprint = fingerprint_of(file->model);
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
