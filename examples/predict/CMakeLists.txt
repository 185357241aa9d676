cmake_minimum_required(VERSION 3.16)
project(predict LANGUAGES CXX)

find_package(wordkiln REQUIRED)
add_executable(predict predict.cpp)
target_link_libraries(predict PRIVATE wordkiln::wordkiln)
