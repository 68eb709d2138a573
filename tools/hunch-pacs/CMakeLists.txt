# hunch-pacs, the only part of Hunch that links DCMTK or OpenSSL. Debian's package files for DCMTK
# name every one of its libraries and tools, so this finds the libraries by name.
find_package(OpenSSL REQUIRED)
add_library(hunch_network STATIC network.cpp receive.cpp send.cpp)
target_include_directories(hunch_network PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hunch_network SYSTEM PRIVATE ${HUNCH_DCMTK_INCLUDE_DIR})
target_compile_options(hunch_network PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${HUNCH_WERROR}>:-Werror>)
foreach(part dcmtls dcmnet dcmdata oflog ofstd)
  find_library(HUNCH_DCMTK_${part}_LIBRARY ${part} REQUIRED)
  target_link_libraries(hunch_network PRIVATE ${HUNCH_DCMTK_${part}_LIBRARY})
endforeach()
target_link_libraries(hunch_network PRIVATE OpenSSL::SSL)

hunch_program(hunch-pacs SOURCES command.c films.c listener.c results.c
              LINKS hunch_network hunch_store)
