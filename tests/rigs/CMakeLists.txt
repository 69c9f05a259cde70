# Libraries that are preloaded into MPICH's ranks. Nothing links them.
foreach(name IN ITEMS finfix nap)
  add_library(halocline_${name} MODULE ${name}.cpp)
  halocline_compile(halocline_${name} PORTABLE)
  # A sanitizer's runtime must come first in a process, and the preloaded libraries also enter shells.
  target_compile_options(halocline_${name} PRIVATE -fno-sanitize=all)
  target_link_options(halocline_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(halocline_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/halocline")
  install(TARGETS halocline_${name} DESTINATION ${halocline_beside_program}libexec/halocline ${halocline_with_program}) # for the virtual cluster, and docs/install.md
endforeach()
target_link_libraries(halocline_finfix PRIVATE MPI::MPI_C)
target_link_libraries(halocline_nap PRIVATE ${CMAKE_DL_LIBS})
