pkg_check_modules(overlay REQUIRED IMPORTED_TARGET epoxy fontconfig)
# Dear ImGui has no layout of its own. Debian describes it to pkg-config; the CMake package of conda-forge would
# want SDL and Vulkan too.
pkg_check_modules(imgui QUIET imgui)
find_path(IMGUI_BACKENDS imgui_impl_opengl3.h HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
if(NOT imgui_FOUND)
  find_library(imgui_LINK_LIBRARIES imgui REQUIRED NO_CACHE)
endif()
kstep_library(canvas
  SOURCES annotations.cpp canvas.cpp compositor.cpp director.cpp export_order.cpp exporter.cpp fonts.cpp frame_log.cpp
          gallery.cpp gui.cpp keys.cpp layout.cpp legend.cpp menu.cpp notices.cpp objective_plot.cpp pen.cpp
          probe.cpp selection.cpp side.cpp steering.cpp transport.cpp
  USES kstep_render PRIVATELY kstep_assets PkgConfig::overlay ${imgui_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
target_include_directories(kstep_canvas SYSTEM PRIVATE ${imgui_INCLUDE_DIRS} ${IMGUI_BACKENDS})
target_compile_options(kstep_canvas PRIVATE -O1)  # no hot loop is here, and it is quicker to compile
