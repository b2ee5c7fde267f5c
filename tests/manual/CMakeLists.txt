# `display` is empty in a build with no windows.
foreach(name commands locale)
  add_test(NAME manual-${name} COMMAND ${display} ${PYTHON_WITH_SKLEARN} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(manual-${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "KSTEP=$<TARGET_FILE:kstep>;KSTEP_HAS_WINDOWS=$<BOOL:${KSTEP_WINDOWS}>;CC=${CMAKE_C_COMPILER}")
endforeach()
