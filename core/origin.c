#include "core/origin.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DATE "[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-6][0-9]"
#define ZONE "[-+][01][0-9]:[0-5][0-9]"

static bool is_on_the_map(double latitude, double longitude) {
    return fabs(latitude) <= 90 && fabs(longitude) <= 180;
}

bool hn_origin_place(hunch_origin *origin, double latitude, double longitude) {
    origin->placed = is_on_the_map(latitude, longitude);
    origin->latitude = origin->placed ? round(latitude * 1e5) / 1e5 : 0;
    origin->longitude = origin->placed ? round(longitude * 1e5) / 1e5 : 0;
    return origin->placed;
}

void hn_origin_date(hunch_origin *origin, time_t moment) {
    struct tm local = {0};
    localtime_r(&moment, &local);
    const int minutes = abs((int)local.tm_gmtoff) / 60;
    const size_t length = strftime(origin->time, sizeof origin->time, "%FT%T", &local);
    snprintf(origin->time + length, sizeof origin->time - length, "%c%02d:%02d",
             local.tm_gmtoff < 0 ? '-' : '+', minutes / 60 % 100, minutes % 60);
}

// Gives what follows the seconds, or NULL. strptime alone would take other forms too.
static const char *read_clock(const char *text, struct tm *clock) {
    const bool sound = fnmatch(DATE, text, 0) == 0 || fnmatch(DATE "Z", text, 0) == 0 ||
                       fnmatch(DATE ZONE, text, 0) == 0;
    const char *zone = sound ? strptime(text, "%Y-%m-%dT%H:%M:%S", clock) : NULL;
    return zone && (!*zone || strptime(zone, "%z", clock)) ? zone : NULL;
}

bool hn_time_parse(const char *text, time_t *moment) {
    struct tm clock = {.tm_isdst = -1};
    const char *zone = read_clock(text, &clock);
    const long ahead = clock.tm_gmtoff;
    *moment = !zone ? 0 : *zone ? timegm(&clock) - ahead : mktime(&clock);
    return zone != NULL;
}

hunch_status hn_origin_check(const hunch_origin *origin, hunch_error *error) {
    if (*origin->time && (!memchr(origin->time, 0, sizeof origin->time) ||
                          !read_clock(origin->time, &(struct tm){0}))) {
        return hn_invalid(error, "a time must be written as 2026-03-14T09:26:53+01:00");
    }
    return origin->placed && !is_on_the_map(origin->latitude, origin->longitude)
               ? hn_invalid(error, "a place needs a latitude from -90 to 90, and then a longitude "
                                   "from -180 to 180")
               : HUNCH_OK;
}
