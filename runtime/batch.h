// The backbone over many images.
#ifndef HUNCH_RUNTIME_BATCH_H
#define HUNCH_RUNTIME_BATCH_H

#include "core/model/batch.h"

// Each thread has an engine of its own, so that decoding runs in parallel too.
hn_batch_runner hn_run_batch;

#endif
