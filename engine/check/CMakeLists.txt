find_package(nlohmann_json REQUIRED)
kstep_library(check
  SOURCES check.cpp fixture.cpp json_report.cpp text_report.cpp
          diagnosis/empty_clusters.cpp diagnosis/fault_details.cpp diagnosis/objective_forms.cpp
          diagnosis/step_comparison.cpp diagnosis/trace_grader.cpp diagnosis/weak_steps.cpp
          diagnosis/description/description.cpp diagnosis/description/hints.cpp diagnosis/description/means_of_em.cpp
          diagnosis/description/patterns.cpp diagnosis/description/wrong_half.cpp
          diagnosis/mistakes/common_mistakes.cpp diagnosis/mistakes/e_step_mistakes.cpp
          diagnosis/mistakes/fitted_mistakes.cpp diagnosis/mistakes/integer_mistakes.cpp
          diagnosis/mistakes/kmeans_mistakes.cpp diagnosis/mistakes/m_step_mistakes.cpp
          diagnosis/mistakes/mistake_matcher.cpp diagnosis/mistakes/search.cpp
          live/growing_file.cpp live/live_trace.cpp
          replay/cluster_cost.cpp replay/moments.cpp replay/prediction.cpp replay/replay.cpp replay/traced_state.cpp
          trace/record.cpp trace/trace_file.cpp trace/units.cpp
  USES kstep_algorithms PRIVATELY nlohmann_json::nlohmann_json)
kstep_source_options(-O3 replay/replay.cpp)  # nearly all the time is here
