// The checksums follow from what the file says, not from where in the file it says it.
#include "core/model/parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

const char *const hn_part_names[HN_PART_COUNT] = {"backbone", "questions", "classifier", "finder"};

static const struct {
    const char *keys[4];     // Of the description. The first is there if the part is.
    const char *prefixes[4]; // Of tensors' names.
} contents[HN_PART_COUNT] = {
    [HN_PART_BACKBONE] = {{"graph", "image", "precision"}, {"backbone."}},
    [HN_PART_QUESTIONS] = {{"questions"}},
    [HN_PART_CLASSIFIER] = {{"head", "labels"}, {"head.", "fit.", "catalogue."}},
    [HN_PART_FINDER] = {{"finder"}, {"finder."}},
};

static uint64_t hash_named(const char *name, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, XXH3_64bits(name, strlen(name)));
}

static hunch_status add_keys(hn_part part, const json_t *description, uint64_t *sum,
                             hunch_error *error) {
    for (const char *const *key = contents[part].keys; *key; key++) {
        char *text = json_dumps(json_object_get(description, *key),
                                JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
        if (!text && json_object_get(description, *key)) {
            return hn_out_of_memory(error);
        }
        *sum += text ? hash_named(*key, text, strlen(text)) : 0;
        free(text);
    }
    return HUNCH_OK;
}

static hunch_status add_tensors(const char *prefix, const hn_container *container, uint64_t *sum,
                                hunch_error *error) {
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(container->header, name, entry) {
        if (strncmp(name, prefix, strlen(prefix)) == 0) {
            hn_node tensor = {0};
            HN_TRY(hn_container_tensor(container, name, &tensor, error));
            const size_t size = hn_shape_count(tensor.shape) * hn_type_size(tensor.format.type);
            *sum += hash_named(name, tensor.data, size);
        }
    }
    return HUNCH_OK;
}

static hunch_status sum_parts(const hn_container *container, json_t **description,
                              hn_part_checksums *checksums, hunch_error *error) {
    json_t *graph = NULL;
    HN_TRY(hn_container_json(container, "model", description, error));
    HN_TRY(hn_container_json(container, "graph", &graph, error));
    if (graph && json_object_set_new(*description, "graph", graph) != 0) {
        return hn_out_of_memory(error);
    }
    for (hn_part part = 0; part < HN_PART_COUNT; part++) {
        uint64_t sum = 0;
        HN_TRY(add_keys(part, *description, &sum, error));
        for (const char *const *prefix = contents[part].prefixes; *prefix; prefix++) {
            HN_TRY(add_tensors(*prefix, container, &sum, error));
        }
        if (json_object_get(*description, contents[part].keys[0])) {
            snprintf(checksums->of[part], sizeof checksums->of[part], "%016" PRIx64, sum);
        }
    }
    return HUNCH_OK;
}

hunch_status hn_model_parts(const hunch_model *model, hn_part_checksums *checksums,
                            hunch_error *error) {
    *checksums = (hn_part_checksums){0};
    hn_container container;
    HN_TRY(hn_container_open(model->file, &container, error));
    json_t *description = NULL;
    const hunch_status status = sum_parts(&container, &description, checksums, error);
    json_decref(description);
    json_decref(container.header);
    return status;
}
