cmake_minimum_required(VERSION 3.22)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Compiler flags of a release build")
project(wordkiln VERSION 0.1.1 LANGUAGES C CXX
        DESCRIPTION "Fast word embeddings, text classifiers and next-word models on CPUs")

option(WORDKILN_TESTS "Build the tests" ON)
option(WORDKILN_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${WORDKILN_WERROR}>:-Werror>)

include(cmake/Dependencies.cmake)
include(cmake/CompileFaster.cmake)
add_subdirectory(lib)
add_subdirectory(app)
include(cmake/Packaging.cmake)
if(WORDKILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
