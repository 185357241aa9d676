cmake_minimum_required(VERSION 3.16)
project(query LANGUAGES C)

find_package(wordkiln REQUIRED)
add_executable(query query.c)
target_link_libraries(query PRIVATE wordkiln::wordkiln)
