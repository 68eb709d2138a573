# The libraries that other programs link. Each exports the functions of include/ and nothing else.
#
#   Hunch::hunch    Hunch::hunch_static    libhunch: the whole API
#   Hunch::policy   Hunch::policy_static   libhunch-policy: no engine or images, and so no XNNPACK

# GNU ld, whatever links the programs: lld lacks the flags that make the static libraries.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=ld.bfd
                OUTPUT_VARIABLE gnu_ld OUTPUT_STRIP_TRAILING_WHITESPACE)

# Sets what the shared and the static form of a library have in common.
function(hunch_publish target name file)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${file}
    LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  add_library(Hunch::${name} ALIAS ${target})
endfunction()

# hunch_public_library(NAME FILE PARTS folder... [ARCHIVES file...] NEEDS library...) joins parts
# made by hunch_library, and what they use of the archives, into libFILE.so and libFILE.a.
function(hunch_public_library name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PARTS;ARCHIVES;NEEDS")
  list(TRANSFORM arg_PARTS PREPEND hunch_ OUTPUT_VARIABLE parts)
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

  add_library(lib${file} SHARED ${objects})
  hunch_publish(lib${file} ${name} ${file})
  set(map ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  set_target_properties(lib${file} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${map})
  target_link_libraries(lib${file} PRIVATE ${parts})
  target_link_options(lib${file} PRIVATE LINKER:--version-script=${map},--gc-sections,--as-needed)

  # An archive cannot hide the names that its members share, so it gets one member, linked already.
  # A program can then have an XNNPACK of its own.
  add_custom_command(OUTPUT ${file}.o
    COMMAND ${gnu_ld} --relocatable --force-group-allocation --gc-sections --gc-keep-exported
            --unique -o ${file}.o ${objects} --start-group ${arg_ARCHIVES} --end-group
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=hunch_* ${file}.o
    DEPENDS ${parts} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(lib${file}-static STATIC ${file}.o)
  hunch_publish(lib${file}-static ${name}_static ${file})
  target_link_libraries(lib${file}-static INTERFACE ${arg_NEEDS})
  if(NOT HUNCH_INSTALL)
    set_target_properties(lib${file} lib${file}-static PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

set(policy_needs jansson utf8proc xxhash yaml m pthread)
hunch_public_library(policy hunch-policy PARTS policy core NEEDS ${policy_needs})
hunch_public_library(hunch hunch PARTS runtime image policy core ARCHIVES ${hunch_xnnpack_archives}
                     NEEDS ${hunch_xnnpack_needs} jpeg png z exif ${policy_needs})
