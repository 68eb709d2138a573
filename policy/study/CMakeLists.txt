file(GLOB sources CONFIGURE_DEPENDS *.c)
hunch_library(study SOURCES ${sources} LINKS hunch_policy hunch_csv Hunch::pthreadpool)
