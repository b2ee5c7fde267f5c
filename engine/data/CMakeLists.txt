find_package(Eigen3 REQUIRED NO_MODULE)
kstep_library(data
  SOURCES dataset.cpp linalg.cpp plane.cpp point_set.cpp survey.cpp tiles.cpp wide_integer.cpp
  USES kstep_formats kstep_base PRIVATELY Eigen3::Eigen)
set_source_files_properties(dataset.cpp linalg.cpp survey.cpp PROPERTIES COMPILE_OPTIONS -O3)  # for vector code
