// `ask --record`: naming a case, resuming it and saving it.
#ifndef HUNCH_TOOLS_HUNCH_CASE_RECORDING_H
#define HUNCH_TOOLS_HUNCH_CASE_RECORDING_H

#include "tools/hunch/case/views.h"

enum {
    CLI_RECORD_FILE,
    CLI_RECORD_CASE,
    CLI_RECORD_BY,
    CLI_RECORD_UNFINISHED,
    CLI_RECORD_RESUME,
    CLI_RECORD_AFRESH,
    CLI_RECORD_FLAG_COUNT
};

// clang-format off
#define CLI_RECORD_FLAGS \
    {.name = "record", .value = "FILE", .type = CLI_OUTPUT, \
     .help = "Append the case to this file, as a line of JSON"}, \
    {.name = "case", .value = "ID", .help = "What its record calls the case"}, \
    {.name = "by", .value = "NAME", .help = "Who answered, for the record"}, \
    {.name = "unfinished", .help = "Record it as waiting for someone to resume"}, \
    {.name = "resume", .help = "Carry on from the case's last record, even a finished one"}, \
    {.name = "afresh", .help = "Start again, even if the case has an unfinished record"}
// clang-format on

// Set `flags`, and free the store afterwards.
typedef struct cli_recording {
    const cli_value *flags; // The values of CLI_RECORD_FLAGS.
    hn_store *store;        // NULL without --record.
    hn_open_case draft;
} cli_recording;

// Gives the exit status for bad usage, having said why, or else CLI_EXIT_OK.
int cli_check_record_flags(const cli_value *flags);

// Starts or resumes the case of these named views, once the file is known to take records.
hunch_status cli_start_recorded_case(cli_recording *recording, cli_inputs *inputs, cli_views *views,
                                     hunch_error *error);

// Keeps the answers so far where a kill or a power cut cannot lose them. It warns if it fails.
void cli_keep_draft(cli_recording *recording, const cli_inputs *inputs);

// What became of a case's record.
typedef struct cli_receipt {
    const char *path; // NULL if none was asked for.
    hunch_case_state state;
    bool saved;
    hunch_error error; // Why not.
} cli_receipt;

// A case whose replies were `cut_off` by the end of input is unfinished.
cli_receipt cli_save_case(const cli_recording *recording, const cli_inputs *inputs, bool cut_off);

#endif
