file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(wordkiln_app ${sources})
set_target_properties(wordkiln_app PROPERTIES OUTPUT_NAME wordkiln)
target_include_directories(wordkiln_app PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(wordkiln_app PRIVATE wordkiln CLI11::CLI11)
target_compile_definitions(wordkiln_app PRIVATE WORDKILN_DESCRIPTION="${PROJECT_DESCRIPTION}")
compile_faster(wordkiln_app)
# Parsing a command line is not hot, and optimising CLI11 takes longer than any other file.
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
if(TARGET wordkiln_mpi)
  add_dependencies(wordkiln_app wordkiln_mpi)
endif()
