#include "core/model/locate.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/model/model.h"

// Unlike dladdr's, the kernel's name for the file is absolute and has no links in it.
const char *hn_own_path(hn_arena *arena) {
    const uintptr_t here = (uintptr_t)hn_own_path;
    FILE *maps = fopen("/proc/self/maps", "re");
    const char *path = NULL;
    char *line = NULL;
    for (size_t capacity = 0; maps && !path && getline(&line, &capacity, maps) > 0;) {
        char *rest = NULL;
        if (strtoumax(line, &rest, 16) <= here && here < strtoumax(rest + 1, &rest, 16) &&
            (rest = strchr(rest, '/'))) {
            path = hn_arena_printf(arena, "%.*s", (int)strcspn(rest, "\n"), rest);
        }
    }
    free(line);
    if (maps) {
        fclose(maps);
    }
    return path;
}

static bool is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && !S_ISDIR(info.st_mode);
}

typedef struct search {
    hn_arena *arena;
    const char *name;
    const char *path;   // NULL until it is found.
    const char *others; // The models that were seen instead, each after ", ".
} search;

// A model is installed as FOLDER/NAME/NAME.hunch.
static hunch_status look_in(search *s, const char *folder, hunch_error *error) {
    if (!folder) {
        return hn_out_of_memory(error);
    }
    struct dirent **entries = NULL;
    const int count = s->path ? 0 : scandir(folder, &entries, NULL, alphasort);
    bool enough_memory = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = hn_arena_printf(s->arena, "%s/%s/%s.hunch", folder, name, name);
        const char *others = hn_arena_printf(s->arena, "%s, %s", s->others, name);
        enough_memory = enough_memory && path && others;
        if (enough_memory && is_file(path)) {
            s->path = strcmp(name, s->name) == 0 ? path : s->path;
            s->others = others;
        }
        free(entries[i]);
    }
    free(entries);
    return enough_memory ? HUNCH_OK : hn_out_of_memory(error);
}

static hunch_status find_installed(search *s, hunch_error *error) {
    const char *chosen = secure_getenv("HUNCH_MODELS");
    for (const char *at = chosen ? chosen : ""; *(at += strspn(at, ":")); at += strcspn(at, ":")) {
        HN_TRY(look_in(s, hn_arena_printf(s->arena, "%.*s", (int)strcspn(at, ":"), at), error));
    }
    // As seen from a build folder, from bin/ or lib/, and from lib/ARCHITECTURE/.
    static const char *const nearby[] = {"models", "../share/hunch/models",
                                         "../../share/hunch/models"};
    const char *own = hn_own_path(s->arena);
    const char *from_variable = s->others;
    for (size_t i = 0; own && i < HN_COUNT(nearby); i++) {
        HN_TRY(look_in(s, hn_path_beside(s->arena, own, nearby[i]), error));
    }
    if (s->others == from_variable) { // A program that links Hunch statically has none near it.
        HN_TRY(look_in(s, "/usr/local/share/hunch/models", error));
        HN_TRY(look_in(s, "/usr/share/hunch/models", error));
    }
    if (!s->path) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: no such file or installed model (installed: %s)",
                       s->name, *s->others ? s->others + strlen(", ") : "none");
    }
    return HUNCH_OK;
}

static hunch_status find_policy(hunch_model *model, const char *beside, hunch_error *error) {
    const char *path = hn_path_beside(&model->arena, beside, "policy.yaml");
    if (!path) {
        return hn_out_of_memory(error);
    }
    // A file that is there but cannot be read is an error to report, not a reason for other costs.
    struct stat info;
    model->policy_path = lstat(path, &info) != 0 && errno == ENOENT ? NULL : path;
    return HUNCH_OK;
}

hunch_status hn_model_locate(hunch_model *model, const char *name, hunch_error *error) {
    search s = {.arena = &model->arena, .name = name, .others = ""};
    if (strchr(name, '/') || is_file(name)) {
        s.path = hn_arena_printf(s.arena, "%s", name);
    } else {
        HN_TRY(find_installed(&s, error));
    }
    if (!s.path) {
        return hn_out_of_memory(error);
    }
    model->path = s.path;
    HN_TRY(find_policy(model, s.path, error));
    char real[PATH_MAX];
    return !model->policy_path && realpath(s.path, real) ? find_policy(model, real, error)
                                                         : HUNCH_OK;
}
