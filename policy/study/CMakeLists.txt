hunch_library(study
    SOURCES calibrate.c fit.c header.c lookup.c rows.c table.c table_outputs.c
    LINKS hunch_policy Hunch::csv Hunch::pthreadpool)
