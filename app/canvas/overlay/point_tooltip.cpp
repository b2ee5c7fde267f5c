// The tooltip that says why a point is in its cluster.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "app/scene/point_text.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr size_t kMostFields = 7;  // the wheel scrolls to the others
constexpr float kTooltipLine = 19;

class PointTooltip {
 public:
  PointTooltip(const Pen& pen, const Workspace& workspace, const ExplainedPoint& explained_point)
      : pen_(pen),
        workspace_(workspace),
        explained_(explained_point),
        model_(*explained_point.model),
        explanation_(explained_point.explanation),
        fields_(fields_by_interest(explanation_, workspace.job()->data().table(), workspace.view().truth)),
        pinned_(workspace.view().probe == explained_point.explanation.row) {}

  float width() const { return pen_.px(model_.is_mixture() ? 330 : 290); }
  float height() const {
    const size_t lines = shown_scores_ + shown_fields_ + (model_.is_mixture() && !name_of(0).empty() ? 1 : 0);
    return pen_.px((shows_history_ ? 144.0F : 102.0F) + kTooltipLine * static_cast<float>(lines));
  }

  // Leaves out what matters least, until it is no higher than this or only the winner is left.
  void shrink_to(float most_px) {
    while (height() > most_px && shown_fields_ > 2) --shown_fields_;
    shows_history_ = height() <= most_px;
    while (height() > most_px && shown_scores_ > 1) --shown_scores_;
  }

  // Beside the point or in a corner of `area`, wherever it hides least of the point, the means, other panels
  // and the data, of which `data_px` is a sample.
  Rect place(Vec2 point_px, const std::vector<Vec2>& means, const std::vector<Vec2>& data_px,
             const Rect& area) const {
    const float width = this->width();
    const float height = this->height();
    const auto cost = [&](const Rect& rect) {
      const auto hidden = [&](const std::vector<Vec2>& places) {
        return static_cast<double>(
            std::ranges::count_if(places, [&](Vec2 at) { return rect.grown(pen_.px(12)).contains(at); }));
      };
      return 20 * hidden({point_px}) + hidden(means) + 1.2 * static_cast<double>(pen_.panels_under(rect)) +
             8 * hidden(data_px) / static_cast<double>(data_px.size()) +
             0.3 * (rect.middle() - point_px).length() / area.width();
    };
    const auto edge = [&](double at, double way, float size, float low, float high) {
      const double wanted = at + way * pen_.px(18) - (way < 0 ? size : 0);
      return std::round(static_cast<float>(
          std::max<double>(low + pen_.px(10), std::min<double>(wanted, high - pen_.px(10) - size))));
    };
    std::optional<Rect> best;
    for (const double reach : {1.0, 1e4}) {
      for (const Vec2 side : {Vec2{1, 1}, Vec2{1, -1}, Vec2{-1, 1}, Vec2{-1, -1}}) {
        const float left = edge(point_px.x, side.x * reach, width, area.left, area.right);
        const float top = edge(point_px.y, side.y * reach, height, area.top, area.bottom);
        const Rect rect{left, top, left + width, top + height};
        if (!best || cost(rect) < cost(*best)) best = rect;
      }
    }
    return *best;
  }

  void draw(const Rect& bounds) {
    pen_.panel(bounds);
    inner_ = bounds.grown(-pen_.px(12));
    y_ = bounds.top + pen_.px(19);
    draw_title();
    draw_scores();
    draw_fields(bounds);
    if (shows_history_) draw_label_history();
    if (pinned_) pen_.area("probe", bounds);
  }

 private:
  // Of the cluster with the best score, the second best and so on. Empty if it has none.
  std::string name_of(size_t rank) const {
    const ClusterNames& names = workspace_.player().run().cluster_names;
    const auto named = names.find(model_.id(explanation_.scores[rank].c));
    return named == names.end() ? "" : named->second;
  }
  void next_line(float height = kTooltipLine) { y_ += pen_.px(height); }
  void left(float indent, Colour colour, const std::string& text, float room) const {
    pen_.text(Font::small, {inner_.left + pen_.px(indent), y_}, {}, colour,
              pen_.shortened(Font::small, text, pen_.px(room)));
  }
  void right(Font font, float margin, Colour colour, const std::string& text) const {
    pen_.text(font, {inner_.right - pen_.px(margin), y_}, {1, 0.5F}, colour, text);
  }

