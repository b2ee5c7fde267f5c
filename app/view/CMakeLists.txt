kstep_library(view PROFILE plain
  SOURCES view_state.cpp
  USES kstep_document kstep_explore)
