find_package(nlohmann_json REQUIRED)
kstep_library(check
  SOURCES check.cpp fixture.cpp report.cpp
          diagnosis/empty_clusters.cpp diagnosis/mistake_matcher.cpp diagnosis/mistakes.cpp diagnosis/step_comparison.cpp diagnosis/trace_grader.cpp
          live/growing_file.cpp live/live_trace.cpp
          replay/prediction.cpp replay/replay.cpp replay/traced_state.cpp
          trace/record.cpp trace/trace_file.cpp
  USES kstep_algorithms PRIVATELY nlohmann_json::nlohmann_json)
kstep_source_options(-O0 report.cpp)  # it runs once, and JSON is slow to optimise
kstep_source_options(-O3 replay/replay.cpp)  # nearly all the time is here