  void draw_title() {
    const float width =
        pen_.text(Font::tag, {inner_.left, y_}, {}, pen_.theme.text, fmt::format("Row {}", explanation_.row));
    const std::string when =
        point_remark(explained_, *workspace_.shown_step(), workspace_.inspector().comparison());
    pen_.text(Font::small, {inner_.left + width + pen_.px(8), y_}, {}, pen_.theme.secondary_text, when);
    if (pinned_ && workspace_.view().shows(Layer::controls)) {
      const Breakpoint watch{Breakpoint::Kind::row, static_cast<double>(explanation_.row)};
      const std::string word =
          std::ranges::count(workspace_.document().breakpoints(), watch) > 0 ? "Watched" : "Watch";
      const Vec2 close{inner_.right + pen_.px(7) - pen_.link_width(Font::body, "×"), y_};
      pen_.link(Font::small, close - Vec2{pen_.link_width(Font::small, word), 0}, pen_.theme.accent, word,
                cmd::WatchProbe{}, "Pause when it changes cluster (W)");
      pen_.link(Font::body, close, pen_.theme.secondary_text, "×", cmd::Probe{});
    }
    next_line(26);
  }

  void draw_scores() {
    const Colour quiet = pen_.theme.secondary_text;
    const bool mixture = model_.is_mixture();
    left(0, quiet, mixture ? "component" : "centroid", 90);
    if (mixture) right(Font::small, 106, quiet, "weight × density");
    right(Font::small, 0, quiet, mixture ? "responsibility" : "distance");
    const float room = inner_.width() / pen_.scale - 16;
    for (size_t rank = 0; rank < shown_scores_; ++rank) {
      const ClusterScore& score = explanation_.scores[rank];
      const std::string id = std::to_string(model_.id(score.c));
      const Colour colour = rank == 0 ? pen_.theme.text : quiet;
      next_line();
      pen_.dot({inner_.left + pen_.px(5), y_}, 4.5F, pen_.theme.cluster(model_.id(score.c)));
      if (!mixture) {
        left(16, colour, id + " " + name_of(rank), room - 70);
        if (rank == 0 && name_of(0).empty()) left(50, quiet, "nearest", 80);
        right(Font::number, 0, colour, rounded(score.distance, 4));
        continue;
      }
      left(16, colour, id, 60);
      right(Font::number, 106, colour,
            fmt::format("{} × {:>8}", rounded(model_.weights[score.c], 2), density_text(score.log_density)));
      right(Font::number, 0, colour, fmt::format("→ {:>5.1f}%", 100 * score.responsibility));
      if (rank > 0 || name_of(0).empty()) continue;
      next_line();  // the numbers leave no room for the winner's name
      left(16, colour, name_of(0), room);
    }
    next_line(26);
  }

  void draw_fields(const Rect& bounds) {
    const size_t count = fields_.size();
    int& scrolled = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("first field"));
    const ImGuiIO& io = ImGui::GetIO();
    if (pinned_ && bounds.contains({io.MousePos.x, io.MousePos.y}) && io.MouseWheel != 0)
      scrolled += io.MouseWheel < 0 ? 2 : -2;
    scrolled = pinned_ ? std::clamp(scrolled, 0, static_cast<int>(count - shown_fields_)) : 0;

