if(halocline_HAS_C)
  halocline_add_test_program(c
    SOURCES c.cpp
    LIBRARIES halocline::c halocline_mpi_test_main
    RANKS 1 2 3 5 2+2 1+2)
endif()

if(halocline_HAS_FORTRAN)
  add_executable(test-fortran fortran.F90 assumed_size.f90)
  halocline_compile_other(test-fortran)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
    set_source_files_properties(assumed_size.f90 PROPERTIES COMPILE_OPTIONS -Wno-error) # that warning has no switch
  endif()
  target_compile_definitions(test-fortran PRIVATE ${has_hdf5})
  target_link_libraries(test-fortran PRIVATE halocline::fortran MPI::MPI_Fortran)
  foreach(ranks IN ITEMS 1 2 3 4 2+2)
    halocline_add_mpi_test(fortran ${ranks} $<TARGET_FILE:test-fortran>)
  endforeach()
endif()

if(halocline_HAS_PYTHON)
  foreach(ranks IN ITEMS 1 2 3 2+2)
    halocline_add_mpi_test(python ${ranks} env HALOCLINE_MPI4PY=$<BOOL:${halocline_open_mpi}> # as Debian's is built for
      ${halocline_run_python} "${CMAKE_CURRENT_SOURCE_DIR}/python_halo.py")
  endforeach()
  foreach(name IN ITEMS data notebook fields)
    halocline_add_test(python/${name} COMMAND ${halocline_run_python} "${CMAKE_CURRENT_SOURCE_DIR}/python_${name}.py"
      ENVIRONMENT ${program_environment})
  endforeach()
endif()
