kstep_library(inspect
  SOURCES async_rasterizer.cpp inspector.cpp sweep_results.cpp
  USES kstep_playback)
