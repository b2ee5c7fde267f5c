pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui fontconfig)
kstep_library(canvas
  SOURCES annotations.cpp canvas.cpp compositor.cpp director.cpp export_order.cpp exporter.cpp fonts.cpp frame_log.cpp
          gallery.cpp gui.cpp layout.cpp legend.cpp menu.cpp notices.cpp objective_plot.cpp pen.cpp probe.cpp
          selection.cpp side.cpp steering.cpp transport.cpp
  USES kstep_render PRIVATELY kstep_assets PkgConfig::imgui ${CMAKE_DL_LIBS})
target_compile_options(kstep_canvas PRIVATE -O1)  # no hot loop is here, and it is quicker to compile
