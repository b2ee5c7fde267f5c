kstep_library(cluster
  SOURCES edits.cpp model.cpp posterior.cpp settings.cpp start.cpp step.cpp timeline.cpp
  USES kstep_data)
