if(NOT mlfit IN_LIST workloads) # which needs all the optional packages that the other readers do
  return()
endif()

add_library(halocline_fuzz_targets OBJECT targets.cpp)
halocline_compile(halocline_fuzz_targets)
target_link_libraries(halocline_fuzz_targets
  PUBLIC halocline_test_support halocline_drivers)

add_executable(test-fuzz_seeds replay.cpp)
halocline_compile(test-fuzz_seeds)
target_link_libraries(test-fuzz_seeds PRIVATE halocline_fuzz_targets GTest::gtest_main)
halocline_add_test(fuzz_seeds COMMAND test-fuzz_seeds)

add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.cpp) # only the preset `fuzz` can link it
halocline_compile(fuzzer)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE halocline_fuzz_targets)
