kstep_library(analysis
  SOURCES bound_along_line.cpp breakpoints.cpp classes.cpp explanations.cpp incidents.cpp matching.cpp fit_timing.cpp
          repair_words.cpp silhouette.cpp step_words.cpp sweep.cpp
  USES kstep_algorithms kstep_raster)
