// Running another program without the host noticing: it gets no SIGCHLD or other signal, its wait()
// never sees the child, what it does with SIGCHLD does not matter, and none of its files is shared.
#ifndef HUNCH_RUNTIME_IMAGE_ISOLATE_H
#define HUNCH_RUNTIME_IMAGE_ISOLATE_H

#include "core/file.h"

// How a program ended, as a shell reports it.
enum {
    HN_EXIT_NOT_STARTED = 127, // It is not there, cannot be run, or lacks a library.
    HN_EXIT_SIGNAL = 128,      // Plus the signal's number.
};

typedef struct hn_input {
    const unsigned char *data;
    size_t size;
    size_t given; // The program sees zeros from here on, which cost nothing.
} hn_input;

typedef struct hn_outcome {
    int exit;
    hn_mapping output; // For the caller to unmap. Only after an exit of 0.
} hn_outcome;

// Gives the program a copy of `input`, in a file in memory, as its standard input, and waits for
// it. The output is what it leaves in that file. A name without a slash is looked for in PATH.
hunch_status hn_run_isolated(char *const arguments[], hn_input input, hn_outcome *outcome,
                             hunch_error *error);

#endif
