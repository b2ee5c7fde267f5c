add_test(NAME exports COMMAND ${PYTHON_WITH_SKLEARN} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR} -p *_test.py)
set_tests_properties(exports PROPERTIES TIMEOUT 900 ENVIRONMENT
  "KSTEP=$<TARGET_FILE:kstep>;PYTHONPATH=${PROJECT_SOURCE_DIR}/app/python")
