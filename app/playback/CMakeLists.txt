kstep_library(playback PROFILE plain
  SOURCES player.cpp run_cursor.cpp watch.cpp watch_task.cpp
  USES kstep_view)
