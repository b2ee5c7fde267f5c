kstep_library(reference SOURCES reference.cpp USES kstep_cluster)
