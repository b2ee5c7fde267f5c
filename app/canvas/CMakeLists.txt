pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui fontconfig)
kstep_library(canvas
  SOURCES annotations.cpp canvas.cpp director.cpp fonts.cpp frame_log.cpp gui.cpp legend.cpp notices.cpp
          objective_plot.cpp pen.cpp probe.cpp selection.cpp steering.cpp transport.cpp
  USES kstep_render PRIVATELY kstep_assets PkgConfig::imgui ${CMAKE_DL_LIBS})
