pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
kstep_library(cpu
  SOURCES backend.cpp block_marker.cpp kmeans_dense.cpp kmeans_tiles.cpp label_passes.cpp min_distances.cpp
          mixture_passes.cpp points.cpp rasterizer.cpp tile_counts.cpp
          vector/distances.cpp vector/moments.cpp vector/scores.cpp vector/tiles.cpp
  USES kstep_raster PRIVATELY PkgConfig::highway)
set_source_files_properties(block_marker.cpp rasterizer.cpp vector/tiles.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")  # for vector code
