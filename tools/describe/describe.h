// A program's table of commands, written out for other programs to read.
#ifndef HUNCH_TOOLS_DESCRIBE_DESCRIBE_H
#define HUNCH_TOOLS_DESCRIBE_DESCRIBE_H

#include "core/file.h"
#include "tools/common/command.h"

hn_writer cli_write_manual;     // Its man page, in troff.
hn_writer cli_write_completion; // For Bash.

#endif
