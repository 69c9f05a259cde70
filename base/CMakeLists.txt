halocline_layer()

# Every layer throws these, and users know them by this path.
halocline_box(errors PATH halocline/mpi_models)

halocline_box(. INTERNAL USES base/errors PRIVATE fmt::fmt HEADERS_OF nlohmann_json::nlohmann_json)
target_link_libraries(${box} INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(processor_check.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(halocline_base INTERFACE LINKER:--undefined=halocline_check_processor)

# An outside program that reads no tables need not have their libraries.
halocline_box(tables INTERNAL PATH halocline/base/tables USES base NEEDS ICU libcsv
  PRIVATE $<TARGET_NAME_IF_EXISTS:ICU::i18n> $<TARGET_NAME_IF_EXISTS:ICU::uc> $<TARGET_NAME_IF_EXISTS:libcsv::libcsv>)

halocline_box(toml INTERNAL USES base NEEDS tomlplusplus PRIVATE $<TARGET_NAME_IF_EXISTS:tomlplusplus::tomlplusplus>)
if(box)
  target_link_libraries(${box} INTERFACE tomlplusplus::tomlplusplus)
endif()
