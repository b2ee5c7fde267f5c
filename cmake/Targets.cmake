# How the project's libraries are declared, how far each is optimised, and the headers that are precompiled.
#
# Every target has a profile, which is an optimisation level and a set of precompiled headers to match:
#
#   fast    the build type's own level, for the engine and the code that runs at every frame
#   plain   -O1, for code with no hot loop, which then compiles sooner
#   qt      as plain, with Qt's headers too
#   test    -O0
#
# Nothing that goes into the programs may take -O0. The linker keeps one copy of each template, and might keep that one.
#
# Most of a file's compile time goes to the templates in its headers, so each target is a unity build, in which its
# files are compiled as one. A name in an unnamed namespace must therefore be unique within its target.

option(CMAKE_UNITY_BUILD "Compile the files of each target as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ would spend a tenth of its time on collecting garbage. With this it first does so at 800 MB.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=800000>)
endif()

set(kstep_common_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <deque> <filesystem> <functional> <map>
  <memory> <mutex> <numeric> <optional> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
  <fmt/format.h> <fmt/ranges.h>)

# kstep_define_profile(NAME [OPTIONS flag...] [HEADERS header...] [USES target...])
function(kstep_define_profile name)
  cmake_parse_arguments(arg "" "" "OPTIONS;HEADERS;USES" ${ARGN})
  set(target kstep_profile_${name})
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE fmt::fmt ${arg_USES})
  # A precompiled header suits only code of the same kind, so all code has the flags that some of it needs.
  target_compile_options(${target} PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-pthread;${arg_OPTIONS}>")
  target_precompile_headers(${target} PRIVATE ${kstep_common_headers} ${arg_HEADERS})
endfunction()

function(kstep_use_profile target name)
  get_target_property(options kstep_profile_${name} INTERFACE_COMPILE_OPTIONS)
  target_compile_options(${target} PRIVATE "${options}")
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(${target} REUSE_FROM kstep_profile_${name})
endfunction()

# kstep_source_options(FLAGS file...) compiles some files with flags of their own. They go without the precompiled
# headers, which would bring their own optimisation level with them.
function(kstep_source_options flags)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${flags}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# kstep_cuda_sources(TARGET NAME file...) adds .cu files, which a unity build compiles as one file of that name.
# CMake does so by itself only from version 3.31 on.
function(kstep_cuda_sources target name)
  set(sources ${ARGN})
  if(CMAKE_UNITY_BUILD)
    list(TRANSFORM sources REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
    string(JOIN "" includes ${sources})
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    file(CONFIGURE OUTPUT ${sources} CONTENT "@includes@" @ONLY)
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  target_sources(${target} PRIVATE ${sources})
endfunction()

# kstep_library(NAME [PROFILE name] SOURCES file... [USES target...] [PRIVATELY target...])
function(kstep_library name)
  cmake_parse_arguments(arg "" "PROFILE" "SOURCES;USES;PRIVATELY" ${ARGN})
  if(NOT arg_PROFILE)
    set(arg_PROFILE fast)
  endif()
  add_library(kstep_${name} STATIC ${arg_SOURCES})
  target_link_libraries(kstep_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATELY})
  kstep_use_profile(kstep_${name} ${arg_PROFILE})
endfunction()

kstep_define_profile(fast)
kstep_define_profile(plain OPTIONS -O1)
kstep_define_profile(test OPTIONS -O0)
if(KSTEP_WINDOWS)
  kstep_define_profile(qt OPTIONS -O1 USES Qt6::Widgets Qt6::OpenGLWidgets
    HEADERS <QApplication> <QBoxLayout> <QComboBox> <QDialog> <QFormLayout> <QHeaderView> <QLabel> <QLineEdit>
            <QPushButton> <QTableView>)
endif()
