kstep_library(tasks
  SOURCES notifications.cpp tasks.cpp worker.cpp
  USES kstep_job)
