kstep_library(float32 SOURCES exact_sums.cpp float_backend.cpp packed_model.cpp panels.cpp USES kstep_cluster)
