set(groups run)
if(KSTEP_WINDOWS)
  list(APPEND groups sessions)
endif()
foreach(name ${groups} machine)
  add_test(NAME desktop-${name} COMMAND ${PYTHON_WITH_SKLEARN} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(desktop-${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "KSTEP=$<TARGET_FILE:kstep>;KSTEP_HAS_CUDA=$<BOOL:${KSTEP_HAS_CUDA}>;CC=${CMAKE_C_COMPILER};CMAKE=${CMAKE_COMMAND}")
endforeach()
