kstep_library(analysis SOURCES classes.cpp profile.cpp silhouette.cpp sweep.cpp USES kstep_cluster)
