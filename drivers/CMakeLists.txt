add_library(halocline_drivers STATIC
  app.cpp
  command_line.cpp
  commands/advise.cpp
  commands/analyze.cpp
  commands/compute_probe.cpp
  commands/export.cpp
  commands/fit.cpp
  commands/machine_output.cpp
  commands/placement_advice.cpp
  commands/predict.cpp
  commands/probe.cpp
  commands/record.cpp
  commands/report.cpp
  commands/run.cpp
  commands/scale.cpp
  commands/scale_steps.cpp
  commands/show.cpp
  commands/topology.cpp
  commands/tour.cpp
  commands/validate.cpp
  commands/validation.cpp
  formats/benchmark_log.cpp
  formats/checkpoint_file.cpp
  formats/column_names.cpp
  formats/csv.cpp
  formats/footer.cpp
  formats/frame.cpp
  formats/look_alikes.cpp
  formats/message_rate.cpp
  formats/netpipe.cpp
  formats/npy_columns.cpp
  formats/npy_data.cpp
  formats/npy_header.cpp
  formats/row_scanner.cpp
  formats/table.cpp
  formats/table_columns.cpp
  formats/table_header.cpp
  formats/table_numbers.cpp
  formats/table_stream.cpp
  formats/time_table.cpp
  formats/units.cpp
  launch/launcher.cpp
  launch/process.cpp
  launch/rank_files.cpp
  launch/stand_in.cpp
  launch/venue.cpp
  study/inputs.cpp
  study/jobs.cpp
  study/local.cpp
  study/outcomes.cpp
  study/placeholders.cpp
  study/planner.cpp
  study/queue.cpp
  study/runner.cpp
  study/settings.cpp
  study/study.cpp
  study/succession.cpp
  study/summary.cpp
  study/tables.cpp
  study/time_pattern.cpp
  study/timing_headings.cpp
  study/timings.cpp
  study/witness.cpp
  support/checkpoints.cpp
  support/context.cpp
  support/fingerprint.cpp
  support/growth.cpp
  support/machine_report.cpp
  support/memory.cpp
  support/options.cpp
  support/outputs.cpp
  support/predicting.cpp
  support/report.cpp
  support/signals.cpp
  trace/analysis.cpp
  trace/losses.cpp
  trace/matching.cpp
  trace/perfetto.cpp
  trace/rank_file.cpp
  trace/recording.cpp
  trace/replay.cpp)
halocline_compile(halocline_drivers)
target_include_directories(halocline_drivers PUBLIC .)
target_link_libraries(halocline_drivers
  PUBLIC halocline::comm halocline::kernels fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 Threads::Threads)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS "HALOCLINE_VERSION=\"${PROJECT_VERSION}\"")
set_source_files_properties(launch/launcher.cpp PROPERTIES COMPILE_DEFINITIONS
  "HALOCLINE_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\";HALOCLINE_VCLUSTER=\"../libexec/halocline/vcluster\"")

if(OTF2_FOUND)
  target_sources(halocline_drivers PRIVATE trace/otf2.cpp)
  target_link_libraries(halocline_drivers PRIVATE OTF2::OTF2)
else()
  target_sources(halocline_drivers PRIVATE trace/no_otf2.cpp)
  message(STATUS "Halocline: OTF2 was not found, so traces are exported only for Perfetto")
endif()

add_subdirectory(report)

include(Workloads)
if(tomlplusplus_FOUND)
  target_sources(halocline_drivers PRIVATE formats/toml_entry.cpp)
  target_link_libraries(halocline_drivers PRIVATE tomlplusplus::tomlplusplus)
endif()
if(KokkosKernels_FOUND) # what matmul and matvec share
  target_sources(halocline_drivers PRIVATE products/costs.cpp products/matrices.cpp products/operands.cpp)
  target_link_libraries(halocline_drivers PRIVATE halocline_product)
endif()
halocline_add_workloads(heat matmul matvec mlfit rlnc farm balance app recording)
halocline_unite(halocline_drivers)

# The tour looks for the virtual cluster and a machine file beside the program, in the build tree as in an installation.
configure_file(launch/vcluster "${PROJECT_BINARY_DIR}/libexec/halocline/vcluster" COPYONLY)
configure_file(../examples/machines/csd3-2020.json "${PROJECT_BINARY_DIR}/share/halocline/machines/csd3-2020.json" COPYONLY)
install(PROGRAMS launch/vcluster DESTINATION libexec/halocline)
install(DIRECTORY ../examples/apps ../examples/machines ../examples/mlfit DESTINATION share/halocline)

function(halocline_add_program name backend)
  add_executable(${name} main.cpp)
  halocline_compile(${name})
  target_compile_definitions(${name} PRIVATE HALOCLINE_BACKEND=${backend})
  target_link_libraries(${name} PRIVATE halocline_drivers)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

foreach(backend IN LISTS halocline_backends)
  halocline_add_program(halocline-${backend} ${backend})
endforeach()
list(GET halocline_backends -1 best)
halocline_add_program(halocline ${best})
