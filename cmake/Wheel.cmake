# What the Python package holds beside its Python. A wheel has no links, so the library has one name.
include(${CMAKE_CURRENT_LIST_DIR}/Spdx.cmake)
set_property(TARGET libhunch PROPERTY VERSION)
set_property(TARGET libhunch PROPERTY SOVERSION)
install(TARGETS libhunch ${hunch_programs})
install(FILES ${PROJECT_BINARY_DIR}/hunch.spdx DESTINATION share)
install(DIRECTORY ${PROJECT_BINARY_DIR}/licences DESTINATION share)
