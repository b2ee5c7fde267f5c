// Rings about points, and the card that says why one of them is in its cluster.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr size_t kMostFields = 6;  // the wheel brings in the others
constexpr float kLine = 19;

Vec2 px_of_point(const Scene& scene, const Plane& plane, const Dataset& data, uint32_t point) {
  return scene.camera.px_from_plane(place_of_point(plane, data, point));
}

std::vector<Vec2> means_px(const Scene& scene, const Plane& plane, const ExplainedPoint& explained_point) {
  std::vector<Vec2> means;
  means.reserve(explained_point.explanation.scores.size());
  for (const ClusterScore& score : explained_point.explanation.scores)
    means.push_back(scene.camera.px_from_plane(project(plane, explained_point.model->mean(score.c))));
  return means;
}

// From its logarithm, since a far point's density is beyond a double.
std::string density_text(double log_density) {
  const double power = log_density / std::numbers::ln10;
  if (power > -3 && power < 4) return rounded(std::exp(log_density), 3);
  if (power < -9999) return "0";
  return fmt::format("{:.1f}e{:.0f}", std::min(9.9, std::pow(10, power - std::floor(power))),
                     std::floor(power));
}

// A long number keeps the digits that tell rows apart.
std::string value_text(const Field& field, const Dataset& data) {
  const std::optional<double> number = to_number(field.value);
  if (!number || field.value.size() <= 8) return field.value;
  const auto feature = std::ranges::find(data.features(), field.name, &Feature::name);
  return std::ranges::min({field.value, fmt::format("{:.12g}", *number),
                           feature != data.features().end() ? feature->text_of(*number, 5) : field.value},
                          {}, &std::string::size);
}

// Dashes set it apart from a trail. They grow so that a very long line has no more than a few hundred.
void draw_dashes(const Pen& pen, Vec2 from, Vec2 to, Colour colour, float width) {
  const auto count = static_cast<int>(std::clamp((to - from).length() / pen.px(10), 1.0, 300.0));
  const Vec2 stride = (to - from) * (1 / (count - 0.4));
  for (int dash = 0; dash < count; ++dash)
    pen.line(from + stride * dash, from + stride * (dash + 0.6), colour, width);
}

class Card {
 public:
  Card(const Pen& pen, const Workspace& workspace, const ExplainedPoint& explained_point)
      : pen_(pen),
        workspace_(workspace),
        model_(*explained_point.model),
        account_(explained_point.explanation),
        compared_cluster_(explained_point.compared_cluster),
        pinned_(workspace.view().probe == explained_point.explanation.row) {}

  float width() const { return pen_.px(model_.is_mixture() ? 312 : 270); }
  float height() const {
    return pen_.px(144 + kLine * static_cast<float>(account_.scores.size() +
                                                    std::min(kMostFields, account_.fields.size())));
  }

