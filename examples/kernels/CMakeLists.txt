cmake_minimum_required(VERSION 3.16)
project(next_item LANGUAGES CXX)

find_package(wordkiln REQUIRED COMPONENTS kernels)
add_executable(next_item next_item.cpp)
target_link_libraries(next_item PRIVATE wordkiln::kernels)
