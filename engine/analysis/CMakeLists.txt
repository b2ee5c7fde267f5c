kstep_library(analysis
  SOURCES breakpoints.cpp classes.cpp explanations.cpp incidents.cpp matching.cpp profile.cpp silhouette.cpp sweep.cpp
  USES kstep_cluster PRIVATELY kstep_float32)
