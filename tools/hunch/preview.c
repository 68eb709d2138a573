#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/image/image.h"
#include "tools/hunch/inputs.h"
#include "tools/hunch/output.h"

enum {
    IMAGE,
    OUTPUT,
    MODEL,
    REGION,
    FLIP
};

static const cli_flag flags[] = {
    [IMAGE] = {.value = "IMAGE", .required = true, .help = "An image, or - for standard input"},
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "OUT.png",
                .required = true,
                .help = "The 8-bit PNG file to write, or - for standard output"},
    [MODEL] = {.name = "model", .value = "MODEL", .help = "Resize and crop as this model does"},
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
};

static hunch_status preview(const cli_value *args, cli_inputs *inputs, hn_bytes *bytes,
                            hn_image_job *job, hunch_error *error) {
    if (args[MODEL].given) {
        HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
        if (!hunch_model_has_backbone(inputs->model)) {
            return hn_invalid(error, "%s: a head-only model takes no image", args[MODEL].text);
        }
        job->preprocessing = &inputs->model->preprocessing;
    }
    hunch_image *image = NULL;
    HN_TRY(HN_ALLOC(&inputs->arena, image, 1, error));
    HN_TRY(cli_open_image(args[IMAGE].text, image, bytes, error));
    image->region = args[REGION].region;
    image->flip = args[FLIP].given;
    job->image = image;
    HN_TRY(hn_image_decode(job, error));
    HN_TRY(hn_image_resize(job, error));
    return strcmp(args[OUTPUT].text, "-") == 0
               ? hn_png_write(stdout, &job->picture, error)
               : hn_file_replace(args[OUTPUT].text, hn_png_write, &job->picture, error);
}

static int run(const cli_value *args) {
    if (strcmp(args[OUTPUT].text, "-") == 0 && isatty(STDOUT_FILENO)) {
        return cli_bad_usage("standard output is a terminal; pipe it, or name a file after -o");
    }
    if (cli_same_file(args[OUTPUT].text, args[IMAGE].text) ||
        (args[MODEL].given && cli_same_file(args[OUTPUT].text, args[MODEL].text))) {
        return cli_bad_usage("%s is an input; name another file after -o", args[OUTPUT].text);
    }
    cli_inputs inputs = {0};
    hn_bytes bytes = {0};
    hn_image_job job = {0};
    hunch_error error;
    const hunch_status status = preview(args, &inputs, &bytes, &job, &error);
    hn_arena_free(&job.arena);
    free(bytes.data);
    cli_close(&inputs);
    return cli_report(status, &error);
}

const cli_command cli_preview_command = {
    .name = "preview",
    .summary = "Write an image as it is decoded, or as a model sees it",
    CLI_FLAGS(flags),
    .run = run,
};
