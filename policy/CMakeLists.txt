hunch_library(policy
    SOURCES yaml.c yaml_value.c
    LINKS hunch_core PkgConfig::yaml)
