kstep_library(analysis
  SOURCES breakpoints.cpp classes.cpp explanations.cpp incidents.cpp matching.cpp pace.cpp profile.cpp
          silhouette.cpp sweep.cpp
  USES kstep_paint)
