pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
kstep_library(cpu
  SOURCES backend.cpp block_marker.cpp centroid_groups.cpp kmeans_bounded.cpp kmeans_dense.cpp kmeans_tiles.cpp
          label_passes.cpp min_distances.cpp mixture_passes.cpp points.cpp rasterizer.cpp tile_counts.cpp
          vector/distances.cpp vector/moments.cpp vector/rows.cpp vector/scores.cpp vector/tiles.cpp
  USES kstep_raster PRIVATELY PkgConfig::highway)
kstep_source_options("-O3;-fno-trapping-math" block_marker.cpp rasterizer.cpp vector/tiles.cpp)  # for vector code
# Highway includes each of these again for each instruction set.
set_source_files_properties(vector/distances.cpp vector/moments.cpp vector/rows.cpp vector/scores.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