    const Colour quiet = pen_.theme.secondary_text;
    const bool shows_all = shown_fields_ == count;
    const float whole = inner_.width() / pen_.scale;
    left(0, quiet,
         shows_all ? "column"
                   : fmt::format("{} of {} columns{}", shown_fields_, count,
                                 pinned_ && workspace_.view().shows(Layer::controls) ? ": scroll" : ""),
         whole - 80);
    if (shows_all) right(Font::small, 84, quiet, "value");
    right(Font::small, 0, quiet, "of distance");
    // If all columns are shown, they are in the table's order, and not by their part of the distance.
    if (shows_all) std::ranges::sort(fields_, {}, &Field::column);
    for (const Field& field : std::span(fields_).subspan(static_cast<size_t>(scrolled), shown_fields_)) {
      next_line();
      // A long text also takes the room of the share, which it does not have.
      const std::string text = value_text(field, workspace_.job()->data());
      const auto width_of = [&](const std::string& words) {
        return static_cast<float>(pen_.measure(Font::small, words).x) / pen_.scale;
      };
      const float margin = field.share || width_of(field.name) + width_of(text) + 92 <= whole ? 84 : 0;
      const float room = whole - margin - 8;
      const std::string value =
          pen_.shortened(Font::small, text, pen_.px(room - std::min(width_of(field.name) + 1, 0.35F * room)));
      right(Font::small, margin, pen_.theme.text, value);
      left(0, quiet, field.name, room - width_of(value));
      if (!field.share) continue;
      right(Font::small, 0, quiet, fmt::format("{}%", std::lround(100 * *field.share)));
      const float bar = inner_.right - pen_.px(74);
      const auto y = static_cast<float>(y_);
      pen_.box({bar, y - pen_.px(3), bar + pen_.px(36), y + pen_.px(3)}, pen_.theme.border, 1);
      pen_.box({bar, y - pen_.px(3),
                bar + pen_.px(36 * std::clamp(static_cast<float>(*field.share), 0.0F, 1.0F)), y + pen_.px(3)},
               quiet, 1);
    }
    next_line(26);
  }

  // A strip with the run's steps from left to right, each in the colour of the point's cluster.
  void draw_label_history() {
    const LabelHistory* label_history = workspace_.inspector().label_history();
    left(0, pen_.theme.secondary_text, "its cluster, step by step", 180);
    const Player& player = workspace_.player();
    const auto top = static_cast<float>(y_) + pen_.px(14);
    const auto x_of = [&](double position) {
      return std::round(inner_.left +
                        inner_.width() * static_cast<float>(std::min(
                                             1.0, position / static_cast<double>(player.steps().size()))));
    };
    pen_.box({inner_.left, top, inner_.right, top + pen_.px(10)}, pen_.theme.border);
    if (label_history == nullptr || workspace_.job()->data().row_of(label_history->point) != explanation_.row)
      return;
    const std::vector<LabelHistory::Stay>& stays = label_history->stays;
    right(Font::small, 0, pen_.theme.secondary_text, moves_text(*label_history));
    for (size_t i = 0; i < stays.size(); ++i) {
      const float from = x_of(static_cast<double>(stays[i].from));
      const float to =
          x_of(static_cast<double>(i + 1 < stays.size() ? stays[i + 1].from : label_history->covered));
      if (to > from) pen_.box({from, top, to, top + pen_.px(10)}, pen_.theme.cluster(stays[i].cluster));
    }
    const float now = x_of(static_cast<double>(player.cursor()) + 0.5);
    pen_.box({now - pen_.px(2), top - pen_.px(3), now + pen_.px(2), top + pen_.px(13)}, pen_.theme.panel);
    pen_.box({now - pen_.px(1), top - pen_.px(3), now + pen_.px(1), top + pen_.px(13)}, pen_.theme.text);
  }

  const Pen& pen_;
  const Workspace& workspace_;
  const ExplainedPoint& explained_;
  const Model& model_;
  const PointExplanation& explanation_;
  std::vector<Field> fields_;
  bool pinned_;
  size_t shown_scores_ = explanation_.scores.size();
  size_t shown_fields_ = std::min(kMostFields, fields_.size());
  bool shows_history_ = true;
  Rect inner_;
  double y_ = 0;
};

}  // namespace

void dock_probe(const Pen& pen, Rect& room, const Workspace& workspace) {
  const ExplainedPoint* explained_point = workspace.inspector().explained_point();
  if (explained_point == nullptr || explained_point->explanation.row != workspace.view().probe) return;
  PointTooltip tooltip(pen, workspace, *explained_point);
  tooltip.shrink_to(room.height());
  // Where even that is too high, it lies over what is above it in the column.
  const float top = std::min(room.top, room.bottom - tooltip.height());
  tooltip.draw({room.left, top, room.right, top + tooltip.height()});
  room.top = top + tooltip.height() + pen.px(8);
}

void float_tooltip(const Pen& pen, std::span<const Scene> scenes, const Rect& area,
                   const Workspace& workspace) {
  const ExplainedPoint* explained_point = workspace.inspector().explained_point();
  if (explained_point == nullptr || explained_point->explanation.row == workspace.view().probe) return;
  const Scene& main = scenes[workspace.view().main];
  const Dataset& data = workspace.job()->data();
  // The means that the tooltip lists are added again below, so that hiding one of them costs double.
  std::vector<Vec2> means;
  means.reserve(explained_point->explanation.scores.size());
  for (const ClusterScore& score : explained_point->explanation.scores) {
    if (main.plane->is_fitted()) means.push_back(main.mean_px(*explained_point->model, score.c));
  }
  std::vector<Vec2> data_px;
  const std::vector<uint32_t>& sample = data.sample();
  for (const Scene& scene : scenes) {
    for (const DragHandle& disc :
         std::span(scene.centroids).first(std::min<size_t>(scene.centroids.size(), 10)))
      means.push_back(disc.at_px);
    for (size_t i = 0; i < sample.size(); i += 1 + sample.size() / 300)
      data_px.push_back(scene.point_px(data, sample[i]));
  }
  const Vec2 point_px = main.point_px(data, explained_point->point);
  if (std::isnan(point_px.x + point_px.y)) return;
  PointTooltip tooltip(pen, workspace, *explained_point);
  tooltip.shrink_to(area.height() - pen.px(20));
  tooltip.draw(tooltip.place(point_px, means, data_px, area));
}

}  // namespace kstep
