add_subdirectory(image)

file(GLOB sources CONFIGURE_DEPENDS *.c check/*.c find/*.c kernels/*.c ops/*.c threads/*.c)
hunch_library(runtime SOURCES ${sources} LINKS hunch_core hunch_image Hunch::xnnpack)
target_include_directories(hunch_runtime PRIVATE ${PROJECT_BINARY_DIR})

# With these, GCC makes fminf and fmaxf one vector instruction each. No result changes.
set_source_files_properties(ops/scaled_activation.c PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-ffinite-math-only;-fno-signed-zeros>")

# hunch_kernel_set(FOLDER/NAME.c FLAG...) adds hn_NAME_set, compiled for its own instructions. Its
# loops read the same memory as vectors of several types.
function(hunch_kernel_set file)
  target_sources(hunch_runtime PRIVATE kernels/${file})
  set_source_files_properties(kernels/${file} PROPERTIES COMPILE_OPTIONS "${ARGN};-fno-strict-aliasing")
  get_filename_component(name ${file} NAME_WE)
  set_property(GLOBAL APPEND PROPERTY HUNCH_KERNEL_SETS ${name})
endfunction()

# The table of kernel sets, the fastest first.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  hunch_kernel_set(x86/avx512_vnni.c -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
  hunch_kernel_set(x86/avx_vnni.c -mavx2 -mfma)
  hunch_kernel_set(x86/avx2.c -mavx2 -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(in_order $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>) # Or GCC runs out of registers.
  hunch_kernel_set(arm/neon_dot.c ${in_order} -march=armv8.2-a+dotprod -mtune=cortex-a76)
  hunch_kernel_set(arm/neon.c ${in_order} -mtune=cortex-a72)
endif()

get_property(rows GLOBAL PROPERTY HUNCH_KERNEL_SETS)
list(TRANSFORM rows REPLACE ".+" " ROW(\\0)")
string(CONCAT rows "" ${rows})
file(CONFIGURE OUTPUT kernels/set_list.h CONTENT "#define HN_KERNEL_SETS(ROW)${rows}\n")
