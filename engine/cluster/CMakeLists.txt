kstep_library(cluster
  SOURCES edits.cpp fit.cpp mixture.cpp model.cpp scores.cpp settings.cpp start.cpp step.cpp timeline.cpp
  USES kstep_data)
