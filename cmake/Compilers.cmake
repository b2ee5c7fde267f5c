# Language levels, warnings and the floating-point rules that the numerical contract rests on.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${KSTEP_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include_directories(${PROJECT_SOURCE_DIR})

# A multiply and an add are fused only where the source says so: that is what gives the CPU and CUDA the same bits.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra,-ffp-contract=off>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 raises these falsely inside the standard library: the last two when its headers are precompiled.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-stringop-overflow;-Wno-array-bounds>")
endif()

if(KSTEP_SANITIZE)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${KSTEP_SANITIZE}>)
  add_link_options(-fsanitize=${KSTEP_SANITIZE})
endif()

set(KSTEP_HAS_CUDA OFF)
if(KSTEP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # Every GPU from sm_75 on: the driver compiles the last for those that are newer. ./run names those that are there.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "CUDA architectures")
    enable_language(CUDA)
    # CMake 3.25.1 does not know this flag of nvcc.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -lineinfo")
    # No find_package(CUDAToolkit): that of CMake 3.25.1 fails on toolkits that have no nvToolsExt.
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
      message(WARNING "The CUDA back end needs CUDA 12 or later, so this build computes on the CPU. "
                      "Update the toolkit, or pass -DKSTEP_CUDA=OFF to say that it is meant.")
    else()
      set(KSTEP_HAS_CUDA ON)
    endif()
  endif()
endif()
message(STATUS "kstep: CUDA back end ${KSTEP_HAS_CUDA}")
