// The table of commands, written out for other programs to read.
#ifndef HUNCH_TOOLS_HUNCH_DESCRIBE_DESCRIBE_H
#define HUNCH_TOOLS_HUNCH_DESCRIBE_DESCRIBE_H

#include "core/file.h"
#include "tools/hunch/command.h"

hn_writer cli_write_manual;     // hunch(1), in troff.
hn_writer cli_write_completion; // For Bash.

#endif
