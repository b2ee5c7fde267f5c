find_package(nlohmann_json REQUIRED)
kstep_library(check
  SOURCES causes.cpp check.cpp claim.cpp fixture.cpp hearing.cpp judge.cpp prediction.cpp record.cpp
          replay.cpp report.cpp trace.cpp trial.cpp
  USES kstep_algorithms PRIVATELY nlohmann_json::nlohmann_json)
set_source_files_properties(report.cpp PROPERTIES COMPILE_OPTIONS -O0)  # it runs once, and JSON is slow to optimise
set_source_files_properties(replay.cpp PROPERTIES COMPILE_OPTIONS -O3)  # nearly all the time is here
