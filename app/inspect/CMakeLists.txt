kstep_library(inspect PROFILE plain
  SOURCES async_rasterizer.cpp inspector.cpp run_findings.cpp sweep_results.cpp
  USES kstep_playback)
