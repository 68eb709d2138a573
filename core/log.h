#ifndef HUNCH_CORE_LOG_H
#define HUNCH_CORE_LOG_H

#include "core/error.h"
#include "hunch/log.h"

void hn_log(hunch_log_level level, const char *format, ...) HN_PRINTF(2, 3);

#endif
