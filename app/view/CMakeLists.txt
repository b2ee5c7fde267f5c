kstep_library(view
  SOURCES view_state.cpp
  USES kstep_document)
