find_package(Catch2 REQUIRED)

kstep_library(test_support PROFILE test SOURCES support/rig.cpp support/scratch.cpp USES kstep_workspace Catch2::Catch2)
kstep_library(test_main PROFILE test SOURCES support/main.cpp USES kstep_test_support)

# kstep_test(NAME SOURCES file... USES target... [UNDER command...]) builds the program test-NAME.
function(kstep_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES;UNDER" ${ARGN})
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE ${arg_USES} kstep_test_main)
  kstep_use_profile(test-${name} test)
  add_test(NAME ${name} COMMAND ${arg_UNDER} $<TARGET_FILE:test-${name}>)
  # The windows must not come across the user's own autosaves.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                       ENVIRONMENT XDG_STATE_HOME=${PROJECT_BINARY_DIR}/state)
endfunction()

# What every back end must do. test-engine holds the reference and the CPU to it, and test-gpu holds CUDA to it.
add_library(kstep_contract OBJECT engine/debugging_test.cpp engine/exactness_test.cpp engine/fit_test.cpp
                                   engine/picture_test.cpp engine/properties_test.cpp engine/scale_test.cpp
                                   findings/findings_test.cpp findings/precision_test.cpp findings/repair_test.cpp
                                   engine/selection_test.cpp preparation/wide_test.cpp textbook/blend_test.cpp)
target_link_libraries(kstep_contract PUBLIC kstep_test_support kstep_render)
kstep_use_profile(kstep_contract test)

add_subdirectory(check)
add_subdirectory(desktop)
add_subdirectory(exports)
add_subdirectory(formats)
add_subdirectory(fuzz)
add_subdirectory(releases)
add_subdirectory(structure)
kstep_test(engine SOURCES engine/analysis_test.cpp engine/explore_test.cpp engine/failover_test.cpp engine/host_backends.cpp
                          engine/cpu_test.cpp engine/point_set_test.cpp engine/row_set_test.cpp preparation/dataset_test.cpp
           USES kstep_contract)
if(KSTEP_HAS_CUDA)
  kstep_test(gpu SOURCES gpu/cuda_test.cpp gpu/takeover_test.cpp USES kstep_contract)
endif()
kstep_test(app SOURCES app/chart_test.cpp app/cli_test.cpp app/commands_test.cpp app/fork_decision_test.cpp
                       app/forks_test.cpp app/bad_conditions_test.cpp app/linked_tables_test.cpp app/lost_work_test.cpp
                       app/workspace_file_test.cpp app/workspace_test.cpp findings/commands_test.cpp
                       app/kept_text_test.cpp app/names_test.cpp app/rows_test.cpp app/watch_test.cpp
                       preparation/commands_test.cpp
           USES kstep_scene)
kstep_test(sequences SOURCES app/sequences_test.cpp USES kstep_canvas)
kstep_test(textbook SOURCES textbook/column_test.cpp textbook/options_test.cpp USES kstep_canvas)

add_executable(bench-rows bench/rows.cpp)
target_link_libraries(bench-rows PRIVATE kstep_commands)
kstep_use_profile(bench-rows plain)

set(fixtures KSTEP_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_definitions(test-app PRIVATE ${fixtures})
set_source_files_properties(app/watch_test.cpp windows/own_program_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "KSTEP_TEST_PYTHON=\"${PYTHON_WITH_SKLEARN}\";KSTEP_TRACE_FOLDER=\"${PROJECT_SOURCE_DIR}/assets/trace\"")
add_dependencies(test-app kstep)
if(NOT KSTEP_WINDOWS)
  add_subdirectory(manual)
  add_subdirectory(python)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test)
find_program(XVFB_RUN xvfb-run REQUIRED)
# With -r, a key does not repeat when a busy machine is late to release it. With -noreset, the server does not
# turn clients away for a moment each time that its last one has gone.
set(display ${XVFB_RUN} -a -s "-r -noreset -screen 0 2560x1440x24")
kstep_test(teaching SOURCES app/canvas_charts_test.cpp app/export_test.cpp app/figure_test.cpp app/lecture_test.cpp
                            app/lesson_files_test.cpp app/lessons_test.cpp
                            images/recolouring_test.cpp
           USES kstep_canvas UNDER ${display})
kstep_test(windows SOURCES windows/driver.cpp windows/analyst_test.cpp windows/canvas_test.cpp
                           windows/debugger_test.cpp windows/documents_test.cpp windows/findings_test.cpp
                           windows/exploring_test.cpp windows/layout_test.cpp windows/sheets_test.cpp windows/own_program_test.cpp
                           windows/first_screen_test.cpp windows/presenter_test.cpp windows/tables_test.cpp preparation/windows_test.cpp
           USES kstep_workbench Qt6::Test UNDER ${display})
target_compile_definitions(test-teaching PRIVATE ${fixtures})
add_dependencies(test-teaching kstep kstep-presenter)
add_dependencies(test-windows kstep kstep-presenter kstep-workbench)
add_subdirectory(manual)
add_subdirectory(python)
