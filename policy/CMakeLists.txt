# Each folder uses only those before it. study/ comes last, and is built with the programs.
file(GLOB sources CONFIGURE_DEPENDS maths/*.c session/*.c rules/*.c file/*.c text/*.c record/*.c
                                    learn/*.c)
hunch_library(policy SOURCES ${sources} LINKS hunch_core)

# These let the compiler vectorise clamps, maxima and roots. None changes a result or needs a library.
set_source_files_properties(maths/vector.c maths/chain.c PROPERTIES
  COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno;-fopenmp-simd")
