// The transport buttons, the speed, and the timeline to scrub.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Icons are centred on `middle`, facing right for a direction of 1 and left for -1.
void draw_triangle(const Pen& pen, Vec2 middle, double direction, double size, Colour colour) {
  const double s = size * pen.scale;
  pen.polygon({middle + Vec2{-0.7 * s, -s} * direction, middle + Vec2{s * direction, 0},
               middle + Vec2{-0.7 * s, s} * direction},
              colour);
}

void draw_bar(const Pen& pen, Vec2 middle, float width, Colour colour) {
  const float left = std::round(static_cast<float>(middle.x) - pen.px(width) / 2);
  const auto y = static_cast<float>(middle.y);
  pen.box({left, y - pen.px(6), left + pen.px(width), y + pen.px(6)}, colour);
}

void draw_chevron(const Pen& pen, Vec2 middle, double direction, Colour colour) {
  const double s = pen.scale;
  pen.polyline({middle + Vec2{-3 * direction, -6} * s, middle + Vec2{3 * direction, 0} * s,
                middle + Vec2{-3 * direction, 6} * s},
               colour, 2);
}

// A mark under the timeline: amber where something went wrong, a triangle for a trace's first fault, a
// diamond for an edit, and a plain dot for any other breakpoint. A click goes there and shows the rows
// concerned.
void draw_mark(const Pen& pen, Vec2 at, size_t position, const Run& run) {
  const Step& step = *run.steps()[position];
  const auto x = static_cast<float>(at.x);
  const auto y = static_cast<float>(at.y);
  const Rect rect{x - pen.px(5), y - pen.px(5), x + pen.px(5), y + pen.px(7)};
  std::string tip;
  if (rect.contains({ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y})) {
    tip = capitalised(step.went_wrong()   ? incidents_of(step, run.job->data())[0].what
                      : step.edit.empty() ? as_flags(run.hits.at(position))
                                          : step.edit);
  }
  pen.button(fmt::format("mark {}", position).c_str(), rect, cmd::ShowEvent{position},
             pen.shortened(Font::small, tip, pen.px(520)));
  if (run.diagnosis && run.diagnosis->position == position) {
    pen.polygon({at + Vec2{0, -6} * pen.scale, at + Vec2{6, 5} * pen.scale, at + Vec2{-6, 5} * pen.scale},
                pen.theme.warning);
  } else if (step.went_wrong()) {
    pen.dot(at, 3, pen.theme.warning);
  } else if (step.edit.empty()) {
    pen.dot(at, 2.5F, pen.theme.text);
  } else {
    const double s = 4 * pen.scale;
    pen.polygon({at + Vec2{0, -s}, at + Vec2{s, 0}, at + Vec2{0, s}, at + Vec2{-s, 0}}, pen.theme.accent);
  }
}

// Returns where the buttons end.
float draw_buttons(const Pen& pen, const Rect& area, const Player& player) {
  const auto y = static_cast<float>(area.middle().y);
  float left = area.left;
  const auto next = [&](const char* id, float width, const Command& command, std::string_view tip) {
    const Rect rect{left, y - pen.px(16), left + pen.px(width), y + pen.px(16)};
    pen.button(id, rect, command, tip);
    left = rect.right;
    return rect.middle();
  };
  const Colour behind = player.cursor() > 0 ? pen.theme.text : pen.theme.border;
  const Colour ahead = player.at_end() ? pen.theme.border : pen.theme.text;

  Vec2 at = next("start", 32, cmd::Seek{0}, "Go to the start (Home)");
  draw_triangle(pen, at + Vec2{pen.px(2), 0}, -1, 6, behind);
  draw_bar(pen, at - Vec2{pen.px(5), 0}, 2, behind);
  draw_chevron(pen, next("back", 32, cmd::StepBy{-1}, "Half-step back (←)"), -1, behind);

  at = next("play", 42, cmd::Play{cmd::Switch::toggle}, player.playing() ? "Pause (Space)" : "Play (Space)");
  pen.dot(at, 15, pen.theme.text);
  if (player.playing()) {
    for (const float side : {-3.0F, 3.0F}) draw_bar(pen, at + Vec2{pen.px(side), 0}, 3, pen.theme.canvas);
  } else {
    draw_triangle(pen, at + Vec2{0.5 * pen.scale, 0}, 1, 6.5, pen.theme.canvas);
  }

  draw_chevron(pen, next("step", 32, cmd::StepBy{1}, "Half-step forward (→)"), 1, ahead);
  at = next("end", 32, cmd::Seek{cmd::Seek::kEnd}, "Go to the end (End)");
  draw_triangle(pen, at - Vec2{pen.px(2), 0}, 1, 6, ahead);
  draw_bar(pen, at + Vec2{pen.px(5), 0}, 2, ahead);

  if (area.width() < pen.px(520)) return left;  // the timeline matters more than the speed
  left += pen.px(10);
  const Colour quiet = pen.theme.secondary_text;
  pen.text(Font::body, next("slower", 24, cmd::ChangeSpeed{false}, "Slower ([)"), {0.5F, 0.5F}, quiet, "−");
  const std::string speed = std::isinf(player.speed()) ? "max" : fmt::format("{:.3g}/s", player.speed());
  pen.text(Font::number, next("speed", 48, cmd::SetSpeed{kUsualSpeed}, "Half-steps a second; click for 2"),
           {0.5F, 0.5F}, pen.theme.text, speed);
  pen.text(Font::body, next("faster", 24, cmd::ChangeSpeed{true}, "Faster (])"), {0.5F, 0.5F}, quiet, "+");
  return left;
}

