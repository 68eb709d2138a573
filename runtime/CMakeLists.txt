add_subdirectory(image)

hunch_library(runtime
  SOURCES batch.c choice.c cpu.c engine.c memory.c program.c
          check/audit.c check/known.c check/plain.c check/probe.c
          kernels/attention.c kernels/band.c kernels/byte_attention.c kernels/choose.c kernels/cost.c
          kernels/depthwise.c kernels/direct.c kernels/elements.c kernels/layer.c kernels/max_pool.c
          kernels/sets.c kernels/sliding.c kernels/taps.c kernels/tiling.c kernels/winograd.c
          ops/attention.c ops/conv.c ops/elementwise.c ops/layer_norm.c ops/lookup.c ops/matmul.c
          ops/max_pool.c ops/mean.c ops/move.c ops/scaled_activation.c ops/softmax.c ops/table.c
          threads/crew.c threads/pool.c
  LINKS hunch_core hunch_image Hunch::xnnpack)

# With these, GCC makes fminf and fmaxf one vector instruction each. No result changes.
set_source_files_properties(ops/scaled_activation.c PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-ffinite-math-only;-fno-signed-zeros>")

# hunch_kernel_set(FILE FLAG...) compiles one set's loops for its own instructions. They read the
# same memory as vectors of several types.
function(hunch_kernel_set file)
  target_sources(hunch_runtime PRIVATE kernels/${file})
  set_source_files_properties(kernels/${file} PROPERTIES COMPILE_OPTIONS "${ARGN};-fno-strict-aliasing")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  hunch_kernel_set(x86/avx2.c -mavx2 -mfma)
  hunch_kernel_set(x86/avx_vnni.c -mavx2 -mfma)
  hunch_kernel_set(x86/avx512_vnni.c -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(in_order $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>) # Or GCC runs out of registers.
  hunch_kernel_set(arm/neon.c ${in_order} -mtune=cortex-a72)
  hunch_kernel_set(arm/dot.c ${in_order} -march=armv8.2-a+dotprod -mtune=cortex-a76)
endif()
