# An outside project that gets Halocline from a git URL. ci/matrix gives `repository` and `commit`.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(halocline GIT_REPOSITORY "${repository}" GIT_TAG "${commit}")
FetchContent_MakeAvailable(halocline)

add_executable(stencil "${halocline_SOURCE_DIR}/examples/01_stencil.cpp")
target_link_libraries(stencil PRIVATE halocline::comm)
