# The table of commands, in the order of `hunch --help`. GROUP/NAME.c defines cli_NAME_command.
set(commands predict ask watch teach export preview info selftest bench eval tune replay)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
if(HUNCH_CONVERTER)
  list(APPEND commands convert pack)
else()
  list(FILTER sources EXCLUDE REGEX "/model/(convert|pack)[.]c$")
endif()

list(TRANSFORM commands REPLACE ".+" " ROW(\\0)" OUTPUT_VARIABLE rows)
string(CONCAT rows ${rows})
file(CONFIGURE OUTPUT commands.h CONTENT "#define CLI_COMMANDS(ROW)${rows}\n")

hunch_program(hunch SOURCES ${sources}
              LINKS $<$<BOOL:${HUNCH_CONVERTER}>:hunch_quant> hunch_store hunch_study hunch_runtime)
