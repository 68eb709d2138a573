// A policy file's `place`.
#include "core/origin.h"
#include "policy/file/sections.h"

// As a map gives it to be pasted, without the brackets: 42.48, -76.45
static bool read_pasted(const char *text, double degrees[2]) {
    char parts[2][32];
    return sscanf(text, "%31[^, ] , %31s %c", parts[0], parts[1], &(char){0}) == 2 &&
           hn_parse_number(parts[0], &degrees[0]) && hn_parse_number(parts[1], &degrees[1]);
}

hunch_status hn_place_read(const hn_yaml *node, hunch_policy *policy, hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    if (!policy->model->entries && !policy->model->keeps_origin) {
        return hn_yaml_invalid(node, error, "the model \"%s\" has no ranges, so no use for a place",
                               policy->model->name);
    }
    double degrees[2] = {0};
    const bool read = node->kind == HN_YAML_SCALAR
                          ? read_pasted(node->text, degrees)
                          : hn_yaml_numbers(node, degrees, 2, NULL) == HUNCH_OK;
    if (!read || !hn_origin_place(&policy->place, degrees[0], degrees[1])) {
        return hn_yaml_invalid(
            node, error,
            "place must be degrees north, from -90 to 90, and east, from -180 to "
            "180, with decimal points, such as [42.48, -76.45]");
    }
    return HUNCH_OK;
}

void hn_place_write(const hunch_policy *policy, hn_yaml_writer *w) {
    if (policy->place.placed) {
        hn_yaml_put_numbers(w, "place", (double[]){policy->place.latitude, policy->place.longitude},
                            2);
    }
}
