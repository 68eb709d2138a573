# The table of subcommands, in the order of `hunch --help`. NAME.c defines cli_NAME_command.
set(commands predict ask preview info bench eval tune replay)
if(HUNCH_CONVERTER)
  list(APPEND commands convert)
endif()

set(sources
    answers.c
    arguments.c
    ask_json.c
    ask_text.c
    bench_measure.c
    bench_profile.c
    bench_report.c
    help.c
    inputs.c
    machine.c
    main.c
    output.c
    plot.c
    prediction.c
    recording.c
    report.c
    report_screening.c
    terminal.c
    trial.c)

set(rows "")
foreach(command IN LISTS commands)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${command}.c)
    list(APPEND sources ${command}.c)
    string(APPEND rows " ROW(${command})")
  endif()
endforeach()
file(CONFIGURE OUTPUT commands.h CONTENT "#define CLI_COMMANDS(ROW)${rows}\n")

set(links "")
foreach(name quant study policy runtime image core)
  if(TARGET hunch_${name})
    list(APPEND links hunch_${name})
  endif()
endforeach()

hunch_executable(hunch SOURCES ${sources} LINKS ${links})
target_include_directories(hunch PRIVATE ${PROJECT_BINARY_DIR})
