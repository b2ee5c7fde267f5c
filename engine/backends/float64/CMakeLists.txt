kstep_library(float64 SOURCES double_backend.cpp host_backend.cpp layouts.cpp USES kstep_cluster)
kstep_source_options("-O3;-fno-trapping-math" host_backend.cpp)  # for vector code
