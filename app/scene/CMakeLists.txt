kstep_library(scene
  SOURCES camera.cpp caption.cpp cells.cpp contours.cpp formulas.cpp motion.cpp scene.cpp svg.cpp
          svg_scene.cpp theme.cpp ticks.cpp
  USES kstep_workspace)
