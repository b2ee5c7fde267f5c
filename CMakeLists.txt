cmake_minimum_required(VERSION 3.25)
project(kstep VERSION 0.0.1 LANGUAGES C CXX)

option(KSTEP_CUDA "Build the CUDA back end if nvcc is found" ON)
option(KSTEP_TESTS "Build the tests" ON)
option(KSTEP_WERROR "Treat compiler warnings as errors" OFF)
set(KSTEP_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/Compilers.cmake)
include(cmake/Embed.cmake)

find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)

add_subdirectory(assets)
add_subdirectory(engine)
add_subdirectory(app)
if(KSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
