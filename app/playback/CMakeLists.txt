kstep_library(playback PROFILE plain
  SOURCES player.cpp run_cursor.cpp watch.cpp
  USES kstep_view)
