// Times and places, as a hunch_origin has them.
#ifndef HUNCH_CORE_ORIGIN_H
#define HUNCH_CORE_ORIGIN_H

#include <time.h>

#include "core/error.h"
#include "hunch/subject.h"

// Rounds the place to about a metre, so that a record holds it exactly. False if it is off the map.
bool hn_origin_place(hunch_origin *origin, double latitude, double longitude);

// Sets its time to a moment by this machine's clock and zone.
void hn_origin_date(hunch_origin *origin, time_t moment);

// The moment that a time names, in this machine's zone if it has none. False if it is no time.
bool hn_time_parse(const char *text, time_t *moment);

hunch_status hn_origin_check(const hunch_origin *origin, hunch_error *error);

#endif
