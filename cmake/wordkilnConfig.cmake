# What find_package(wordkiln) reads once it is installed.
include(${CMAKE_CURRENT_LIST_DIR}/library.cmake)

# The kernels' headers need fmt, which other users need not have.
if("kernels" IN_LIST wordkiln_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(fmt)
else()
  find_package(fmt QUIET)
endif()
if(fmt_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/kernels.cmake)
endif()
