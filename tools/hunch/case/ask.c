// hunch ask: the rollout, with a person or a program giving the answers.
#include "tools/hunch/case/ask.h"

#include <signal.h>
#include <string.h>

#include "core/model/catalogue.h"
#include "core/text/typed.h"
#include "policy/session/session.h"
#include "tools/common/output.h"
#include "tools/hunch/case/answers.h"
#include "tools/hunch/case/interrupt.h"

enum {
    MODEL,
    IMAGES,
    POLICY,
    BUDGET,
    SET,
    ACTUALLY,
    REGION,
    FLIP,
    FORCE,
    DESCRIBE,
    THREADS,
    JSON,
    DICOM,
    RECORD
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [IMAGES] = {.value = "IMAGE",
                .repeats = true,
                .help =
                    "Views of one subject, a study's folder, or none to describe it. - is standard "
                    "input, and answers then come from /dev/tty"},
    [POLICY] = CLI_POLICY_FLAG,
    [BUDGET] = {.name = "budget",
                .value = "B",
                .type = CLI_NUMBER,
                .help = "The most that the answers may cost in all (default: the policy's)"},
    [SET] = CLI_SET_FLAG,
    [ACTUALLY] =
        {.name = "actually",
         .value = "LABEL",
         .help =
             "Ask nothing, and record that it is this, or \"no bird\". With --resume it corrects a saved case"},
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
    [FORCE] = CLI_FORCE_FLAG,
    [DESCRIBE] = {.name = "describe",
                  .help = "If no subject is found, go on from your description"},
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = {.name = "json", .help = "Write and read one JSON object a line"},
    [DICOM] = CLI_DICOM_FLAG,
    [RECORD] = CLI_RECORD_FLAGS,
};

enum {
    LONGEST_REPLY = 1 << 17, // Bytes. Enough for every option of the largest question.
};

// Reads a line into `buffer` and gives it trimmed, or NULL at the end of input.
static hunch_status read_line(cli_conversation *talk, char *buffer, char **line,
                              hunch_error *error) {
    size_t length = 0;
    int byte = 0;
    talk->line_number++;
    while ((byte = getc(talk->replies)) != EOF && byte != '\n') {
        if (length == LONGEST_REPLY) {
            return hn_fail(error, HUNCH_ERROR_LIMIT, "%s:%zu: the line is longer than %d bytes",
                           talk->replies_name, talk->line_number, LONGEST_REPLY);
        }
        buffer[length++] = (char)(byte ? byte : '\1'); // A zero would hide the rest of the line.
    }
    if (ferror(talk->replies)) {
        return hn_fail_errno(error, talk->replies_name);
    }
    buffer[length] = '\0';
    *line = byte == EOF && length == 0 ? NULL : hn_text_trim(buffer);
    return HUNCH_OK;
}

static hunch_status understand(const cli_conversation *talk, const cli_dialect *dialect,
                               const hunch_choice *choice, char *line, cli_reply *reply,
                               hunch_error *error) {
    const size_t question = choice ? choice->question : HUNCH_NOT_FOUND;
    HN_TRY(dialect->parse(hunch_model_question(talk->inputs.model, question), line, reply, error));
    if (reply->action == CLI_UNDO && cli_answered(talk) == 0) {
        return hn_invalid(error, "there is no answer to undo");
    }
    return reply->action == CLI_CORRECT
               ? hunch_session_correct(talk->inputs.session, reply->label, error)
               : HUNCH_OK;
}

// Reads lines until one makes sense. The end of input means stop, as does an empty line if there
// is no question.
static hunch_status await_reply(cli_conversation *talk, const cli_dialect *dialect,
                                const hunch_choice *choice, char *buffer, cli_reply *reply,
                                hunch_error *error) {
    for (;;) {
        char *line = NULL;
        if (dialect->prompt) {
            dialect->prompt(talk);
        }
        HN_TRY(cli_flush(error));
        HN_TRY(read_line(talk, buffer, &line, error));
        if (dialect->heard) {
            dialect->heard(talk, line);
        }
        if (!line || (!choice && !*line)) {
            talk->cut_off = choice != NULL;
            *reply = (cli_reply){.action = CLI_STOP};
            return HUNCH_OK;
        }
        if (*line) {
            hunch_error why;
            if (understand(talk, dialect, choice, line, reply, &why) == HUNCH_OK) {
                return HUNCH_OK;
            }
            HN_TRY(dialect->refuse(talk, choice, why.message, error));
        }
    }
}

