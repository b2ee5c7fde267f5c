find_package(nlohmann_json REQUIRED)
kstep_library(results
  SOURCES json.cpp model_file.cpp row_files.cpp text_report.cpp
  USES kstep_analysis kstep_raster PRIVATELY nlohmann_json::nlohmann_json)
