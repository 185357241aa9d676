file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(wordkiln_tests main.cpp ${sources})
target_include_directories(wordkiln_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(wordkiln_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The tests' own code is not hot, and optimising it would double the time of a build.
target_compile_options(wordkiln_tests PRIVATE -O0)
target_link_libraries(wordkiln_tests PRIVATE wordkiln doctest::doctest)
compile_faster(wordkiln_tests <doctest/doctest.h>)
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_test(NAME library COMMAND wordkiln_tests)

# This links only if the program calls nothing but what the shared library exports.
add_executable(wordkiln_on_shared_library $<TARGET_OBJECTS:wordkiln_app>)
target_link_libraries(wordkiln_on_shared_library PRIVATE wordkiln_shared fmt::fmt)
set_target_properties(wordkiln_on_shared_library PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(wordkiln_on_shared_library wordkiln_app)

# Every build compiles the fuzz targets, so that they cannot rot; scripts/fuzz links and runs them.
add_library(wordkiln_fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(wordkiln_fuzz_targets PUBLIC wordkiln)
if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_executable(wordkiln_fuzz)
  target_link_libraries(wordkiln_fuzz PRIVATE wordkiln_fuzz_targets -fsanitize=fuzzer)
endif()

foreach(name kernels updater)
  add_executable(wordkiln_${name}_benchmark ${PROJECT_SOURCE_DIR}/scripts/benchmarks/${name}.cpp)
  target_include_directories(wordkiln_${name}_benchmark PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(wordkiln_${name}_benchmark PRIVATE wordkiln hwy::hwy)
endforeach()
