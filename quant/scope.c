#include "quant/scope.h"

#include <string.h>

static hunch_status read_age(const hn_yaml *node, double least, double *age, hunch_error *error) {
    HN_TRY(hn_yaml_number(node, age, error));
    if (node && (*age < least || *age > 200)) {
        return hn_yaml_invalid(node, error, "%s must be in years, from %s to 200, not %s",
                               node->key, hn_format_number(least, 0).text, node->text);
    }
    return HUNCH_OK;
}

static hunch_status read_typical(const hn_yaml *node, hunch_model *model, hunch_error *error) {
    if (node->kind != HN_YAML_LIST || node->count != HN_GRID_SIDE) {
        return hn_yaml_invalid(node, error, "typical must be %d rows of %d numbers", HN_GRID_SIDE,
                               HN_GRID_SIDE);
    }
    float *grid = NULL;
    HN_TRY(HN_ALLOC(&model->arena, grid, HN_GRID_BLOCKS, error));
    for (size_t y = 0; y < HN_GRID_SIDE; y++) {
        double row[HN_GRID_SIDE] = {0};
        HN_TRY(hn_yaml_numbers(&node->items[y], row, HN_GRID_SIDE, error));
        for (size_t x = 0; x < HN_GRID_SIDE; x++) {
            if (row[x] < 0 || row[x] > 100) {
                return hn_yaml_invalid(&node->items[y], error,
                                       "a brightness must be from 0 to 100");
            }
            grid[y * HN_GRID_SIDE + x] = (float)(row[x] / 100);
        }
    }
    model->typical = (hn_floats){grid, HN_GRID_BLOCKS};
    return HUNCH_OK;
}

hunch_status hn_scope_read(const hn_yaml *root, hunch_model *model, hunch_error *error) {
    hn_preprocessing *p = &model->preprocessing;
    for (hn_tag tag = 0; tag < HN_TAG_COUNT; tag++) {
        const hn_yaml *node = hn_yaml_optional(root, hn_tag_names[tag]);
        hn_codes *codes = &p->expected[tag];
        if (node) {
            HN_TRY(hn_yaml_texts(node, &model->arena, &codes->codes, &codes->count, error));
            HN_TRY(hn_yaml_at(node, hn_codes_check(*codes, tag, error), error));
        }
    }
    HN_TRY(read_age(hn_yaml_optional(root, "min_age"), 0, &p->min_age, error));
    HN_TRY(read_age(hn_yaml_optional(root, "max_age"), p->min_age, &p->max_age, error));
    const hn_yaml *typical = hn_yaml_optional(root, "typical");
    return typical ? read_typical(typical, model, error) : HUNCH_OK;
}

void hn_scope_copy(const hunch_model *from, hunch_model *to) {
    memcpy(to->preprocessing.expected, from->preprocessing.expected,
           sizeof to->preprocessing.expected);
    to->preprocessing.min_age = from->preprocessing.min_age;
    to->preprocessing.max_age = from->preprocessing.max_age;
    to->typical = from->typical;
}
