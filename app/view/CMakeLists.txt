kstep_library(view PROFILE plain
  SOURCES matrix.cpp rich_text.cpp view_state.cpp
  USES kstep_document kstep_explore)
