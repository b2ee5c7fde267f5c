// The panes of a scatter-plot matrix.
#include "app/view/matrix.h"

namespace kstep {

std::vector<Pane> matrix_panes(const Dataset& data, const std::vector<size_t>& columns) {
  std::vector<Axis> axes;
  axes.reserve(columns.size());
  for (const size_t column : columns) axes.push_back(table_column_axis(data, column));
  std::vector<Pane> panes;
  for (size_t row = 0; row + 1 < axes.size(); ++row) {
    for (size_t column = 0; column <= row; ++column) {
      panes.push_back({.plane = std::make_shared<Plane>(Plane{axes[column], axes[row + 1]}),
                       .cell = MatrixCell{row, column, axes.size() - 1}});
    }
  }
  return panes;
}

std::vector<size_t> matrix_columns(const std::vector<Pane>& panes) {
  if (!panes[0].cell) return {};
  std::vector<size_t> columns{panes[0].plane->x.choice.index};
  for (const Pane& pane : panes) {
    if (pane.cell && pane.cell->column == 0) columns.push_back(pane.plane->y.choice.index);
  }
  return columns;
}

void link_cameras(std::vector<Pane>& panes, const Pane& moved) {
  const std::array moved_axes{moved.plane->x.choice, moved.plane->y.choice};
  for (Pane& pane : panes) {
    pane.camera.zoom = moved.camera.zoom;
    pane.camera.aspect = moved.camera.aspect;
    const std::array axes{pane.plane->x.choice, pane.plane->y.choice};
    for (size_t i = 0; i < 2; ++i) {
      for (size_t j = 0; j < 2; ++j) {
        if (axes[i] == moved_axes[j]) pane.camera.offset[i] = moved.camera.offset[j];
      }
    }
  }
}

}  // namespace kstep
