if(KSTEP_HAS_CUDA)
  kstep_library(cuda
    SOURCES backend.cpp dense_e_step.cpp fp16_points.cpp min_distances.cpp pass_context.cpp points.cpp probe.cpp
            rasterizer.cpp runtime.cpp wide_kmeans.cpp float64/backend.cpp
    USES kstep_raster kstep_float64)
  # The probe loads this file's kernels before any progress can be shown, so it is compiled alone and stays small.
  target_sources(kstep_cuda PRIVATE kernels/reduce.cu)
  kstep_cuda_sources(kstep_cuda common
    kernels/labels.cu kernels/min_distances.cu kernels/raster_counts.cu kernels/raster_marks.cu
    kernels/sort.cu kernels/squares.cu kernels/tiles.cu float64/min_distances.cu float64/passes.cu)
  kstep_cuda_sources(kstep_cuda kmeans
    kernels/kmeans/dense.cu kernels/kmeans/narrow.cu kernels/kmeans/screened.cu kernels/kmeans/tiles.cu
    kernels/kmeans/wide_candidates.cu kernels/kmeans/wide_choice.cu kernels/kmeans/wide_rounding.cu
    kernels/kmeans/wide_sums.cu)
  kstep_cuda_sources(kstep_cuda mixture
    kernels/mixture/moments.cu kernels/mixture/moments_by_thread_blocks.cu kernels/mixture/narrow.cu
    kernels/mixture/scores.cu kernels/mixture/tiles.cu)
  target_include_directories(kstep_cuda SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  add_library(kstep_cuda_absent OBJECT absent.cpp)  # linked into nothing, so that it cannot rot unseen
  target_link_libraries(kstep_cuda_absent PRIVATE kstep_raster)
else()
  kstep_library(cuda SOURCES absent.cpp USES kstep_raster)
endif()
