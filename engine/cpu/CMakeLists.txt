pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
kstep_library(cpu
  SOURCES backend.cpp gaps.cpp kmeans_dense.cpp kmeans_tiles.cpp label_passes.cpp mixture_passes.cpp
          painter.cpp points.cpp tile_counts.cpp vector_distances.cpp vector_moments.cpp vector_scores.cpp
          vector_tiles.cpp
  USES kstep_paint PRIVATELY PkgConfig::highway)
set_source_files_properties(painter.cpp vector_tiles.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")  # for vector code
