pkg_check_modules(overlay REQUIRED IMPORTED_TARGET epoxy fontconfig raqm)
pkg_check_modules(exports REQUIRED IMPORTED_TARGET cairo-ft cairo-pdf harfbuzz-subset libwebp zlib)
find_package(nlohmann_json REQUIRED)
# Dear ImGui has no layout of its own. Debian describes it to pkg-config; the CMake package of conda-forge would
# want SDL and Vulkan too.
pkg_check_modules(imgui QUIET imgui)
find_path(IMGUI_BACKENDS imgui_impl_opengl3.h HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
if(NOT imgui_FOUND)
  find_library(imgui_LINK_LIBRARIES imgui REQUIRED NO_CACHE)
endif()
kstep_library(canvas PROFILE plain
  SOURCES canvas.cpp export/export_task.cpp export/exporter.cpp export/html/compression.cpp
          export/html/html_document.cpp export/html/html_exporter.cpp export/html/recording.cpp
          export/html/step_ranges.cpp export/pdf.cpp export/print_format.cpp frame/captions.cpp frame/charts.cpp
          frame/compositor.cpp frame/frame_log.cpp frame/image_panes.cpp frame/layout.cpp frame/panels.cpp
          frame/side_column.cpp gui/chart_drawing.cpp gui/column_drawing.cpp gui/fonts.cpp gui/gui.cpp gui/pen.cpp
          gui/rich_text_drawing.cpp input/pointer_controller.cpp input/region_gesture.cpp overlay/annotations.cpp
          overlay/figure.cpp overlay/finding.cpp overlay/gallery.cpp overlay/keys.cpp overlay/legend.cpp
          overlay/loadings.cpp overlay/menu.cpp overlay/notices.cpp overlay/page_and_formulas.cpp
          overlay/point_rings.cpp overlay/point_tooltip.cpp overlay/row_selection.cpp overlay/selection.cpp
          overlay/transport.cpp script_runner.cpp self_test.cpp text/shaped_line.cpp text/typefaces.cpp
  USES kstep_render kstep_workspace PRIVATELY kstep_assets PkgConfig::overlay PkgConfig::exports nlohmann_json::nlohmann_json
       ${imgui_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
target_include_directories(kstep_canvas SYSTEM PRIVATE ${imgui_INCLUDE_DIRS} ${IMGUI_BACKENDS})
