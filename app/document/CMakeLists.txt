kstep_library(document PROFILE plain
  SOURCES document.cpp forks.cpp naming.cpp painting.cpp plane_edits.cpp run_list.cpp traces.cpp
  USES kstep_check kstep_tasks)