// A dot for each half-step where there is room: hollow for an assignment, filled for an update.
void draw_timeline(const Pen& pen, const Rect& area, const Player& player) {
  const std::vector<StepPtr>& steps = player.steps();
  const bool open_ended = !steps.back()->is_last();
  const double length = area.width() - (open_ended ? pen.px(48) : 0);
  const double spacing = std::min<double>(
      pen.px(open_ended ? 30 : 60), length / static_cast<double>(std::max<size_t>(steps.size() - 1, 1)));
  const double y = area.middle().y + pen.px(5);
  const auto place = [&](size_t at) { return Vec2{area.left + spacing * static_cast<double>(at), y}; };

  double marked = -INFINITY;
  std::vector<size_t> marks = player.run().timeline.marks();
  for (const auto& [at, words] : player.run().hits) marks.insert(std::ranges::upper_bound(marks, at), at);
  for (const size_t at : marks) {
    const bool is_fault = player.run().diagnosis && player.run().diagnosis->position == at;
    if (place(at).x < marked + pen.px(5) && !is_fault) continue;
    marked = place(at).x + (is_fault ? pen.px(5) : 0);
    draw_mark(pen, place(at) + Vec2{0, pen.px(14)}, at, player.run());
  }
  pen.area("timeline", {area.left - pen.px(10), area.top, area.right + pen.px(10), area.bottom});
  if (ImGui::IsItemActive()) {
    const double at = std::round((ImGui::GetIO().MousePos.x - area.left) / spacing);
    const auto target = static_cast<size_t>(std::clamp(at, 0.0, static_cast<double>(steps.size() - 1)));
    if (target != player.cursor() || player.playing()) pen.issue(cmd::Seek{target});
  }

  const Colour past = pen.theme.secondary_text;
  const Colour future = pen.theme.canvas.towards(past, 0.45F);
  const Vec2 last = place(steps.size() - 1);
  pen.line(place(0), last, future, 2);
  pen.line(place(0), place(player.cursor()), past, 2);
  for (double x = last.x + pen.px(9); open_ended && x < area.right; x += pen.px(9))
    pen.dot({x, y}, 1.1F, future);

  for (size_t at = 0; spacing >= pen.px(10) && at < steps.size(); ++at) {
    pen.dot(place(at), 3.8F, at <= player.cursor() ? past : future);
    if (steps[at]->is_assignment()) pen.dot(place(at), 2.2F, pen.theme.canvas);
  }

  const std::vector<size_t>& starts = player.run().timeline.stage_starts();
  for (size_t i = 0; i < starts.size(); ++i) {
    const Vec2 at = place(starts[i]);
    const Step& first = *steps[starts[i]];
    std::string name = titles_of(first).name;
    if (i > 0 && steps[starts[i] - 1]->stage == first.stage)
      name = name_of(first.settings->covariance, kCovarianceNames);
    if (i > 0) pen.line(at - Vec2{0, pen.px(9)}, at, past);
    if (i + 1 == starts.size() ||
        place(starts[i + 1]).x - at.x > pen.measure(Font::small, name).x + pen.px(6)) {
      pen.text(Font::small, at - Vec2{pen.px(4), pen.px(17)}, {}, past, name);
    }
  }
  pen.dot(place(player.cursor()), 8.5F, pen.theme.canvas);
  pen.dot(place(player.cursor()), 6.5F, pen.theme.accent);
}

}  // namespace

void draw_transport(const Pen& pen, const Rect& area, const Player& player) {
  const Rect rest{draw_buttons(pen, area, player) + pen.px(24), area.top, area.right - pen.px(8),
                  area.bottom};
  if (rest.width() > pen.px(80)) draw_timeline(pen, rest, player);
}

}  // namespace kstep
