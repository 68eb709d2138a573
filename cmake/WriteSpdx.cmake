# A script that lists the libraries of BINARIES in OUTPUT, as SPDX 2.3, with the licences that NOTICE
# gives. On Debian it adds their versions, and copies their packages' licences into LICENCES.
cmake_minimum_required(VERSION 3.22)

# No package of Hunch carries these, so what they need in turn is the system's affair.
set(never_carried "^lib(heif|tiff|dcm|oflog|ofstd)")

function(add_needed file)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C readelf --dynamic ${file}
                  OUTPUT_VARIABLE section COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "Shared library: .[^]]+]" names "${section}")
  list(TRANSFORM names REPLACE "Shared library: .(.+)]" "\\1")
  foreach(name IN LISTS names)
    if(NOT name IN_LIST needed)
      list(APPEND needed ${name})
      find_file(path_of_${name} ${name} PATHS ${FOLDERS} NO_DEFAULT_PATH NO_CACHE)
      if(path_of_${name} AND NOT name MATCHES ${never_carried})
        add_needed(${path_of_${name}})
      endif()
    endif()
  endforeach()
  set(needed ${needed} PARENT_SCOPE)
endfunction()

# Sets `origin` to the SPDX lines for the Debian package that has this library.
function(trace soname)
  set(origin "" PARENT_SCOPE)
  debian_dependency(dependency "${SYSROOT}" ${soname})
  string(REGEX MATCH "^[^ ]+" package "${dependency}")
  if(NOT package)
    return()
  endif()
  execute_process(COMMAND dpkg-query --admindir=${SYSROOT}/var/lib/dpkg --show
                          "--showformat=\${source:Package} \${source:Version}\n" ${package}
                  OUTPUT_VARIABLE source ERROR_QUIET)
  if(source MATCHES "^([^ ]+) ([^\n]+)")
    set(origin "PackageVersion: ${CMAKE_MATCH_2}\nPackageSourceInfo: Debian's source package ${CMAKE_MATCH_1}\n"
        PARENT_SCOPE)
  endif()
  if(EXISTS ${SYSROOT}/usr/share/doc/${package}/copyright)
    file(COPY_FILE ${SYSROOT}/usr/share/doc/${package}/copyright ${LICENCES}/${package})
  endif()
endfunction()

function(add_package name licence origin)
  string(REGEX REPLACE "[^A-Za-z0-9.]" "-" id ${name})
  string(APPEND packages "\nPackageName: ${name}\nSPDXID: SPDXRef-${id}\n${origin}"
         "PackageDownloadLocation: NOASSERTION\nFilesAnalyzed: false\nPackageLicenseDeclared: ${licence}\n")
  if(ARGN)
    string(APPEND packages "Relationship: SPDXRef-Hunch ${ARGN} SPDXRef-${id}\n")
  endif()
  set(packages "${packages}" PARENT_SCOPE)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/debian/Shlibs.cmake)
file(REMOVE_RECURSE ${LICENCES})
file(GLOB referred_to /usr/share/common-licenses/*GPL-[23]*)
file(COPY ${referred_to} DESTINATION ${LICENCES})
file(MAKE_DIRECTORY ${LICENCES})
foreach(binary IN LISTS BINARIES)
  add_needed(${binary})
endforeach()

add_package(Hunch Apache-2.0 "PackageVersion: ${VERSION}\n")
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../NOTICE rows REGEX "^  [^ ]+  ")
foreach(row IN LISTS rows)
  string(REGEX REPLACE "  +" ";" cells "${row}")
  list(POP_FRONT cells _ name licence files)
  string(REGEX REPLACE "[+.]" "[\\0]" files "${files}")
  string(REPLACE " " "|" files "${files}")
  set(own ${needed})
  list(FILTER own INCLUDE REGEX "^(${files})")
  if(files AND own)
    list(REMOVE_ITEM needed ${own})
    list(FILTER own EXCLUDE REGEX "^ld-")
    list(GET own 0 soname)
    trace(${soname})
    add_package(${name} "${licence}" "${origin}" DYNAMIC_LINK)
  elseif(name IN_LIST BUILT_IN)
    add_package(${name} "${licence}" "" STATIC_LINK)
  endif()
endforeach()
foreach(soname IN LISTS needed) # Another system's libraries may need others than Debian's do.
  trace(${soname})
  add_package(${soname} NOASSERTION "${origin}" DYNAMIC_LINK)
endforeach()

string(TIMESTAMP now UTC)
string(UUID uuid NAMESPACE 6ba7b811-9dad-11d1-80b4-00c04fd430c8 NAME "${now}${packages}" TYPE SHA1)
file(WRITE ${OUTPUT} "SPDXVersion: SPDX-2.3\nDataLicense: CC0-1.0\nSPDXID: SPDXRef-DOCUMENT\n"
     "DocumentName: hunch-${VERSION}\nDocumentNamespace: urn:uuid:${uuid}\nCreator: Tool: cmake-${CMAKE_VERSION}\n"
     "Created: ${now}\nRelationship: SPDXRef-DOCUMENT DESCRIBES SPDXRef-Hunch\n${packages}")