  // Beside the point or in a corner, wherever it hides least: of the point, the means,
  // other cards, and the data, of which `crowd` is a sample.
  Rect place(Vec2 point_px, const std::vector<Vec2>& means, const std::vector<Vec2>& crowd,
             const Rect& area) const {
    const float width = this->width();
    const float height = this->height();
    const auto cost = [&](const Rect& rect) {
      const auto hidden = [&](const std::vector<Vec2>& places) {
        return static_cast<double>(
            std::ranges::count_if(places, [&](Vec2 at) { return rect.grown(pen_.px(12)).contains(at); }));
      };
      return 20 * hidden({point_px}) + hidden(means) + 1.2 * static_cast<double>(pen_.cards_under(rect)) +
             8 * hidden(crowd) / static_cast<double>(crowd.size()) +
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

  void draw(const Rect& card) {
    pen_.card(card);
    inner_ = card.grown(-pen_.px(12));
    y_ = card.top + pen_.px(19);
    draw_title();
    draw_claims();
    draw_fields(card);
    draw_itinerary();
    if (pinned_) pen_.area("probe", card);
  }

 private:
  void next_line(float height = kLine) { y_ += pen_.px(height); }
  void left(float indent, Colour colour, const std::string& text, float room) const {
    pen_.text(Font::small, {inner_.left + pen_.px(indent), y_}, {}, colour,
              pen_.shortened(Font::small, text, pen_.px(room)));
  }
  void right(Font font, float margin, Colour colour, const std::string& text) const {
    pen_.text(font, {inner_.right - pen_.px(margin), y_}, {1, 0.5F}, colour, text);
  }

  void draw_title() {
    const float width =
        pen_.text(Font::tag, {inner_.left, y_}, {}, pen_.theme.text, fmt::format("Row {}", account_.row));
    const Step& step = *workspace_.shown_step();
    // After an update the centroids have moved on from where they were when the point chose.
    std::string when = !step.labelling                ? "not assigned yet"
                       : step.labelling != step.model ? "as last assigned"
                                                      : "";
    if (const Comparison* comparison = workspace_.inspector().comparison();
        comparison != nullptr && compared_cluster_) {
      when = fmt::format("in {} on the right", colour_number(*compared_cluster_, comparison->colour_map));
    }
    pen_.text(Font::small, {inner_.left + width + pen_.px(8), y_}, {}, pen_.theme.secondary_text, when);
    if (pinned_ && workspace_.view().shows(Layer::controls)) {
      const Breakpoint watch{Breakpoint::Kind::row, static_cast<double>(account_.row)};
      const std::string word =
          std::ranges::count(workspace_.player().breakpoints, watch) > 0 ? "Watched" : "Watch";
      const Vec2 close{inner_.right + pen_.px(7) - pen_.link_width(Font::body, "×"), y_};
      pen_.link(Font::small, close - Vec2{pen_.link_width(Font::small, word), 0}, pen_.theme.accent, word,
                {"watch"}, "Pause when it changes cluster (W)");
      pen_.link(Font::body, close, pen_.theme.secondary_text, "×", {"probe", "none"});
    }
    next_line(26);
  }

  void draw_claims() {
    const Colour quiet = pen_.theme.secondary_text;
    const bool mixture = model_.is_mixture();
    left(0, quiet, mixture ? "component" : "centroid", 90);
    if (mixture) right(Font::small, 106, quiet, "weight × density");
    right(Font::small, 0, quiet, mixture ? "responsibility" : "distance");
    for (const ClusterScore& score : account_.scores) {
      next_line();
      const Colour colour = &score == account_.scores.data() ? pen_.theme.text : quiet;
      pen_.dot({inner_.left + pen_.px(5), y_}, 4.5F, pen_.theme.cluster(model_.id(score.c)));
      left(16, colour, std::to_string(model_.id(score.c)), 60);
      if (mixture) {
        right(
            Font::number, 106, colour,
            fmt::format("{} × {:>8}", rounded(model_.weights[score.c], 2), density_text(score.log_density)));
        right(Font::number, 0, colour, fmt::format("→ {:>5.1f}%", 100 * score.responsibility));
      } else {
        if (&score == account_.scores.data()) left(50, quiet, "nearest", 80);
        right(Font::number, 0, colour, rounded(score.distance, 4));
      }
    }
    next_line(26);
  }

  void draw_fields(const Rect& card) {
    const size_t count = account_.fields.size();
    int& first = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("first field"));
    const ImGuiIO& io = ImGui::GetIO();
    if (pinned_ && card.contains({io.MousePos.x, io.MousePos.y}) && io.MouseWheel != 0)
      first += io.MouseWheel < 0 ? 2 : -2;
    first = pinned_ ? std::clamp(first, 0, static_cast<int>(count - std::min(kMostFields, count))) : 0;

    const Colour quiet = pen_.theme.secondary_text;
    const float room = inner_.width() / pen_.scale - 84;
    left(0, quiet,
         count > kMostFields
             ? fmt::format("{} of {} columns{}", kMostFields, count, pinned_ ? ": scroll" : "")
             : "column",
         room - 16);
    if (count <= kMostFields) right(Font::small, 84, quiet, "value");
    right(Font::small, 0, quiet, "of distance");
    std::vector<Field> shown(
        account_.fields.begin() + first,
        account_.fields.begin() + first + static_cast<int>(std::min(kMostFields, count)));
    // Where all are shown, they may as well keep their places.
    if (count <= kMostFields) std::ranges::sort(shown, {}, &Field::column);
    for (const Field& field : shown) {
      next_line();
      const std::string value =
          pen_.shortened(Font::small, value_text(field, workspace_.job()->data()), pen_.px(0.72F * room));
      right(Font::small, 84, pen_.theme.text, value);
      left(0, quiet, field.name,
           room - 8 - static_cast<float>(pen_.measure(Font::small, value).x) / pen_.scale);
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
  void draw_itinerary() {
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
    if (label_history == nullptr || workspace_.job()->data().row_of(label_history->point) != account_.row)
      return;
    const std::vector<LabelHistory::Stay>& stays = label_history->stays;
    if (!stays.empty())
      right(Font::small, 0, pen_.theme.secondary_text,
            stays.size() == 1 ? "never moved" : counted(stays.size() - 1, "move"));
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
  const Model& model_;
  const PointExplanation& account_;
  std::optional<size_t> compared_cluster_;
  bool pinned_;
  Rect inner_;
  double y_ = 0;
};

}  // namespace

void draw_rings(const Pen& pen, const Scene& scene, const Workspace& workspace, bool is_open) {
  const Plane& plane = *workspace.view().plane;
  const Dataset& data = workspace.job()->data();
  const Rect& plot = scene.camera.plot_px;
  const float radius = scene.points.radius_px / pen.scale + 3;
  pen.begin_clip(plot);
  if (const MemberRows* member_rows = workspace.inspector().member_rows();
      member_rows != nullptr && is_open) {
    for (const uint32_t point : member_rows->points) {
      const Vec2 px = px_of_point(scene, plane, data, point);
      // A ring goes round a disc that covers its point.
      const bool covered = scene.selected_px && (px - *scene.selected_px).length() < scene.disc_radius_px;
      pen.ring(covered ? *scene.selected_px : px, covered ? scene.disc_radius_px / pen.scale + 11 : radius,
               pen.theme.warning);
    }
  }
  if (const Run& run = workspace.player().run(); is_open && run.is_at_fault(workspace.player().cursor())) {
    constexpr size_t kMostRings = 600;
    const std::vector<uint32_t>& wrong = run.diagnosis->rows.points;
    for (size_t i = 0; i < wrong.size(); i += 1 + wrong.size() / kMostRings) {
      const Vec2 px = px_of_point(scene, plane, data, wrong[i]);
      const auto hides = [&](const DragHandle& disc) {
        return (disc.at_px - px).length() < scene.disc_radius_px + pen.px(radius);
      };
      if (std::ranges::none_of(scene.centroids, hides)) pen.ring(px, radius, pen.theme.text);
    }
  }
  if (const ExplainedPoint* explained_point = workspace.inspector().explained_point()) {
    const Vec2 px = px_of_point(scene, plane, data, explained_point->point);
    const std::vector<Vec2> means = is_open ? means_px(scene, plane, *explained_point) : std::vector<Vec2>();
    for (size_t i = 0; i < means.size(); ++i) {
      const double length = (means[i] - px).length();
      if (length < scene.disc_radius_px + pen.px(radius + 6)) continue;
      const Vec2 from = px + (means[i] - px) * (pen.px(radius + 2) / length);
      const Vec2 to = means[i] - (means[i] - px) * ((scene.disc_radius_px + pen.px(3)) / length);
      const Colour colour =
          pen.theme.cluster(explained_point->model->id(explained_point->explanation.scores[i].c));
      pen.line(from, to, pen.theme.canvas.faded(0.7F), i == 0 ? 4.5F : 3);
      draw_dashes(pen, from, to, colour.towards(pen.theme.text, 0.3F), i == 0 ? 2.4F : 1.3F);
    }
    pen.ring(px, radius + 2, pen.theme.text);
  }
  pen.end_clip();
}

bool dock_probe(const Pen& pen, Rect& spare, const Workspace& workspace) {
  const ExplainedPoint* explained_point = workspace.inspector().explained_point();
  if (explained_point == nullptr) return false;
  Card card(pen, workspace, *explained_point);
  if (spare.width() < card.width() || spare.height() < card.height()) return false;
  card.draw({spare.left, spare.top, spare.right, spare.top + card.height()});
  spare.top += card.height() + pen.px(8);
  return true;
}

void float_probe(const Pen& pen, std::span<const Scene> scenes, const Rect& area,
                 const Workspace& workspace) {
  const ExplainedPoint* explained_point = workspace.inspector().explained_point();
  if (explained_point == nullptr) return;
  const Plane& plane = *workspace.view().plane;
  const Dataset& data = workspace.job()->data();
  std::vector<Vec2> means =
      means_px(scenes[0], plane, *explained_point);  // so that those in the card count twice
  std::vector<Vec2> crowd;
  const std::vector<std::vector<double>> sample = data.some_points(300);
  for (const Scene& scene : scenes) {
    for (const DragHandle& disc :
         std::span(scene.centroids).first(std::min<size_t>(scene.centroids.size(), 10)))
      means.push_back(disc.at_px);
    for (const std::vector<double>& point : sample)
      crowd.push_back(scene.camera.px_from_plane(project(plane, point)));
  }
  Card card(pen, workspace, *explained_point);
  card.draw(card.place(px_of_point(scenes[0], plane, data, explained_point->point), means, crowd, area));
}

}  // namespace kstep
