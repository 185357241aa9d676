# The Python package. It is laid out in the build folder, so PYTHONPATH=build/python imports it.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "Install Python 3.10 or later, with its headers (python3-dev).")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/wordkiln)
file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(wordkiln_extension STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
get_target_property(nanobind_library wordkiln_extension LINK_LIBRARIES)
target_compile_options(${nanobind_library} PRIVATE -w)  # our warnings are for our code
set_target_properties(wordkiln_extension PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(wordkiln_extension PRIVATE wordkiln)
# Only the module's entry is exported, so that another extension's copy of a library stays apart.
target_link_options(wordkiln_extension PRIVATE LINKER:--exclude-libs,ALL)
compile_faster(wordkiln_extension bindings/bindings.h)

if(TARGET wordkiln_parquet)
  add_dependencies(wordkiln_extension wordkiln_parquet)
  set_target_properties(wordkiln_extension PROPERTIES
    BUILD_RPATH ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN/../wordkiln.libs)
endif()

add_custom_command(OUTPUT ${package}/_keywords.pyi
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_keywords.py ${package}
  DEPENDS wordkiln_extension write_keywords.py
  COMMENT "Writing the types of the options")
add_custom_target(wordkiln_python ALL DEPENDS ${package}/_keywords.pyi)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/wordkiln wordkiln/*)
list(REMOVE_ITEM modules __pycache__)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/wordkiln/${module} ${package}/${module} SYMBOLIC)
endforeach()

# What a wheel holds beside the files in wordkiln/. See pyproject.toml.
if(SKBUILD)
  install(TARGETS wordkiln_extension DESTINATION wordkiln COMPONENT wheel)
  install(FILES ${package}/_keywords.pyi DESTINATION wordkiln COMPONENT wheel)
  # auditwheel's own launcher for a program does not find it after `pip install --user`.
  install(TARGETS wordkiln_app DESTINATION wordkiln/bin COMPONENT wheel)
  install(PROGRAMS launcher.py RENAME wordkiln DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  if(TARGET wordkiln_parquet)
    install(TARGETS wordkiln_parquet DESTINATION wordkiln.libs COMPONENT wheel)
    set_property(TARGET wordkiln_app PROPERTY INSTALL_RPATH $ORIGIN/../../wordkiln.libs)
  endif()
  # auditwheel copies the linked libraries into this folder, but cannot see one that is loaded.
  if(WORDKILN_BUNDLE_OPENBLAS)
    file(REAL_PATH ${OpenBLAS_LIBRARY} openblas_content)
    install(PROGRAMS ${openblas_content} RENAME ${openblas_file} DESTINATION wordkiln.libs
            COMPONENT wheel)
  endif()
endif()
