#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/find/subjects.h"
#include "tools/common/output.h"
#include "tools/common/safe_output.h"
#include "tools/hunch/inputs.h"
#include "tools/hunch/model/draw.h"

enum {
    IMAGE,
    OUTPUT,
    MODEL,
    DRAW,
    MARK,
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
    [MODEL] = {.name = "model",
               .value = "MODEL",
               .help = "Show what this model's backbone is given"},
    [DRAW] = {.name = "draw",
              .help = "Show the whole image instead, with the model's boxes and the parts it sees"},
    [MARK] = {.name = "mark",
              .value = "QUESTION",
              .repeats = true,
              .help = "The same, but of the parts only this question's"},
    [MAX_SIZE] = {.name = "max-size",
                  .value = "N",
                  .type = CLI_INTEGER,
                  .positive = true,
                  .help = "Shrink the image until neither side is longer than N pixels"},
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
};

static bool draws(const cli_value *args) {
    return args[DRAW].given || args[MARK].given;
}

static hunch_status draw(const cli_value *args, cli_inputs *inputs, hunch_image image,
                         hunch_preview **preview, hunch_pixels *pixels, hunch_error *error) {
    const hunch_model *model = inputs->model;
    if (!hunch_model_sees_parts(model) && (args[MARK].given || !hunch_model_finds(model))) {
        return hn_invalid(error, "%s: the model does not say where it sees things",
                          args[MODEL].text);
    }
    bool *marked = NULL;
    HN_TRY(HN_ALLOC(&inputs->arena, marked, model->question_count, error));
    memset(marked, !args[MARK].given, model->question_count);
    for (size_t i = 0; i < args[MARK].count; i++) {
        const size_t question = hunch_model_find_question(model, args[MARK].all[i].text, error);
        HN_TRY(question == HUNCH_NOT_FOUND ? hn_within("--mark", HUNCH_ERROR_INVALID, error)
                                           : HUNCH_OK);
        marked[question] = true;
    }
    hunch_subjects subjects;
    HN_TRY(cli_open_engine(inputs, 0, error));
    HN_TRY(hunch_engine_find(inputs->engine, &image, HUNCH_MAX_SUBJECTS, &subjects, error));
    if (subjects.count == 0) {
        hn_no_subject(model, &image, error);
        cli_warn("%s", error->message);
    }
    const size_t most = args[MAX_SIZE].integer;
    image.region = (hunch_region){0};
    image.flip = false;
    HN_TRY(hunch_preview_create(
        &image, &(hunch_preview_options){.max_width = most, .max_height = most}, preview, error));
    return cli_draw_subjects(*preview, subjects, marked, model->question_count, &inputs->arena,
                             pixels, error);
}

static hunch_status show(const cli_value *args, cli_inputs *inputs, hunch_image image,
                         hunch_preview **preview, hunch_pixels *pixels, hunch_error *error) {
    if (inputs->model && hunch_model_finds(inputs->model) && !image.region.width) {
        hunch_subjects subjects;
        image.force = true;
        HN_TRY(cli_open_engine(inputs, 0, error));
        HN_TRY(hunch_engine_find(inputs->engine, &image, 1, &subjects, error));
        image.region = subjects.items[0].region;
        if (!image.region.width) {
            hn_no_subject(inputs->model, &image, error);
            cli_warn("%s, so this is what --force would give it", error->message);
        }
    }
    const size_t most = args[MAX_SIZE].integer;
    const hunch_preview_options options = {inputs->model, .max_width = most, .max_height = most};
    HN_TRY(hunch_preview_create(&image, &options, preview, error));
    *pixels = (*preview)->pixels;
    return HUNCH_OK;
}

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
    HN_TRY(cli_check_picture_output(args[OUTPUT].text, error));
    hunch_image image = {.region = args[REGION].region, .flip = args[FLIP].given};
    HN_TRY(cli_open_image(args[IMAGE].text, &image, bytes, error));
    hunch_pixels pixels;
    HN_TRY((draws(args) ? draw : show)(args, inputs, image, preview, &pixels, error));
    return strcmp(args[OUTPUT].text, "-") == 0
               ? hn_png_write(cli_raw_output(), &pixels, error)
               : hn_file_replace(args[OUTPUT].text, hn_png_write, &pixels, error);
}

static int run(const cli_value *args) {
    if (strcmp(args[OUTPUT].text, "-") == 0 && isatty(STDOUT_FILENO)) {
        return cli_bad_usage("standard output is a terminal; pipe it, or name a file after -o");
    }
    if (draws(args) && !args[MODEL].given) {
        return cli_bad_usage("--draw and --mark need --model");
    }
    if (args[MODEL].given && args[MAX_SIZE].given && !draws(args)) {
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
