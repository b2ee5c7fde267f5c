kstep_library(scene SOURCES camera.cpp caption.cpp cells.cpp contours.cpp motion.cpp scene.cpp theme.cpp ticks.cpp USES kstep_workspace)
