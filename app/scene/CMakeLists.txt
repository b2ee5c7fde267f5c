kstep_library(scene
  SOURCES animation.cpp camera.cpp caption.cpp cells.cpp contours.cpp formulas.cpp scene.cpp svg.cpp svg_scene.cpp
          theme.cpp ticks.cpp
  USES kstep_workspace)
