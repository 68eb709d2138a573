# hunch.spdx, which lists the libraries that this build links. Its target builds all that is shipped.
get_property(decoders GLOBAL PROPERTY HUNCH_DECODERS)
set(hunch_programs "")
foreach(program hunch hunch-ui hunch-pacs ${decoders}) # Each is optional.
  if(TARGET ${program})
    list(APPEND hunch_programs ${program})
  endif()
endforeach()

list(TRANSFORM hunch_programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE binaries)
set(built_in XNNPACK pthreadpool cpuinfo FXdiv $<$<BOOL:${HUNCH_CONVERTER}>:ONNX>)
set(script ${CMAKE_CURRENT_LIST_DIR}/WriteSpdx.cmake)
add_custom_command(OUTPUT hunch.spdx
  COMMAND ${CMAKE_COMMAND} "-DBINARIES=$<TARGET_FILE:libhunch>;${binaries}" "-DBUILT_IN=${built_in}"
          "-DFOLDERS=${CMAKE_C_IMPLICIT_LINK_DIRECTORIES}" -DSYSROOT=${CMAKE_SYSROOT}
          -DVERSION=${PROJECT_VERSION} -DLICENCES=${PROJECT_BINARY_DIR}/licences -DOUTPUT=hunch.spdx
          -P ${script}
  DEPENDS libhunch ${hunch_programs} ${script} ${PROJECT_SOURCE_DIR}/NOTICE VERBATIM)
add_custom_target(spdx ALL DEPENDS hunch.spdx)
