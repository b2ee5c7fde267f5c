kstep_library(inspect PROFILE plain
  SOURCES async_rasterizer.cpp inspector.cpp linked_tables.cpp pane_rasterizer.cpp rendered_step.cpp
          row_browser.cpp run_findings.cpp sweep_results.cpp
  USES kstep_playback)
