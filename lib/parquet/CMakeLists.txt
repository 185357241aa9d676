# A module that the library loads at its first Parquet file. It is built on the C++ libraries in
# Apache's pyarrow wheel, and works only with that release of them.
set(WORDKILN_ARROW "" CACHE PATH "pyarrow's folder, or a prefix that has Arrow's C++ libraries")
set(arrow ${WORDKILN_ARROW})
if(NOT arrow AND WORDKILN_PYTHON)  # a process can hold only one Arrow, so take Python's
  find_package(Python 3.10 QUIET COMPONENTS Interpreter)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
    "import importlib.util as u; print(*u.find_spec('pyarrow').submodule_search_locations)"
    OUTPUT_VARIABLE arrow OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
elseif(NOT arrow AND NOT CMAKE_CROSSCOMPILING)
  set(arrow ${PROJECT_SOURCE_DIR}/build/arrow/pyarrow)  # where scripts/install-arrow puts it
endif()

if(NOT arrow OR NOT EXISTS ${arrow}/include/parquet/parquet_version.h)
  message(STATUS "Building without Parquet; scripts/build fetches what it needs")
  return()
endif()
file(STRINGS ${arrow}/include/arrow/util/config.h soname REGEX "#define ARROW_SO_VERSION ")
string(REGEX MATCH "[0-9]+" soname "${soname}")
file(GLOB libraries ${arrow}/libarrow.so.${soname} ${arrow}/libparquet.so.${soname}
  ${arrow}/lib/libarrow.so.${soname} ${arrow}/lib/libparquet.so.${soname})

add_library(wordkiln_parquet MODULE copier.cpp reader.cpp)
set_target_properties(wordkiln_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../pyarrow"  # in an installation, and in a wheel
  INSTALL_RPATH_USE_LINK_PATH OFF ARROW_LIBRARIES "${libraries}" ARROW_FOLDER ${arrow})
target_include_directories(wordkiln_parquet PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(wordkiln_parquet SYSTEM PRIVATE ${arrow}/include)
target_link_libraries(wordkiln_parquet PRIVATE ${libraries})
