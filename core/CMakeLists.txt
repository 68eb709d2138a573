file(GLOB sources CONFIGURE_DEPENDS *.c text/*.c graph/*.c model/*.c)
list(FILTER sources EXCLUDE REGEX "/text/(csv|sheet)[.]c$")
hunch_library(core SOURCES ${sources}
  LINKS PkgConfig::jansson PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::yaml Threads::Threads)

if(HUNCH_TOOLS) # Only the programs have tables.
  hunch_library(csv SOURCES text/csv.c text/sheet.c LINKS hunch_core Hunch::csv)
endif()
