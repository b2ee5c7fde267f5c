kstep_library(backends SOURCES devices.cpp failover.cpp USES kstep_cpu kstep_cuda kstep_float64 kstep_reference)
