# What `cmake --install` and `cpack` ship.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(man_page ${PROJECT_BINARY_DIR}/share/wordkiln.1)
set(completion ${PROJECT_BINARY_DIR}/share/wordkiln.bash)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${man_page} ${completion}
  COMMAND wordkiln_app manual man > ${man_page}
  COMMAND wordkiln_app manual bash > ${completion}
  DEPENDS wordkiln_app
  COMMENT "Writing the manual page and bash completion")
add_custom_target(wordkiln_shipped ALL
  DEPENDS ${man_page} ${completion} wordkiln_shared wordkiln_kernels)

install(TARGETS wordkiln_app)
# The modules are beside the program in the build folder, and in their own once installed.
set(module_dir ${CMAKE_INSTALL_LIBDIR}/wordkiln)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET wordkiln_app APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib}/wordkiln $ORIGIN)
set_target_properties(wordkiln_app PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
if(TARGET wordkiln_mpi)
  install(TARGETS wordkiln_mpi DESTINATION ${module_dir})
endif()
if(TARGET wordkiln_parquet)
  install(TARGETS wordkiln_parquet DESTINATION ${module_dir})
  get_target_property(arrow_libraries wordkiln_parquet ARROW_LIBRARIES)
  foreach(library ${arrow_libraries})
    file(REAL_PATH ${library} content)
    get_filename_component(name ${library} NAME)
    install(FILES ${content} RENAME ${name} DESTINATION ${module_dir})
  endforeach()
  get_target_property(arrow wordkiln_parquet ARROW_FOLDER)
  file(GLOB arrow_licences ${arrow}-*.dist-info/licenses/*)
  install(FILES ${arrow_licences} DESTINATION ${CMAKE_INSTALL_DOCDIR}/arrow)
endif()
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} RENAME wordkiln
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY configs data examples DESTINATION ${CMAKE_INSTALL_DATADIR}/wordkiln)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/wordkiln)
set(version_file ${PROJECT_BINARY_DIR}/share/wordkilnConfigVersion.cmake)
install(TARGETS wordkiln_shared EXPORT wordkiln INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/api/wordkiln TYPE INCLUDE)
install(EXPORT wordkiln NAMESPACE wordkiln:: FILE library.cmake DESTINATION ${package_dir})

install(TARGETS wordkiln_kernels EXPORT kernels INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT kernels NAMESPACE wordkiln:: DESTINATION ${package_dir})
file(GLOB kernel_headers RELATIVE ${PROJECT_SOURCE_DIR}/lib/wordkiln CONFIGURE_DEPENDS
  lib/wordkiln/kernels/*.h)
list(APPEND kernel_headers base/error.h optim/schedule.h optim/sparse_sgd.h)
# The types of the public API, each from the layer that defines it.
set(api_types
  eval/suspect.h
  base/cluster.h base/context.h base/exception.h base/export.h base/input_options.h base/json.h
  base/matrix.h base/memory.h base/progress.h data/record_worker.h data/source.h
  embedding/given_model.h eval/evaluation.h
  fasttext/header.h filter/settings.h io/escape.h io/record.h model/history.h model/predictor.h
  options/choices.h options/options.h options/settings.h options/values.h text/tokenizer.h
  data/vocabulary.h tune/settings.h vectors/types.h)
foreach(header ${kernel_headers} ${api_types})
  get_filename_component(layer ${header} DIRECTORY)
  install(FILES lib/wordkiln/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wordkiln/${layer})
endforeach()

write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(FILES cmake/wordkilnConfig.cmake ${version_file} DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wordkiln maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "Trains and queries word vectors, text classifiers and next-word models from\nplain text, CSV or JSONL, and opens word2vec, GloVe and fastText files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)  # gzip is slow on Arrow's 50 MB
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)  # also adds the ldconfig trigger
# OpenBLAS is loaded at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
