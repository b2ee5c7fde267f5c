kstep_library(lessons PROFILE plain
  SOURCES lesson.cpp lesson_player.cpp
  USES kstep_persistence PRIVATELY kstep_assets)
