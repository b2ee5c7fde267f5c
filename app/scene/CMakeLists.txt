pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)

kstep_library(scene
  SOURCES animation.cpp camera.cpp caption.cpp cells.cpp contours.cpp formulas.cpp image_plot.cpp markup.cpp point_text.cpp
          scene.cpp theme.cpp ticks.cpp
          chart/axis.cpp chart/bound_chart.cpp chart/chart_layout.cpp chart/cluster_charts.cpp chart/heat_map.cpp
          chart/run_charts.cpp chart/score_charts.cpp
          drawing/drawing.cpp drawing/scene_drawing.cpp drawing/svg_writer.cpp
          layers/assignments.cpp layers/centroids.cpp layers/column_figure.cpp layers/densities.cpp layers/layers.cpp
          layers/points.cpp layers/reference_models.cpp
  USES kstep_inspect PRIVATELY PkgConfig::glib)
