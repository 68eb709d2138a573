add_subdirectory(image)

hunch_library(runtime
  SOURCES batch.c cpu.c crew.c engine.c memory.c program.c
          ops/attention.c ops/conv.c ops/elementwise.c ops/layer_norm.c ops/lookup.c ops/matmul.c
          ops/max_pool.c ops/mean.c ops/move.c ops/scaled_activation.c ops/softmax.c
          vnni/choose.c
  LINKS hunch_core hunch_image Hunch::xnnpack)

# With these, GCC makes fminf and fmaxf one vector instruction each. No result changes.
set_source_files_properties(ops/scaled_activation.c PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-ffinite-math-only;-fno-signed-zeros>")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(kernels vnni/attention.c vnni/band.c vnni/conv.c vnni/depthwise.c vnni/max_pool.c vnni/pack.c)
  target_sources(hunch_runtime PRIVATE ${kernels})
  set_source_files_properties(${kernels} PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl;-mavx512vnni")
endif()
