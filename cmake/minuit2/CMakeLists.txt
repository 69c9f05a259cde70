# Installs the Minuit2 that iminuit's source carries, as the package that a stand-alone Minuit2 would give.
# ci/setup runs it with -Dsource=.../extern/root/math/minuit2.
cmake_minimum_required(VERSION 3.21)
project(Minuit2 LANGUAGES CXX)

file(GLOB sources "${source}/src/*.cxx")
list(FILTER sources EXCLUDE REGEX "/(Minuit2Minimizer|NumericalDerivator|TMinuit2TraceObject)[.]cxx$") # these need ROOT
list(FILTER sources EXCLUDE REGEX "/(BasicMinimumError|ParametricFunction|[A-Za-z]*Fumili[A-Za-z0-9]*)[.]cxx$") # unused

add_library(Minuit2 STATIC ${sources})
target_include_directories(Minuit2 PUBLIC $<BUILD_INTERFACE:${source}/inc> $<INSTALL_INTERFACE:include>)
install(TARGETS Minuit2 EXPORT Minuit2)
install(DIRECTORY "${source}/inc/Minuit2" TYPE INCLUDE)
install(EXPORT Minuit2 NAMESPACE Minuit2:: FILE Minuit2Config.cmake DESTINATION lib/cmake/Minuit2)
