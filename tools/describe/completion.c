#include <string.h>

#include "tools/describe/describe.h"

// The script is a function with a `case` on the command, and then this. Each branch sets `flags`;
// `takes`, which gives for a flag with a value what completes that value; and the same for the
// first `operand`. That is a list of words, MODEL, or nothing for a file. `first` is that operand's
// place.
static const char closing[] =
    "    local word=$2 before=$3 words=\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    if ((COMP_CWORD < first)) || [[ $commands && $before == help ]]; then\n"
    "        words=\"$commands --help --version\"\n"
    "    elif [[ ${takes[${before:-.}]+set} ]]; then\n"
    "        words=${takes[$before]}\n"
    "    elif [[ $word == -* ]]; then\n"
    "        words=\"$flags --help\"\n"
    "    elif ((COMP_CWORD == first)); then\n"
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
    "}\n";

static void write_completions(FILE *stream, const cli_flag *flag) {
    fputs(flag->value && strcmp(flag->value, "MODEL") == 0 ? "'MODEL" : "'", stream);
    for (size_t i = 0; i < flag->choice_count; i++) {
        fprintf(stream, "%s%s", i ? " " : "", flag->choices[i]);
    }
    fputc('\'', stream);
}

static void write_branch(FILE *stream, const cli_command *command) {
    fprintf(stream, "    %s)\n        operand=", command->name ? command->name : "*");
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
    fputs(command->name ? "" : "\n        flags+=' --version'", stream);
    fputs("\n        ;;\n", stream);
}

hunch_status cli_write_completion(FILE *stream, const void *context, hunch_error *error) {
    (void)context;
    (void)error;
    const cli_program *program = &cli_this_program;
    fprintf(stream,
            "# Completion of %s's arguments, for Bash.\n"
            "_%s() {\n"
            "    local commands flags operand first=%d\n"
            "    local -A takes\n"
            "    case ${COMP_WORDS[1]} in\n",
            program->name, program->name, cli_only_command() ? 1 : 2);
    for (size_t i = 0; i < program->command_count; i++) {
        write_branch(stream, program->commands[i]);
    }
    fputs("    esac\n", stream);
    for (size_t i = 0; i < program->command_count && !cli_only_command(); i++) {
        fprintf(stream, "    commands+=' %s'\n", program->commands[i]->name);
    }
    fprintf(stream, "%scomplete -o default -F _%s %s\n", closing, program->name, program->name);
    return HUNCH_OK;
}
