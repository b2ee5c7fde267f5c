// The dialog that asks for the columns of a scatter-plot matrix.
#pragma once

#include <functional>
#include <string>
#include <vector>

class QWidget;

namespace kstep {

// Opens the dialog, which deletes itself. It lists `names`, with those in `ticked` ticked.
void choose_matrix_columns(QWidget* owner, const std::vector<std::string>& names,
                           const std::vector<std::string>& ticked,
                           const std::function<void(std::vector<std::string>)>& chosen);

}  // namespace kstep
