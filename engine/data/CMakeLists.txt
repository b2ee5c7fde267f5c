find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
kstep_library(data
  SOURCES column_shape.cpp planes/components.cpp condition.cpp dataset.cpp dataset_units.cpp derived_tables.cpp linalg.cpp planes/plane.cpp
          point_set.cpp quartiles.cpp row_set.cpp sorting.cpp survey.cpp tiles.cpp transform.cpp planes/unfitted_column.cpp
  USES kstep_formats kstep_base PRIVATELY Eigen3::Eigen PkgConfig::highway)
kstep_source_options(-O3 planes/components.cpp dataset.cpp derived_tables.cpp linalg.cpp sorting.cpp survey.cpp)  # for vector code
