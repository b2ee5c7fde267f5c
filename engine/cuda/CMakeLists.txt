if(KSTEP_HAS_CUDA)
  kstep_library(cuda
    SOURCES backend.cpp painter.cpp points.cpp probe.cpp runtime.cpp
            gaps.cu kmeans_dense.cu kmeans_screened.cu kmeans_tiles.cu labels.cu mixture_moments.cu
            mixture_scores.cu mixture_tiles.cu paint.cu reduce.cu sort.cu tiles.cu
    USES kstep_paint)
  target_include_directories(kstep_cuda SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  add_library(kstep_cuda_absent OBJECT absent.cpp)  # linked into nothing, so that it cannot rot unseen
  target_link_libraries(kstep_cuda_absent PRIVATE kstep_paint)
else()
  kstep_library(cuda SOURCES absent.cpp USES kstep_paint)
endif()
