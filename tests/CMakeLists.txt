find_package(Catch2 REQUIRED)

# Only the code under test is worth optimising.
add_compile_options(-O0)

kstep_library(test_support SOURCES support/scratch.cpp USES kstep_base Catch2::Catch2)
kstep_library(test_main SOURCES support/main.cpp USES kstep_test_support)

# kstep_test(NAME SOURCES file... USES target...) builds the program test-NAME.
function(kstep_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE kstep_test_main ${arg_USES})
  add_test(NAME ${name} COMMAND test-${name})
endfunction()

add_subdirectory(formats)