static hunch_status converse(cli_conversation *talk, const cli_dialect *dialect,
                             hunch_error *error) {
    hunch_session *session = talk->inputs.session;
    char *buffer = NULL;
    HN_TRY(HN_ALLOC(&talk->inputs.arena, buffer, LONGEST_REPLY + 1, error));
    cli_reply reply = {.action = CLI_ANSWER};
    while (reply.action != CLI_STOP && !hunch_session_correction(session)) {
        hunch_choice choice = {0};
        const bool asks = hunch_session_next(session, &choice);
        if (asks) {
            HN_TRY(dialect->ask(talk, &choice, error));
        } else if (!dialect->offer_change || !dialect->offer_change(talk)) {
            break;
        }
        HN_TRY(await_reply(talk, dialect, asks ? &choice : NULL, buffer, &reply, error));
        if (reply.action == CLI_ANSWER) {
            HN_TRY(hunch_session_answer(session, choice.question, reply.answer, error));
        } else if (reply.action == CLI_UNDO) {
            hunch_session_undo(session);
        }
        if (reply.action != CLI_STOP) {
            cli_keep_draft(&talk->recording, &talk->inputs);
        }
    }
    return HUNCH_OK;
}

static hunch_status open_replies(cli_conversation *talk, const cli_value *images,
                                 hunch_error *error) {
    bool taken = false;
    for (size_t i = 0; i < images->count; i++) {
        taken |= strcmp(images->all[i].text, "-") == 0;
    }
    talk->replies_name = taken ? "/dev/tty" : "standard input";
    talk->replies = taken ? fopen(talk->replies_name, "re") : stdin;
    if (!talk->replies) {
        return hn_fail(error, HUNCH_ERROR_IO,
                       "standard input holds the image, and there is no terminal to read answers "
                       "from; give the image as a file");
    }
    return HUNCH_OK;
}

static hunch_status start(cli_conversation *talk, const cli_value *args, hunch_error *error) {
    cli_inputs *inputs = &talk->inputs;
    cli_views *views = &talk->views;
    views->named = args[RECORD].given;
    views->archived = args[DICOM].given;
    views->describes = args[DESCRIBE].given;
    const hunch_image how = {
        .region = args[REGION].region, .flip = args[FLIP].given, .force = args[FORCE].given};
    HN_TRY(args[IMAGES].given ? cli_open_engine(inputs, args[THREADS].integer, error) : HUNCH_OK);
    HN_TRY(cli_open_views(views, &args[IMAGES], how, &inputs->arena, error));
    HN_TRY(views->named ? cli_start_recorded_case(&talk->recording, inputs, views, error)
                        : cli_start_views(inputs, views, error));
    return cli_begin_archiving(&talk->archiving, inputs, views, error);
}

