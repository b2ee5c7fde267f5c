kstep_library(view PROFILE plain
  SOURCES matrix.cpp view_state.cpp
  USES kstep_document kstep_explore)
