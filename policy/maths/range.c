#include "policy/maths/range.h"

#include <math.h>

#define KILOMETRES_A_DEGREE 111.2

// A range is only a box, and birds wander, so the weight falls slowly: by 1/e at this distance.
#define REACH_KILOMETRES 800

// So an image that is over 98% sure of a stray still gives it first place.
#define LEAST_WEIGHT 0.02

static double degrees_east(double from, double to) {
    return fmod(to - from + 720, 360);
}

double hn_range_weight(const hunch_model *model, size_t label, const hunch_origin *place) {
    const hn_entry *entry = hn_label_entry(model, label);
    const hn_area a = entry ? entry->area : (hn_area){0};
    if (!place->placed || (a.south == 0 && a.north == 0 && a.west == 0 && a.east == 0)) {
        return 1;
    }
    const double width = a.east - a.west == 360 ? 360 : degrees_east(a.west, a.east);
    const double past = degrees_east(a.west, place->longitude);
    const double across =
        fmax(fmin(past - width, 360 - past), 0) * cos(place->latitude * M_PI / 180);
    const double along = fmax(fmax(a.south - place->latitude, place->latitude - a.north), 0);
    const double far = hypot(across, along) * KILOMETRES_A_DEGREE / REACH_KILOMETRES;
    return LEAST_WEIGHT + (1 - LEAST_WEIGHT) * exp(-far * far);
}
