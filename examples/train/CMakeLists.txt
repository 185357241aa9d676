cmake_minimum_required(VERSION 3.16)
project(train LANGUAGES CXX)

find_package(wordkiln REQUIRED)
find_package(Threads REQUIRED)
add_executable(train train.cpp)
target_compile_features(train PRIVATE cxx_std_20)
target_link_libraries(train PRIVATE wordkiln::wordkiln Threads::Threads)
