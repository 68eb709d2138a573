hunch_library(core
  SOURCES arena.c container.c error.c file.c graph.c graph_read.c json.c locate.c model.c
          model_check.c model_read.c node.c shape.c text.c threads.c typed.c unicode.c
  LINKS PkgConfig::jansson PkgConfig::utf8proc PkgConfig::xxhash Threads::Threads)
