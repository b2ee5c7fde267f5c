kstep_library(playback
  SOURCES player.cpp run_cursor.cpp
  USES kstep_view)
