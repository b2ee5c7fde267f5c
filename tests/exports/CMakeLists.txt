foreach(kind print page)
  add_test(NAME ${kind}-exports
           COMMAND ${PYTHON_WITH_SKLEARN} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR} -p ${kind}_test.py)
  set_tests_properties(${kind}-exports PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "OK \\(skipped" ENVIRONMENT
    "KSTEP=$<TARGET_FILE:kstep>;PYTHONPATH=${PROJECT_SOURCE_DIR}/app/python")
endforeach()
