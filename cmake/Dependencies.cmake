# The libraries that the build needs, each with the oldest version that has what we use.
find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)

# need(NAME VERSION DEBIAN_PACKAGE [PKG_CONFIG]) finds a library, or says what to install. The version
# is compared here, because many packages refuse any request for an older series than their own.
macro(need name oldest package)
  if("${ARGN}" STREQUAL PKG_CONFIG)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${name})
  else()
    find_package(${name} QUIET)
  endif()
  string(TOUPPER ${name}_VERSION_STRING old_style)
  set(versions ${${name}_VERSION} ${${old_style}} unknown)
  list(GET versions 0 version)
  if(NOT ${name}_FOUND)
    string(APPEND missing "  ${name} ${oldest} or later (${package}): not found\n")
  elseif(NOT version STREQUAL unknown AND version VERSION_LESS ${oldest})
    string(APPEND missing "  ${name} ${oldest} or later (${package}): found ${version}\n")
  endif()
endmacro()

set(missing "")
if(NOT PKG_CONFIG_FOUND)
  set(missing "  pkg-config (pkg-config): not found\n")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  string(APPEND missing "  GCC 11 or later (g++): found ${CMAKE_CXX_COMPILER_VERSION}\n")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  string(APPEND missing "  Clang 14 or later (clang): found ${CMAKE_CXX_COMPILER_VERSION}\n")
endif()
need(CLI11 2.1 libcli11-dev)
need(Eigen3 3.4 libeigen3-dev)
need(fmt 8.1 libfmt-dev)
need(hwy 1.0 libhwy-dev)
need(LibArchive 3.6 libarchive-dev)
need(nlohmann_json 3.10 nlohmann-json3-dev)
need(simdjson 3.0 libsimdjson-dev)
need(yaml-cpp 0.7 libyaml-cpp-dev)
need(ZLIB 1.2 zlib1g-dev)
need(libutf8proc 2.6 libutf8proc-dev PKG_CONFIG)
need(libxxhash 0.8 libxxhash-dev PKG_CONFIG)
need(libzstd 1.4 libzstd-dev PKG_CONFIG)
if(WORDKILN_TESTS)
  need(doctest 2.4 doctest-dev)
endif()

# Any threading build will do. Fedora gives each a name of its own.
find_library(OpenBLAS_LIBRARY NAMES openblas openblasp openblaso)
find_path(OpenBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas)
if(NOT OpenBLAS_LIBRARY OR NOT OpenBLAS_INCLUDE_DIR)
  string(APPEND missing "  OpenBLAS 0.3 or later (libopenblas-dev): not found\n")
endif()

if(missing)
  message(FATAL_ERROR "Install these first:\n${missing}"
    "Debian 12 and Ubuntu 24.04 have them all. On an older system take them from conda-forge, as "
    "docs/installing.md shows.")
endif()

# The file that kernels/blas.cpp loads. One of the system's is left to the loader to find.
get_filename_component(folder ${OpenBLAS_LIBRARY} DIRECTORY)
get_filename_component(openblas_file ${OpenBLAS_LIBRARY} NAME_WE)
string(APPEND openblas_file .so.0)
if(NOT folder MATCHES "^(/usr)?/lib" OR NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  string(PREPEND openblas_file ${folder}/)
endif()

if(NOT TARGET yaml-cpp::yaml-cpp)  # its name from 0.8 on
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
