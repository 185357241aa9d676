find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(wordkiln_tests main.cpp ${sources})
target_include_directories(wordkiln_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(wordkiln_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The tests' own code is not hot, and optimising it would double the time of a build.
target_compile_options(wordkiln_tests PRIVATE -O0)
target_link_libraries(wordkiln_tests PRIVATE wordkiln doctest::doctest)
add_test(NAME library COMMAND wordkiln_tests)
