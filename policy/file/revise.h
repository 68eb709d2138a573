// Changing settings in a YAML file that a person wrote, and keeping what they wrote.
#ifndef HUNCH_POLICY_FILE_REVISE_H
#define HUNCH_POLICY_FILE_REVISE_H

#include "core/file.h"

typedef struct hn_revision {
    hn_mapping file; // May be empty.
    // Its settings and the new ones, both as one writer spells them. Under a top-level key where
    // they are the same, the file's text stands. With no `before`, only its comments do.
    const char *before, *after;
    const char *heading; // A comment to begin with, or NULL. It replaces that of the last tuning.
} hn_revision;

hn_writer hn_revision_write;

#endif
