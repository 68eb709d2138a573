#include <string.h>

#include "tools/hunch/describe/describe.h"

// The script is a `case` on the command, between these two. Each branch sets `flags`; `takes`,
// which gives for a flag with a value what completes that value; and the same for the first
// `operand`. That is a list of words, MODEL, or nothing for a file.
static const char opening[] = "# Completion of hunch's commands, flags and models, for Bash.\n"
                              "_hunch() {\n"
                              "    local commands flags operand\n"
                              "    local -A takes\n"
                              "    case ${COMP_WORDS[1]} in\n";

static const char closing[] =
    "    local word=$2 before=$3 words=\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    if ((COMP_CWORD == 1)) || [[ $before == help ]]; then\n"
    "        words=\"$commands --help --version\"\n"
    "    elif [[ ${takes[${before:-.}]+set} ]]; then\n"
    "        words=${takes[$before]}\n"
    "    elif [[ $word == -* ]]; then\n"
    "        words=\"$flags --help\"\n"
    "    elif ((COMP_CWORD == 2)); then\n"
    "        words=$operand\n"
    "    fi\n"
    "    COMPREPLY=()\n"
    "    if [[ $words != MODEL ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "        return\n"
    "    fi\n"
    "    local folders folder file name\n"
    "    IFS=: read -ra folders <<<\"${HUNCH_MODELS:-}\"\n"
    "    for folder in \"${folders[@]}\" \"${BASH_SOURCE[0]%/*}/../../hunch/models\"; do\n"
    "        for file in \"$folder/$word\"*/*.hunch; do\n"
    "            name=${file##*/} name=${name%.hunch}\n"
    "            [[ $file != \"$folder/$name/$name.hunch\" || ! -f $file ]] || COMPREPLY+=(\"$name\")\n"
    "        done\n"
    "    done\n"
    "    compopt -o filenames 2>/dev/null\n"
    "    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -X '!*.hunch' -- \"$word\"\n"
    "        compgen -d -- \"$word\")\n"
    "}\n"
    "complete -o default -F _hunch hunch\n";

static void write_completions(FILE *stream, const cli_flag *flag) {
    fputs(flag->value && strcmp(flag->value, "MODEL") == 0 ? "'MODEL" : "'", stream);
    for (size_t i = 0; i < flag->choice_count; i++) {
        fprintf(stream, "%s%s", i ? " " : "", flag->choices[i]);
    }
    fputc('\'', stream);
}

static void write_branch(FILE *stream, const cli_command *command) {
    fprintf(stream, "    %s)\n        operand=", command->name);
    write_completions(stream, &command->flags[0]);
    for (size_t i = 0; i < command->flag_count; i++) {
        const cli_flag *flag = &command->flags[i];
        if (flag->name) {
            fprintf(stream, "\n        flags+=' --%s'", flag->name);
        }
        if (flag->name && flag->value) {
            fprintf(stream, " takes[--%s]=", flag->name);
            write_completions(stream, flag);
        }
    }
    fputs("\n        ;;\n", stream);
}

hunch_status cli_write_completion(FILE *stream, const void *context, hunch_error *error) {
    (void)context;
    (void)error;
    fputs(opening, stream);
    for (size_t i = 0; cli_commands[i]; i++) {
        write_branch(stream, cli_commands[i]);
    }
    fputs("    esac\n", stream);
    for (size_t i = 0; cli_commands[i]; i++) {
        fprintf(stream, "    commands+=' %s'\n", cli_commands[i]->name);
    }
    fputs(closing, stream);
    return HUNCH_OK;
}
