find_package(nlohmann_json REQUIRED)
kstep_library(results
  SOURCES csv.cpp json_report.cpp model_file.cpp model_json.cpp number_lists.cpp report.cpp row_files.cpp
          step_files.cpp table_file.cpp text_report.cpp
  USES kstep_findings kstep_raster PRIVATELY nlohmann_json::nlohmann_json)
