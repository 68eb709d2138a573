# Defines Hunch::xnnpack, Hunch::pthreadpool and Hunch::cpuinfo: the system's where its XNNPACK
# fits, and otherwise the pinned versions, built once into the cache. It also sets
# hunch_xnnpack_archives and hunch_xnnpack_needs: what libhunch.a takes in, and what it must link.
include(${CMAKE_CURRENT_LIST_DIR}/Cache.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/XnnpackSources.cmake)
include(CheckCSourceCompiles)

option(HUNCH_SYSTEM_XNNPACK "Use the system's XNNPACK if it has the operators that Hunch calls" ON)
set(HUNCH_XNNPACK_PREFIX "" CACHE PATH "A finished build of cmake/xnnpack, to use in place of the cache's")

# Sets `usable`. XNNPACK has no version number and its operator API changes, so this makes two calls
# as runtime/ops does. Both date from the weeks before the pinned commit.
function(hunch_check_system_xnnpack)
  set(CMAKE_REQUIRED_LIBRARIES XNNPACK pthreadpool cpuinfo)
  set(CMAKE_REQUIRED_FLAGS -Werror=implicit-function-declaration)
  check_c_source_compiles([[
    #include <cpuinfo.h>
    #include <xnnpack.h>
    int main(void) {
      xnn_operator_t op;
      xnn_create_unary_elementwise_nc(xnn_unary_gelu, xnn_datatype_fp32, xnn_datatype_fp32,
                                      0, 0, 0, 0, &op);
      xnn_create_binary_elementwise_nd(xnn_binary_add, xnn_datatype_fp32, 0, 0, 0, 0, &op);
      return cpuinfo_has_arm_i8mm();
    }]] HUNCH_SYSTEM_XNNPACK_IS_USABLE)
  set(usable ${HUNCH_SYSTEM_XNNPACK_IS_USABLE} PARENT_SCOPE)
endfunction()

function(hunch_run_logged log)
  execute_process(COMMAND ${ARGN} OUTPUT_FILE ${log} ERROR_FILE ${log} RESULT_VARIABLE failed)
  if(failed)
    file(READ ${log} output)
    message(NOTICE "${output}")
    message(FATAL_ERROR "Building XNNPACK failed. The output above is also in ${log}")
  endif()
endfunction()

# Builds cmake/xnnpack into `prefix`, which appears whole or not at all.
function(hunch_build_xnnpack prefix)
  file(LOCK ${HUNCH_CACHE}/xnnpack.lock GUARD FUNCTION TIMEOUT 0 RESULT_VARIABLE busy)
  if(busy)
    message(NOTICE "Waiting for another build of XNNPACK in ${HUNCH_CACHE}")
    file(LOCK ${HUNCH_CACHE}/xnnpack.lock GUARD FUNCTION)
  endif()
  if(EXISTS ${prefix})
    return()
  endif()

  set(options -DCMAKE_BUILD_TYPE=Release)
  foreach(name xnnpack pthreadpool cpuinfo)
    hunch_fetch_source(${name})
    if(NOT folder AND name STREQUAL "cpuinfo")
      hunch_fetch_cpuinfo_packages()
    endif()
    if(NOT folder)
      message(FATAL_ERROR "Cannot fetch ${name} from ${${name}_upstream} (with git) or from this "
                          "machine's apt mirror. To build offline, see docs/building.md.")
    endif()
    if(name STREQUAL "xnnpack")
      hunch_patch_xnnpack(${folder})
    endif()
    string(TOUPPER ${name}_SOURCE_DIR variable)
    list(APPEND options -D${variable}=${folder})
  endforeach()
  foreach(variable CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_MAKE_PROGRAM CMAKE_TOOLCHAIN_FILE HUNCH_CACHE)
    if(${variable})
      list(APPEND options -D${variable}=${${variable}})
    endif()
  endforeach()

  message(NOTICE "Building XNNPACK into ${prefix}. This takes a few minutes, once")
  set(work ${HUNCH_CACHE}/xnnpack-build)
  file(REMOVE_RECURSE ${work})
  # The result is shared, so one build's flags (a sanitizer, say) must stay out of it.
  set(cmake ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=ASMFLAGS --unset=LDFLAGS
            --unset=DESTDIR ${CMAKE_COMMAND})
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  hunch_run_logged(${work}.log ${cmake} -S ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/xnnpack -B ${work}
                   -G ${CMAKE_GENERATOR} ${options})
  hunch_run_logged(${work}.log ${cmake} --build ${work} --config Release --parallel ${cores})
  hunch_run_logged(${work}.log ${cmake} --install ${work} --config Release --prefix ${work}/prefix)
  file(RENAME ${work}/prefix ${prefix})
  file(REMOVE_RECURSE ${work} ${work}.log)
