hunch_library(core
    SOURCES arena.c error.c file.c model.c model_check.c text.c typed.c
    LINKS PkgConfig::jansson PkgConfig::xxhash)
