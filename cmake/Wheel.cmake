# What the Python package holds beside its Python. A wheel has no links, so the library has one name.
set_property(TARGET libhunch PROPERTY VERSION)
set_property(TARGET libhunch PROPERTY SOVERSION)
install(TARGETS libhunch DESTINATION lib)
if(HUNCH_DICOM)
  add_dependencies(libhunch hunch-dicom)
  install(TARGETS hunch-dicom DESTINATION lib)
endif()
hunch_install_models()
