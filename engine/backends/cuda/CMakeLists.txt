if(KSTEP_HAS_CUDA)
  kstep_library(cuda
    SOURCES backend.cpp min_distances.cpp pass_context.cpp points.cpp probe.cpp rasterizer.cpp runtime.cpp
            kernels/kmeans_dense.cu kernels/kmeans_screened.cu kernels/kmeans_tiles.cu kernels/labels.cu
            kernels/kmeans_wide.cu kernels/min_distances.cu kernels/mixture_moments.cu kernels/mixture_scores.cu
            kernels/mixture_tiles.cu kernels/raster_counts.cu kernels/raster_marks.cu kernels/reduce.cu
            kernels/sort.cu kernels/tiles.cu
            float64/backend.cpp float64/min_distances.cu float64/passes.cu
    USES kstep_raster kstep_float64)
  target_include_directories(kstep_cuda SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  add_library(kstep_cuda_absent OBJECT absent.cpp)  # linked into nothing, so that it cannot rot unseen
  target_link_libraries(kstep_cuda_absent PRIVATE kstep_raster)
else()
  kstep_library(cuda SOURCES absent.cpp USES kstep_raster)
endif()
