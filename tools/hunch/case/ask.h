// The two ways that `ask` talks: to a person, and to a program.
#ifndef HUNCH_TOOLS_HUNCH_CASE_ASK_H
#define HUNCH_TOOLS_HUNCH_CASE_ASK_H

#include "tools/hunch/case/archiving.h"
#include "tools/hunch/case/recording.h"

typedef enum cli_action {
    CLI_ANSWER,
    CLI_UNDO,
    CLI_STOP,
    CLI_CORRECT,
} cli_action;

typedef struct cli_reply {
    cli_action action;
    hunch_answer answer;
    const char *label; // Of a correction, in the line.
} cli_reply;

typedef struct cli_conversation {
    cli_inputs inputs;
    size_t given; // The session's first steps came from --set or --resume, and cannot be undone.
    FILE *replies;
    const char *replies_name;
    size_t line_number; // Of the last reply.
    bool cut_off;       // Input ended while a question stood.
    cli_recording recording;
    cli_receipt receipt;
    cli_views views;
    cli_archiving archiving;
} cli_conversation;

// How many questions have been answered so far.
static inline size_t cli_answered(const cli_conversation *talk) {
    return hunch_session_step_count(talk->inputs.session) - talk->given;
}

typedef struct cli_dialect {
    hunch_status (*ask)(const cli_conversation *talk, const hunch_choice *choice,
                        hunch_error *error);

    // At the end, offers to take back the last answer or to correct the label, or returns false if
    // it makes no offer. May be NULL.
    bool (*offer_change)(const cli_conversation *talk);

    // Invites a reply, and is told the line that came, or NULL at the end. Either may be NULL.
    void (*prompt)(const cli_conversation *talk);
    void (*heard)(const cli_conversation *talk, const char *line);

    // Reads a line that is trimmed and not empty, and may overwrite it. After such an offer,
    // there is no question here and no choice below.
    hunch_status (*parse)(const hunch_question *question, char *line, cli_reply *reply,
                          hunch_error *error);

    // Says why a reply was not taken. The question stands.
    hunch_status (*refuse)(const cli_conversation *talk, const hunch_choice *choice,
                           const char *message, hunch_error *error);

    hunch_status (*conclude)(const cli_conversation *talk, hunch_error *error);
} cli_dialect;

extern const cli_dialect cli_text_dialect, cli_json_dialect;

#endif
