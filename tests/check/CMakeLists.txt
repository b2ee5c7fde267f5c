kstep_test(check SOURCES check_test.cpp trace_test.cpp USES kstep_check)
add_dependencies(test-check kstep trace-writer-c trace-writer-cxx)

# One program, to hold the header to both languages.
add_executable(trace-writer-c writer.c)
set_target_properties(trace-writer-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
configure_file(writer.c writer.cpp COPYONLY)
add_executable(trace-writer-cxx ${CMAKE_CURRENT_BINARY_DIR}/writer.cpp)
foreach(writer trace-writer-c trace-writer-cxx)
  target_compile_options(${writer} PRIVATE -Wall -Wextra -Wpedantic -Wconversion)
endforeach()
if(KSTEP_HAS_CUDA)
  add_executable(trace-example-cuda ${PROJECT_SOURCE_DIR}/assets/trace/example_cuda.cu)
endif()

# The first python3 on the PATH may not be the one that has the system's packages.
function(kstep_has_sklearn result python)
  execute_process(COMMAND ${python} -c "import sklearn" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(PYTHON_WITH_SKLEARN python3 VALIDATOR kstep_has_sklearn REQUIRED)

add_test(NAME check-programs COMMAND ${PYTHON_WITH_SKLEARN} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR} -p *_test.py)
set_tests_properties(check-programs PROPERTIES TIMEOUT 900 ENVIRONMENT
  "KSTEP=$<TARGET_FILE:kstep>;PYTHONPATH=${PROJECT_SOURCE_DIR}/assets/trace;OMP_NUM_THREADS=1")
