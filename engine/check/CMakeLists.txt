find_package(nlohmann_json REQUIRED)
kstep_library(check
  SOURCES check.cpp fixture.cpp report.cpp
          diagnosis/mistake_matcher.cpp diagnosis/mistakes.cpp diagnosis/step_comparison.cpp diagnosis/trace_grader.cpp
          replay/prediction.cpp replay/replay.cpp replay/traced_state.cpp
          trace/record.cpp trace/trace_file.cpp
  USES kstep_algorithms PRIVATELY nlohmann_json::nlohmann_json)
set_source_files_properties(report.cpp PROPERTIES COMPILE_OPTIONS -O0)  # it runs once, and JSON is slow to optimise
set_source_files_properties(replay/replay.cpp PROPERTIES COMPILE_OPTIONS -O3)  # nearly all the time is here
