#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/image/image.h"
#include "tools/common/output.h"
#include "tools/common/safe_output.h"
#include "tools/hunch/inputs.h"

enum {
    IMAGE,
    OUTPUT,
    MODEL,
    MAX_SIZE,
    REGION,
    FLIP
};

static const cli_flag flags[] = {
    [IMAGE] = {.value = "IMAGE", .required = true, .help = "An image, or - for standard input"},
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "OUT.png",
                .picture = ".png",
                .required = true,
                .help = "The 8-bit PNG file to write, or - for standard output"},
    [MODEL] = {.name = "model", .value = "MODEL", .help = "Resize and crop as this model does"},
    [MAX_SIZE] = {.name = "max-size",
                  .value = "N",
                  .type = CLI_INTEGER,
                  .positive = true,
                  .help = "Shrink the image until neither side is longer than N pixels"},
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
};

static hunch_status write_preview(const cli_value *args, cli_inputs *inputs, hn_bytes *bytes,
                                  hunch_preview **preview, hunch_error *error) {
    if (args[MODEL].given) {
        HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
        if (!hunch_model_has_backbone(inputs->model)) {
            return hn_invalid(error, "%s: a head-only model takes no image", args[MODEL].text);
        }
        HN_TRY(cli_check_spares(args[OUTPUT].text, inputs->model_path, error));
    }
    HN_TRY(cli_check_spares(args[OUTPUT].text, args[IMAGE].text, error));
    HN_TRY(cli_check_replaceable(args[OUTPUT].text, error));
    hunch_image image = {.region = args[REGION].region, .flip = args[FLIP].given};
    HN_TRY(cli_open_image(args[IMAGE].text, &image, bytes, error));
    const hunch_preview_options options = {.model = inputs->model,
                                           .max_width = args[MAX_SIZE].integer,
                                           .max_height = args[MAX_SIZE].integer};
    HN_TRY(hunch_preview_create(&image, &options, preview, error));
    const hunch_pixels *pixels = &(*preview)->pixels;
    return strcmp(args[OUTPUT].text, "-") == 0
               ? hn_png_write(cli_raw_output(), pixels, error)
               : hn_file_replace(args[OUTPUT].text, hn_png_write, pixels, error);
}

static int run(const cli_value *args) {
    if (strcmp(args[OUTPUT].text, "-") == 0 && isatty(STDOUT_FILENO)) {
        return cli_bad_usage("standard output is a terminal; pipe it, or name a file after -o");
    }
    if (args[MODEL].given && args[MAX_SIZE].given) {
        return cli_bad_usage("give --model or --max-size, not both");
    }
    cli_inputs inputs = {0};
    hn_bytes bytes = {0};
    hunch_preview *preview = NULL;
    hunch_error error;
    const hunch_status status = write_preview(args, &inputs, &bytes, &preview, &error);
    hunch_preview_free(preview);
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
