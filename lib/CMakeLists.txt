# The lowest layers are also a library of their own, so their symbols stay visible.
file(GLOB kernel_sources CONFIGURE_DEPENDS
  wordkiln/base/*.cpp wordkiln/kernels/*.cpp wordkiln/optim/*.cpp)
add_library(wordkiln_kernel_objects OBJECT ${kernel_sources})
set_target_properties(wordkiln_kernel_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(wordkiln_kernel_objects PRIVATE -fno-semantic-interposition)
target_include_directories(wordkiln_kernel_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wordkiln_kernel_objects
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE Eigen3::Eigen hwy::hwy PkgConfig::libutf8proc ${CMAKE_DL_LIBS})
compile_faster(wordkiln_kernel_objects)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS wordkiln/*.cpp api/*.cpp)
list(REMOVE_ITEM sources ${kernel_sources})
include(wordkiln/report/page_template.cmake)
make_page_template()
add_library(wordkiln_objects OBJECT ${sources} ${page_template})
set_target_properties(wordkiln_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(wordkiln_objects PRIVATE -fno-semantic-interposition)
target_include_directories(wordkiln_objects PUBLIC api)
set_source_files_properties(api/wordkiln.cpp wordkiln/train/trainer.cpp PROPERTIES
  COMPILE_DEFINITIONS WORDKILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(wordkiln_objects
  PUBLIC wordkiln_kernel_objects
  PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json simdjson::simdjson yaml-cpp::yaml-cpp
          ZLIB::ZLIB PkgConfig::libutf8proc PkgConfig::libxxhash PkgConfig::libzstd)
compile_faster(wordkiln_objects)

# For the program and the tests, which then start without looking for a library.
add_library(wordkiln STATIC)
target_link_libraries(wordkiln PUBLIC wordkiln_objects wordkiln_kernel_objects)

# The loops that make and weigh each block are worth vectorising; elsewhere that only adds code.
file(GLOB block_sources CONFIGURE_DEPENDS
  wordkiln/encoders/*.cpp wordkiln/losses/*.cpp wordkiln/optim/*.cpp)
set_source_files_properties(${block_sources} wordkiln/text/windows.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Options are read once, so their code is compiled for a short build.
file(GLOB option_sources CONFIGURE_DEPENDS wordkiln/options/*.cpp)
set_source_files_properties(${option_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
# OpenBLAS is loaded when first needed, not linked: see kernels/blas.cpp.
set_source_files_properties(wordkiln/kernels/blas.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${OpenBLAS_INCLUDE_DIR}
  COMPILE_DEFINITIONS WORDKILN_OPENBLAS="${openblas_file}")

# A module that the program loads only under mpirun.
find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  add_library(wordkiln_mpi MODULE mpi/mpi_transport.cpp)
  set_target_properties(wordkiln_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(wordkiln_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(wordkiln_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(wordkiln_mpi PRIVATE MPI::MPI_C)
endif()

add_subdirectory(parquet)

# Programs that were linked to an earlier release keep working, so this stays as it is.
set(abi_version 0.1)

# What other programs link, with no dependency that they must find themselves.
add_library(wordkiln_shared SHARED)
target_include_directories(wordkiln_shared PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api>)
target_compile_features(wordkiln_shared PUBLIC cxx_std_17)
target_link_libraries(wordkiln_shared PRIVATE wordkiln_objects wordkiln_kernel_objects)
target_link_options(wordkiln_shared PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(wordkiln_shared PROPERTIES
  OUTPUT_NAME wordkiln EXPORT_NAME wordkiln INSTALL_RPATH $ORIGIN/wordkiln  # for the modules
  VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})

# For those who build a model of their own. cmake/Packaging.cmake lists its headers.
add_library(wordkiln_kernels SHARED)
target_compile_features(wordkiln_kernels PUBLIC cxx_std_20)
target_link_libraries(wordkiln_kernels PRIVATE wordkiln_kernel_objects PUBLIC fmt::fmt)
target_link_options(wordkiln_kernels PRIVATE LINKER:--no-undefined)
set_target_properties(wordkiln_kernels PROPERTIES EXPORT_NAME kernels
  VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})
