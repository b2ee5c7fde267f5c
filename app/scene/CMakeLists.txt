kstep_library(scene
  SOURCES animation.cpp camera.cpp caption.cpp cells.cpp chart/axis.cpp chart/chart_layout.cpp chart/cluster_charts.cpp
          chart/bound_chart.cpp chart/heat_map.cpp chart/run_charts.cpp
          chart/score_charts.cpp contours.cpp formulas.cpp layers/assignments.cpp layers/centroids.cpp
          layers/column_figure.cpp layers/densities.cpp layers/layers.cpp layers/points.cpp layers/reference_models.cpp
          image_plot.cpp markup.cpp point_text.cpp scene.cpp svg.cpp svg_scene.cpp theme.cpp ticks.cpp
  USES kstep_inspect)
