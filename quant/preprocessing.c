#include "quant/preprocessing.h"

#include <float.h>

// One number for both, or [height, width].
static hunch_status read_size(const hn_yaml *node, size_t *height, size_t *width,
                              hunch_error *error) {
    if (!node || node->kind != HN_YAML_LIST) {
        HN_TRY(hn_yaml_whole(node, 1, HN_MAX_INPUT_SIDE, height, error));
        *width = *height;
        return HUNCH_OK;
    }
    if (node->count != 2) {
        return hn_yaml_invalid(node, error, "%s must be a number or [height, width]", node->key);
    }
    HN_TRY(hn_yaml_whole(&node->items[0], 1, HN_MAX_INPUT_SIDE, height, error));
    return hn_yaml_whole(&node->items[1], 1, HN_MAX_INPUT_SIDE, width, error);
}

// One number for all channels, or a list that also says how many there are.
static hunch_status read_channels(const hn_yaml *node, double least, float values[3],
                                  size_t *channels, hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    double numbers[3] = {0};
    const size_t count = node->kind == HN_YAML_LIST ? node->count : 0;
    if (node->kind != HN_YAML_LIST) {
        HN_TRY(hn_yaml_number(node, numbers, error));
    } else if ((count == 1 || count == 3) && (!*channels || *channels == count)) {
        HN_TRY(hn_yaml_numbers(node, numbers, count, error));
        *channels = count;
    } else {
        return hn_yaml_invalid(node, error, "mean and std must list 1 number each, or 3 each");
    }
    for (size_t c = 0; c < 3; c++) {
        const double number = numbers[count == 3 ? c : 0];
        if (number < least || number > FLT_MAX) {
            return hn_yaml_invalid(node, error, "%s must be %s", node->key,
                                   least > 0 ? "above 0" : "finite");
        }
        values[c] = (float)number;
    }
    return HUNCH_OK;
}

hunch_status hn_preprocessing_read(const hn_yaml *node, hn_preprocessing *image,
                                   hunch_error *error) {
    static const char *const keys[] = {"resize", "crop", "filter", "mean", "std", "window"};
    *image = (hn_preprocessing){.std = {1, 1, 1}};
    HN_TRY(hn_yaml_keys(node, HN_NAMES(keys, HN_COUNT(keys)), error));
    const hn_yaml *resize = hn_yaml_optional(node, "resize");
    if (resize && resize->kind == HN_YAML_LIST) {
        HN_TRY(read_size(resize, &image->resize_height, &image->resize_width, error));
    } else {
        HN_TRY(hn_yaml_whole(resize, 1, HN_MAX_INPUT_SIDE, &image->shorter_side, error));
    }
    HN_TRY(read_size(hn_yaml_optional(node, "crop"), &image->height, &image->width, error));
    size_t filter = HN_FILTER_BILINEAR;
    HN_TRY(hn_yaml_choice(hn_yaml_optional(node, "filter"),
                          HN_NAMES(hn_filter_names, HN_FILTER_COUNT), "filter", &filter, error));
    image->filter = (hn_filter)filter;
    bool windowed = true;
    HN_TRY(hn_yaml_bool(hn_yaml_optional(node, "window"), &windowed, error));
    image->unwindowed = !windowed;
    HN_TRY(read_channels(hn_yaml_optional(node, "mean"), -FLT_MAX, image->mean, &image->channels,
                         error));
    return read_channels(hn_yaml_optional(node, "std"), 1e-6, image->std, &image->channels, error);
}
