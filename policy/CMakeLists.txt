hunch_library(policy
    SOURCES concepts.c explain.c factors.c familiarity.c head.c outcomes.c policy.c policy_read.c
            policy_write.c prediction.c rollout.c rule.c scores.c session.c vector.c yaml.c
            yaml_value.c
            decision.c policy_name.c policy_save.c revise.c
            record/append.c record/describe.c record/identity.c record/parse.c record/read.c
            record/resume.c text/answer.c text/describe.c
            answer_file.c answer_model.c evidence.c priors.c
            rules/coop.c rules/greedy.c rules/infogain.c rules/random.c rules/skyline.c
    LINKS hunch_core PkgConfig::yaml)

# These let the compiler vectorise clamps and maxima. Neither changes a result or needs a library.
set_source_files_properties(vector.c PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;-fopenmp-simd")
