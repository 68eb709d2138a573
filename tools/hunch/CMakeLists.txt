# The table of subcommands, in the order of `hunch --help`. NAME.c defines cli_NAME_command.
set(commands predict ask preview info selftest bench eval tune replay)
if(HUNCH_CONVERTER)
  list(APPEND commands convert pack)
endif()

set(sources
    answers.c
    arguments.c
    ask_json.c
    ask_text.c
    bench_measure.c
    bench_profile.c
    bench_report.c
    commands.c
    help.c
    inputs.c
    interrupt.c
    machine.c
    output.c
    plot.c
    prediction.c
    recording.c
    replay_compare.c
    report.c
    report_screening.c
    safe_output.c
    sensors.c
    terminal.c
    trial.c)

list(TRANSFORM commands APPEND .c OUTPUT_VARIABLE command_sources)
list(TRANSFORM commands REPLACE ".+" " ROW(\\0)" OUTPUT_VARIABLE rows)
string(CONCAT rows ${rows})
file(CONFIGURE OUTPUT commands.h CONTENT "#define CLI_COMMANDS(ROW)${rows}\n")

add_library(hunch_commands OBJECT ${sources} ${command_sources})
hunch_configure_target(hunch_commands)
target_include_directories(hunch_commands PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(hunch_commands PUBLIC
  $<$<BOOL:${HUNCH_CONVERTER}>:hunch_quant> hunch_store hunch_study hunch_runtime)
hunch_executable(hunch SOURCES main.c LINKS hunch_commands)

# The man page and the completion script are written from the same tables as --help.
if(HUNCH_INSTALL AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  hunch_executable(hunch-describe SOURCES describe/completion.c describe/main.c describe/manual.c
                   LINKS hunch_commands)
  set(pages ${PROJECT_BINARY_DIR}/hunch.1 ${PROJECT_BINARY_DIR}/hunch.bash)
  add_custom_command(OUTPUT ${pages} COMMAND hunch-describe ${pages} DEPENDS hunch-describe)
  add_custom_target(hunch-manual ALL DEPENDS ${pages})
endif()
