hunch_library(study
    SOURCES bootstrap.c calibrate.c costs.c evaluate.c fit.c header.c lookup.c memo.c metric.c
            rows.c screening.c study.c table.c table_outputs.c tune.c tune_coop.c tune_greedy.c
            answer_fit.c people.c tune_infogain.c tune_shortlist.c tune_threshold.c unaided.c
    LINKS hunch_policy Hunch::csv Hunch::pthreadpool)
