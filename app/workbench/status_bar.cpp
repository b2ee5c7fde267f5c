// The line at the foot of the workbench.
#include "app/workbench/status_bar.h"

#include <fmt/format.h>

#include <QLabel>

#include "app/workbench/widgets/widgets.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

std::string fitted_rows_text(const Dataset& fitted) {
  if (fitted.view().left_out.empty()) return counted(fitted.n(), "row");
  return grouped(fitted.n()) + " of " + counted(fitted.point_set()->size(), "row");
}

// The back end, and how its pictures reach OpenGL.
std::string device_text(const Job& job, const Route& route) {
  const char* const kinds[] = {"", "CUDA", "CPU", "Reference"};
  const BackendKind kind = job.working_backend();
  std::string text =
      fmt::format("{} ({}), {}", kinds[static_cast<size_t>(kind)],
                  kind == job.device().kind ? job.device().name : "the GPU failed", route.name());
  if (job.device().in_double && kind != BackendKind::reference) text += ", double precision";
  if (kind == BackendKind::cuda && !route.why_not.empty()) text += " (" + route.why_not + ")";
  return text;
}

}  // namespace

StatusBar::StatusBar() : status_(make_label("")), notice_(make_label("")) {
  status_->setObjectName("status");
  notice_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  for (QLabel* label : {status_, notice_}) {
    label->setWordWrap(false);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    label->ensurePolished();
    label->setFixedHeight(label->fontMetrics().height());  // or a name in a taller script resizes the canvas
    addWidget(label, 1);
  }
  setSizeGripEnabled(false);
}

void StatusBar::refresh(const Workspace& workspace, const Canvas& canvas) {
  const Notifications& notifications = workspace.notifications();
  notice_->setText(notifications.problem() ? QString() : qt(notifications.notice()));
  const Job* job = workspace.job();
  if (job == nullptr) return;
  std::vector<std::string> parts = {fitted_rows_text(job->data()), device_text(*job, canvas.route())};
  if (const double pass_ms = workspace.player().pass_ms(); pass_ms > 0)
    parts.push_back(fmt::format("step {} ms", rounded(pass_ms, 2)));
  parts.push_back(fmt::format("frame {} ms", rounded(canvas.frame_ms(), 2)));
  status_->setText(qt(join(parts, "  ·  ")));
}

}  // namespace kstep