endfunction()

# Sets `prefix` to the cache folder for these pins, this recipe and this architecture. GCC and Clang
# can link each other's.
function(hunch_name_xnnpack_prefix)
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/xnnpack/CMakeLists.txt recipe)
  string(SHA256 key "${xnnpack_commit} ${pthreadpool_commit} ${cpuinfo_commit} ${recipe} \
${CMAKE_LIBRARY_ARCHITECTURE}")
  string(SUBSTRING ${key} 0 12 key)
  set(prefix ${HUNCH_CACHE}/xnnpack-${CMAKE_SYSTEM_PROCESSOR}-${key} PARENT_SCOPE)
endfunction()

function(hunch_add_xnnpack)
  foreach(name xnnpack pthreadpool cpuinfo)
    add_library(Hunch::${name} INTERFACE IMPORTED GLOBAL)
  endforeach()

  set(usable OFF)
  if(HUNCH_SYSTEM_XNNPACK)
    hunch_check_system_xnnpack()
  endif()
  if(usable)
    message(STATUS "XNNPACK: the system's")
    set(xnnpack XNNPACK)
    set(pthreadpool pthreadpool)
    set(cpuinfo cpuinfo)
  else()
    hunch_name_xnnpack_prefix()
    if(HUNCH_XNNPACK_PREFIX)
      set(prefix ${HUNCH_XNNPACK_PREFIX})
    elseif(NOT EXISTS ${prefix})
      hunch_build_xnnpack(${prefix})
    endif()
    set(HUNCH_XNNPACK_IN_USE ${prefix} CACHE INTERNAL "For scripts/fuzz")
    message(STATUS "XNNPACK: ${prefix}")
    set(xnnpack ${prefix}/lib/libXNNPACK.a ${prefix}/lib/libmicrokernels-prod.a stdc++ m)
    set(pthreadpool ${prefix}/lib/libpthreadpool.a)
    file(GLOB cpuinfo ${prefix}/lib/libcpuinfo.a ${prefix}/lib/libcpuinfo.so)
    set_target_properties(Hunch::xnnpack Hunch::pthreadpool Hunch::cpuinfo PROPERTIES
                          INTERFACE_INCLUDE_DIRECTORIES ${prefix}/include)
    # If the cache is cleared, the next build configures again and so refills it.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prefix}/include/xnnpack.h)
  endif()

  set(archives ${xnnpack} ${pthreadpool} ${cpuinfo})
  set(needs ${archives})
  list(FILTER archives INCLUDE REGEX "[.]a$")
  list(FILTER needs EXCLUDE REGEX "[.]a$|^m$")
  set(hunch_xnnpack_archives ${archives} PARENT_SCOPE)
  set(hunch_xnnpack_needs ${needs} PARENT_SCOPE)

  target_link_libraries(Hunch::cpuinfo INTERFACE ${cpuinfo} Threads::Threads)
  target_link_libraries(Hunch::pthreadpool INTERFACE ${pthreadpool} Threads::Threads)
  target_link_libraries(Hunch::xnnpack INTERFACE ${xnnpack} Hunch::pthreadpool Hunch::cpuinfo)
endfunction()

hunch_add_xnnpack()
