# What the Python package holds beside its Python. A wheel has no links, so the library has one name.
set_property(TARGET libhunch PROPERTY VERSION)
set_property(TARGET libhunch PROPERTY SOVERSION)
install(TARGETS libhunch DESTINATION lib)
get_property(decoders GLOBAL PROPERTY HUNCH_DECODERS)
foreach(program IN LISTS decoders)
  install(TARGETS ${program} DESTINATION lib)
endforeach()
hunch_install_models()
