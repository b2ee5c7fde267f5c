kstep_library(cluster
  SOURCES fit.cpp mixture.cpp model.cpp scores.cpp settings.cpp start.cpp step.cpp timeline.cpp
  USES kstep_data)
