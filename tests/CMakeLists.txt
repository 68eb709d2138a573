add_subdirectory(c)
add_subdirectory(fuzz)

# tests/python/test_dicom.py runs it.
hunch_executable(detector SOURCES ../examples/detector.c LINKS Hunch::hunch)

hunch_executable(identify SOURCES ../examples/identify.c LINKS Hunch::hunch)
hunch_executable(policy_alone SOURCES ../examples/policy_alone.c LINKS Hunch::policy)