static hunch_status ask(cli_conversation *talk, const cli_value *args, hunch_error *error) {
    cli_inputs *inputs = &talk->inputs;
    cli_settings settings;
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    HN_TRY(cli_open_policy(inputs, args[POLICY].text, error));
    if (!inputs->policy_path && !hunch_model_has_policy(inputs->model)) {
        cli_warn("%s has no policy inside or beside it, so questions come from untuned CooP",
                 inputs->model_path);
    }
    HN_TRY(cli_parse_settings(inputs, &args[SET], &settings, error));
    HN_TRY(cli_open_session(inputs, error));
    HN_TRY(open_replies(talk, &args[IMAGES], error));
    if (args[RECORD].given) {
        signal(SIGPIPE, SIG_IGN); // A reader that goes away must not take the case with it.
    }
    HN_TRY(start(talk, args, error));
    HN_TRY(cli_apply_settings(inputs, settings, error));
    HN_TRY(args[ACTUALLY].given ? hunch_session_correct(inputs->session, args[ACTUALLY].text, error)
                                : HUNCH_OK);
    HN_TRY(args[RECORD].given ? cli_defer_interrupts(talk->replies, error) : HUNCH_OK);
    if (args[BUDGET].given) {
        HN_TRY(hunch_session_set_budget(inputs->session, args[BUDGET].number, error));
    }
    talk->given = hunch_session_step_count(inputs->session);
    const cli_dialect *dialect = args[JSON].given ? &cli_json_dialect : &cli_text_dialect;
    const hunch_status talked = converse(talk, dialect, error);

    if (hunch_session_correction(inputs->session) && inputs->model->entries &&
        !inputs->session->correction.scientific_name &&
        !hn_model_is_nothing(inputs->model, hunch_session_correction(inputs->session))) {
        cli_warn("\"%s\" is no species in the model's catalogue",
                 hunch_session_correction(inputs->session));
    }

    // So that no answer is lost, a case is saved even if the conversation broke down, and its
    // result is shown even if it could not be saved.
    talk->receipt = cli_save_case(&talk->recording, inputs, talk->cut_off || talked != HUNCH_OK);
    HN_TRY(talked);
    hunch_error unwritten = {0};
    if (talk->receipt.state == HUNCH_CASE_FINISHED) {
        cli_archive(&talk->archiving, inputs, &unwritten);
    } else if (args[DICOM].given) {
        cli_warn("the case is unfinished, so it has no DICOM results");
    }
    HN_TRY(dialect->conclude(talk, error));
    *error = talk->receipt.error.status != HUNCH_OK ? talk->receipt.error : unwritten;
    return error->status;
}

static int run(const cli_value *args) {
    if (args[IMAGES].count > HUNCH_MAX_VIEWS) {
        return cli_bad_usage("past the limit of %d images in a case", HUNCH_MAX_VIEWS);
    }
    if (!args[IMAGES].given && (args[REGION].given || args[FLIP].given)) {
        return cli_bad_usage("--region and --flip need an IMAGE");
    }
    if (!args[IMAGES].given && args[RECORD + CLI_RECORD_RESUME].given &&
        !args[RECORD + CLI_RECORD_CASE].given) {
        return cli_bad_usage("--resume needs the case's IMAGE, or for a description its --case");
    }
    if (args[ACTUALLY].given && !args[RECORD].given) {
        return cli_bad_usage("--actually needs --record FILE");
    }
    if (cli_check_record_flags(args + RECORD) != CLI_EXIT_OK) {
        return CLI_EXIT_USAGE;
    }
    cli_conversation talk = {.recording.flags = args + RECORD,
                             .archiving.folder = args[DICOM].text};
    hunch_error error;
    const int exit_status = cli_report(ask(&talk, args, &error), &error);
    if (talk.replies && talk.replies != stdin) {
        fclose(talk.replies);
    }
    cli_free_views(&talk.views);
    hn_store_free(talk.recording.store);
    cli_close(&talk.inputs);
    cli_obey_interrupts();
    return exit_status;
}

const cli_command cli_ask_command = {
    .name = "ask",
    .summary = "Label images or a description, asking the questions that are worth their cost",
    .details = "Answer with the options' numbers or names, such as 1 3 or black, white.\n"
               "Add guessing, probably or definitely to say how sure you are.\n"
               "If you know the label, type: actually Blue Jay\n"
               "With --json, reply to each question with {\"answer\": [\"black\"]}, where [] is\n"
               "none and null is cannot tell, or with {\"undo\": true}, {\"stop\": true}\n"
               "or {\"actually\": \"Blue Jay\"}.\n"
               "The end of input gives the result so far.\n",
    CLI_FLAGS(flags),
    .run = run,
};
