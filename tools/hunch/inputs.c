#include "tools/hunch/inputs.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/model/format.h"
#include "policy/record/record.h"
#include "runtime/engine.h"
#include "runtime/image/format.h"
#include "runtime/image/image.h"
#include "runtime/kernels/sets.h"
#include "tools/common/output.h"

hunch_status cli_open_model(cli_inputs *inputs, const char *path, hunch_error *error) {
    HN_TRY(hunch_model_open(path, &inputs->model, error));
    inputs->model_path = hunch_model_path(inputs->model);
    return HUNCH_OK;
}

hunch_status cli_open_policy(cli_inputs *inputs, const char *path, hunch_error *error) {
    inputs->policy_path = path ? path : hunch_model_policy_path(inputs->model);
    return hunch_policy_load(inputs->model, inputs->policy_path, &inputs->policy, error);
}

hunch_status cli_open_engine(cli_inputs *inputs, size_t threads, hunch_error *error) {
    const hunch_engine_options options = {.threads = threads};
    return hn_within(inputs->model_path,
                     hunch_engine_create(inputs->model, &options, &inputs->engine, error), error);
}

hunch_status cli_open_session(cli_inputs *inputs, hunch_error *error) {
    return hunch_session_create(inputs->model, inputs->policy, &inputs->session, error);
}

void cli_close(cli_inputs *inputs) {
    hunch_session_free(inputs->session);
    hunch_engine_free(inputs->engine);
    hunch_policy_free(inputs->policy);
    hunch_model_free(inputs->model);
    hn_arena_free(&inputs->arena);
    *inputs = (cli_inputs){0};
}

hunch_status cli_open_image(const char *argument, hunch_image *image, hn_bytes *bytes,
                            hunch_error *error) {
    if (strcmp(argument, "-") != 0) {
        image->path = argument;
        return HUNCH_OK;
    }
    const char *name = "standard input";
    if (isatty(STDIN_FILENO)) {
        return hn_invalid(error, "%s: is a terminal; pipe an image in, or name its file", name);
    }
    HN_TRY(hn_stream_read(stdin, name, HN_MAX_IMAGE_BYTES, bytes, error));
    image->path = name;
    image->data = bytes->data;
    image->size = bytes->size;
    return HUNCH_OK;
}

static bool same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

hunch_status cli_check_spares(const char *output, const char *input, hunch_error *error) {
    return output && input && same_file(output, input)
               ? hn_invalid(error, "%s: is also an input; write to another file", output)
               : HUNCH_OK;
}

static const char *precious_contents(hn_mapping file, bool is_picture) {
    static const char key[] = "\"" HN_RECORD_KEY "\"";
    static const char database[] = "SQLite format 3";
    const size_t start = file.size < HN_MAX_RECORD_SIZE ? file.size : HN_MAX_RECORD_SIZE;
    if (hn_format_is_model(file)) {
        return "a model";
    }
    if (!is_picture && hn_has_decoder(file.data, file.size)) {
        return "an image";
    }
    if (file.size > sizeof database && memcmp(file.data, database, sizeof database) == 0) {
        return "a database";
    }
    return start && memmem(file.data, start, key, strlen(key)) ? "records" : NULL;
}

static hunch_status check_contents(const char *output, bool is_picture, hunch_error *error) {
    struct stat info;
    hn_mapping file = {0};
    if (output && stat(output, &info) == 0 && S_ISREG(info.st_mode)) {
        HN_TRY(hn_file_map(output, SIZE_MAX / 2, &file, error));
    }
    const char *contents = precious_contents(file, is_picture);
    hn_file_unmap(&file);
    return contents ? hn_invalid(error, "%s: holds %s; write to another file", output, contents)
                    : HUNCH_OK;
}

hunch_status cli_check_replaceable(const char *output, hunch_error *error) {
    return check_contents(output, false, error);
}

hunch_status cli_check_picture_output(const char *output, hunch_error *error) {
    return check_contents(output, true, error);
}

bool cli_kernels_were_kept(const cli_inputs *inputs) {
    const hn_graph *graph = inputs->model->graph;
    const hn_kernel_set *set = NULL;
    hn_kernel_set_choose(&set, NULL); // As the engine did.
    size_t count = 0;
    for (size_t i = 0; set && set->kernels && i < graph->count; i++) {
        count += !hn_engine_methods(inputs->engine)[i].kernels &&
                 hn_kernels_method(set->kernels, graph->nodes[i]).prepare;
    }
    if (count > 0) {
        cli_warn("the set %s is wrong on this CPU for %zu layer%s, where XNNPACK takes its place",
                 set->name, count, cli_plural(count));
    }
    return count == 0;
}
