# The pinned sources of XNNPACK, pthreadpool and cpuinfo, and the ways to fetch them. Every way is
# checked: upstream by its commit id, the apt mirror by SHA-256.

set(xnnpack_upstream https://github.com/google/XNNPACK)
set(xnnpack_commit 4ea82e595b36106653175dcb04b2aa532660d0d8)
set(xnnpack_archive x/xnnpack/xnnpack_0.0~git20241108.4ea82e5.orig.tar.xz)
set(xnnpack_sha256 90bde2caef0f880f627bab0dc805a86c4b8070cd98e3243db3046ab3f3be1a99)

set(pthreadpool_upstream https://github.com/Maratyszcza/pthreadpool)
set(pthreadpool_commit 560c60d342a76076f0557a3946924c6478470044)
set(pthreadpool_archive p/pthreadpool/pthreadpool_0.0~git20240616.560c60d.orig.tar.xz)
set(pthreadpool_sha256 4cc3cbd933b28131d2a34edc54f76af9fb41bc490af5eae1a5bd3cd07ea90708)

set(cpuinfo_upstream https://github.com/pytorch/cpuinfo)
set(cpuinfo_commit 877328f188a3c7d1fa855871a278eb48d530c4c0)
set(cpuinfo_archive c/cpuinfo/cpuinfo_0.0~git20250905.877328f.orig.tar.xz)
set(cpuinfo_sha256 557ca404a3836b9f335a3a06b65ff9fe9dbaaefab7fb5c0185f53d9f33615a10)

# That cpuinfo archive belongs to no Debian release, so mirrors will drop it. Debian 13's binary
# packages stay, and run on any glibc from 2.34.
set(cpuinfo_deb_version 0.0~git20250327.39ea79a-1)
set(libcpuinfo0_amd64_sha256 e0cc014fe6e6ffb5c9a353ffa5af4c118e0010de419d8454c42256f9d2a52b21)
set(libcpuinfo0_arm64_sha256 4a74413171dff27c486011b5d7e7aa971fb7cb331895ab9727169a8b9efa2604)
set(libcpuinfo-dev_amd64_sha256 ea760e3b1593f6e143ec8fea175ea91698495d0b354d9138ee2c682c1aebcd1d)
set(libcpuinfo-dev_arm64_sha256 6676c538ca8c2e11a79bad9034ac3bdffc6607689cc3e4f47d11870a36a1c19c)

# Each hunch_fetch_from_* fills the empty folder `into` and sets `fetched`.

function(hunch_fetch_from_upstream name into)
  set(git ${CMAKE_COMMAND} -E env GIT_TERMINAL_PROMPT=0 git -C ${into})
  # A short first contact, so that a firewall that drops packets costs seconds.
  execute_process(COMMAND ${git} ls-remote ${${name}_upstream} HEAD
                  TIMEOUT 10 RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  foreach(step "init" "fetch;--depth=1;${${name}_upstream};${${name}_commit}"
               "checkout;${${name}_commit}")
    if(NOT failed)
      execute_process(COMMAND ${git} ${step}
                      TIMEOUT 900 RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    endif()
  endforeach()
  file(REMOVE_RECURSE ${into}/.git)
  string(COMPARE EQUAL "${failed}" 0 fetched)
  set(fetched ${fetched} PARENT_SCOPE)
endfunction()

function(hunch_download_from_mirror pool_path sha256 file)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-from-mirror ${pool_path} ${sha256} ${file}
                  RESULT_VARIABLE failed)
  string(COMPARE EQUAL "${failed}" 0 fetched)
  set(fetched ${fetched} PARENT_SCOPE)
endfunction()

function(hunch_fetch_from_mirror name into)
  hunch_download_from_mirror(${${name}_archive} ${${name}_sha256} ${into}.tar.xz)
  if(fetched)
    file(ARCHIVE_EXTRACT INPUT ${into}.tar.xz DESTINATION ${into})
    file(REMOVE ${into}.tar.xz)
    # Some archives wrap their files in one folder.
    file(GLOB entries ${into}/*)
    list(LENGTH entries count)
    if(count EQUAL 1)
      file(RENAME ${entries} ${into}.inner)
      file(RENAME ${into}.inner ${into})
    endif()
  endif()
  set(fetched ${fetched} PARENT_SCOPE)
endfunction()

# Sets `folder` to the sources of `name` in the cache, or to "" if nothing could be fetched.
# The folder appears whole or not at all. The caller holds the cache's lock.
function(hunch_fetch_source name)
  string(SUBSTRING ${${name}_commit} 0 7 version)
  set(folder ${HUNCH_CACHE}/src/${name}-${version})
  set(partial ${HUNCH_CACHE}/src/partial)
  foreach(place upstream mirror)
    if(NOT EXISTS ${folder})
      message(NOTICE "Fetching ${name} ${version}: trying ${place}")
      file(REMOVE_RECURSE ${partial} ${partial}.inner)
      file(MAKE_DIRECTORY ${partial})
      cmake_language(CALL hunch_fetch_from_${place} ${name} ${partial})
      if(fetched)
        file(RENAME ${partial} ${folder})
      endif()
    endif()
  endforeach()
  if(NOT EXISTS ${folder})
    set(folder "")
  endif()
  set(folder "${folder}" PARENT_SCOPE)
endfunction()

# Like hunch_fetch_source, but `folder` holds the include/ and lib/ of Debian 13's cpuinfo.
function(hunch_fetch_cpuinfo_packages)
  string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
  string(REPLACE aarch64 arm64 architecture ${architecture})
  set(folder ${HUNCH_CACHE}/src/cpuinfo-debian-${architecture})
  message(NOTICE "Fetching cpuinfo: trying Debian 13's packages")
  file(REMOVE_RECURSE ${folder})
  foreach(package libcpuinfo0 libcpuinfo-dev)
    hunch_download_from_mirror(c/cpuinfo/${package}_${cpuinfo_deb_version}_${architecture}.deb
                               "${${package}_${architecture}_sha256}" ${folder}.deb)
    if(NOT fetched)
      return()
    endif()
    execute_process(COMMAND dpkg-deb --extract ${folder}.deb ${folder} COMMAND_ERROR_IS_FATAL ANY)
    file(REMOVE ${folder}.deb)
  endforeach()
  set(folder ${folder}/usr PARENT_SCOPE)
endfunction()

# From version 13, GCC for aarch64 refuses XNNPACK's cast from its bfloat16 struct to _Float16.
# Unary plus makes the value a float first.
function(hunch_patch_xnnpack folder)
  set(file ${folder}/src/reference/unary-elementwise.cc)
  file(READ ${file} text)
  string(REPLACE "return static_cast<TOut>(x);" "return static_cast<TOut>(+x);" text "${text}")
  file(WRITE ${file}.partial "${text}")
  file(RENAME ${file}.partial ${file})
endfunction()
