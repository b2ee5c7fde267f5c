kstep_library(tasks PROFILE plain
  SOURCES notifications.cpp tasks.cpp worker.cpp
  USES kstep_job)
