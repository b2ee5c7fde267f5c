# `display` is empty in a build with no windows.
add_test(NAME python COMMAND ${display} ${PYTHON_WITH_SKLEARN} -B ${CMAKE_CURRENT_SOURCE_DIR}/in_fresh_environment.py)
set_tests_properties(python PROPERTIES TIMEOUT 900 ENVIRONMENT
  "KSTEP=$<TARGET_FILE:kstep>;KSTEP_HAS_WINDOWS=$<BOOL:${KSTEP_WINDOWS}>;OMP_NUM_THREADS=1")
