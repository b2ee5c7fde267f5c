pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
kstep_library(cpu
  SOURCES backend.cpp kmeans_dense.cpp kmeans_tiles.cpp label_passes.cpp min_distances.cpp mixture_passes.cpp
          points.cpp rasterizer.cpp tile_counts.cpp vector_distances.cpp vector_moments.cpp
          vector_scores.cpp vector_tiles.cpp
  USES kstep_raster PRIVATELY PkgConfig::highway)
set_source_files_properties(rasterizer.cpp vector_tiles.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")  # for vector code
