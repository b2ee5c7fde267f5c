add_test(NAME releases COMMAND ${PYTHON_WITH_SKLEARN} -B ${CMAKE_CURRENT_SOURCE_DIR}/releases_test.py)
set_tests_properties(releases PROPERTIES TIMEOUT 900 ENVIRONMENT "KSTEP=$<TARGET_FILE:kstep>")
