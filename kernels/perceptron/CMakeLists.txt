# The kernels of the rlnc and farm workloads. They serve the program, and are not installed.
add_library(halocline_perceptron STATIC EXCLUDE_FROM_ALL
  ensemble.cpp
  fitting.cpp
  inputs.cpp
  perceptron.cpp
  random.cpp)
halocline_compile(halocline_perceptron)
target_include_directories(halocline_perceptron PUBLIC ..)
target_link_libraries(halocline_perceptron PUBLIC halocline::kernels PRIVATE Random123::Random123)
