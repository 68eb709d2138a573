# cmake -DFILES=a;b -DOUTPUT=page.c -P Embed.cmake writes the table that page.h declares.
set(type_.html text/html)
set(type_.css text/css)
set(type_.js text/javascript)
set(type_.svg image/svg+xml)

set(rows "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path EXTENSION LAST_ONLY extension)
  if(DEFINED type_${extension})
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND rows "{\"/${name}\", \"${type_${extension}}; charset=utf-8\", \"${bytes}\"},\n")
  endif()
endforeach()
file(WRITE ${OUTPUT}
  "#include \"tools/hunch-ui/page.h\"\nconst ui_page_file ui_page_files[] = {\n${rows}{0}};\n")
