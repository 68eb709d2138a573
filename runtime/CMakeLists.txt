add_subdirectory(image)

hunch_library(runtime
  SOURCES batch.c cpu.c engine.c memory.c program.c
          ops/conv.c ops/elementwise.c ops/layer_norm.c ops/lookup.c ops/matmul.c ops/max_pool.c
          ops/mean.c ops/move.c ops/softmax.c
  LINKS hunch_core hunch_image Hunch::xnnpack)
