// From arguments to the objects that commands work on.
#ifndef HUNCH_TOOLS_HUNCH_INPUTS_H
#define HUNCH_TOOLS_HUNCH_INPUTS_H

#include "core/file.h"
#include "hunch.h"
#include "tools/common/command.h"

// Start from a zeroed one, open the model and then whatever else the command needs, and close it
// whether or not they succeeded.
typedef struct cli_inputs {
    const char *model_path;
    hunch_model *model;
    const char *policy_path; // NULL unless the policy has a file of its own.
    hunch_policy *policy;
    hunch_engine *engine;
    hunch_session *session;
    hn_arena arena; // For the command's own use too.
} cli_inputs;

hunch_status cli_open_model(cli_inputs *inputs, const char *path, hunch_error *error);

// Reads `path`; if that is NULL, the model's own policy; without one, takes the default.
hunch_status cli_open_policy(cli_inputs *inputs, const char *path, hunch_error *error);

// 0 threads means one for each core.
hunch_status cli_open_engine(cli_inputs *inputs, size_t threads, hunch_error *error);

// Under the policy, if one is open.
hunch_status cli_open_session(cli_inputs *inputs, hunch_error *error);

void cli_close(cli_inputs *inputs);

// Makes an argument the source of `image`, which has none yet. For "-" it reads standard input into
// `bytes`, which starts zeroed and whose data the caller frees.
hunch_status cli_open_image(const char *argument, hunch_image *image, hn_bytes *bytes,
                            hunch_error *error);

// Fails if writing `output` would replace the file `input`. Either may be NULL.
hunch_status cli_check_spares(const char *output, const char *input, hunch_error *error);

// Fails if writing `output` would replace records, open cases, a model or an image. Accepts NULL.
hunch_status cli_check_replaceable(const char *output, hunch_error *error);

// The same for a picture, which may replace an image.
hunch_status cli_check_picture_output(const char *output, hunch_error *error);

// False, with a warning, if the engine found any of its set's kernels wrong and replaced it.
bool cli_kernels_were_kept(const cli_inputs *inputs);

#endif
