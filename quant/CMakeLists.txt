# The ONNX reader is generated from the system's own onnx.proto, which is the same on every CPU.
find_program(HUNCH_PROTOC protoc-c REQUIRED NO_CMAKE_FIND_ROOT_PATH)
find_path(HUNCH_ONNX_PROTO_DIR onnx.proto PATHS /usr/include PATH_SUFFIXES onnx
          REQUIRED NO_CMAKE_FIND_ROOT_PATH)
add_custom_command(
  OUTPUT onnx.pb-c.c onnx.pb-c.h
  COMMAND ${HUNCH_PROTOC} --c_out=. -I ${HUNCH_ONNX_PROTO_DIR} onnx.proto
  DEPENDS ${HUNCH_ONNX_PROTO_DIR}/onnx.proto)

hunch_library(quant
  SOURCES builder.c catalogue.c check.c convert.c emit.c fold.c head.c manifest.c networks.c pack.c
          preprocessing.c scope.c succession.c
          onnx/activation.c onnx/arguments.c onnx/arithmetic.c onnx/array.c onnx/attention.c
          onnx/cast.c onnx/constant.c onnx/dense.c onnx/einsum.c onnx/file.c onnx/function.c
          onnx/import.c onnx/indexing.c onnx/mask.c onnx/normalise.c onnx/order.c onnx/pad.c
          onnx/problems.c onnx/qdq.c onnx/reduce.c onnx/reshape.c onnx/resize.c onnx/scan.c
          onnx/slice.c onnx/table.c onnx/tensor.c onnx/value.c onnx/window.c
          passes/affine.c passes/attention.c passes/fuse.c passes/input.c passes/moves.c
          passes/passes.c passes/recognise.c
          precision/activations.c precision/equalise.c precision/fp16.c precision/int8.c
          precision/lower.c precision/protect.c precision/ranges.c precision/rebuild.c
          precision/samples.c precision/survey.c precision/weights.c
          onnx.pb-c.c
  LINKS hunch_runtime hunch_study PkgConfig::protobuf_c)
target_include_directories(hunch_quant SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
