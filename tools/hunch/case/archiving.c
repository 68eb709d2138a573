#include "tools/hunch/case/archiving.h"

#include <inttypes.h>
#include <sys/random.h>

hunch_status cli_begin_archiving(cli_archiving *archiving, cli_inputs *inputs, cli_views *views,
                                 hunch_error *error) {
    if (!archiving->folder) {
        return HUNCH_OK;
    }
    archiving->given = hunch_session_step_count(inputs->session);
    archiving->count = cli_list_films(views, archiving->films);
    const hn_results results = {inputs->session, .films = archiving->films, archiving->count};
    HN_TRY(hn_results_check(&results, error));
    return hn_results_prepare(archiving->folder, error);
}

hunch_status cli_archive(cli_archiving *archiving, const cli_inputs *inputs, hunch_error *error) {
    if (!archiving->folder) {
        return HUNCH_OK;
    }
    uint64_t random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        return hn_fail_errno(error, "getrandom");
    }
    char seed[40];
    snprintf(seed, sizeof seed, "%" PRIx64 " %" PRIx64, random[0], random[1]);
    const hn_results results = {inputs->session,  inputs->engine,   archiving->films,
                                archiving->count, archiving->given, seed};
    HN_TRY(hn_results_write(&results, archiving->folder, error));
    archiving->written = true;
    return HUNCH_OK;
}
