// The messages above the plot, and the progress and the notices below it.
#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Choices = std::vector<std::pair<std::string, Command>>;

float width_of(const Pen& pen, const Choices& choices) {
  float width = pen.px(4);
  for (const auto& [word, command] : choices) width += pen.link_width(Font::body, word);
  return width;
}

void draw_choices(const Pen& pen, const Rect& bounds, const Choices& choices) {
  Vec2 at{bounds.right - width_of(pen, choices), bounds.middle().y};
  for (const auto& [word, command] : choices)
    at.x = pen.link(Font::body, at, pen.theme.accent, word, command);
}

// Returns the bottom of its panel. Two lines of small type take no more room than a caption's detail.
float draw_message(const Pen& pen, const Rect& area, float top, Colour stripe, const std::string& message,
                   const Choices& choices) {
  const float wrap = std::max(pen.px(40), area.width() - pen.px(22) - width_of(pen, choices));
  const Font font = pen.measure(Font::body, message).x <= wrap ? Font::body : Font::small;
  const float height =
      std::max(pen.px(28), static_cast<float>(pen.measure(font, message, wrap).y) + pen.px(2));
  const Rect bounds{area.left, top, area.right, top + height};
  pen.box(bounds, pen.theme.canvas.towards(stripe, 0.14F), 4);
  pen.box({bounds.left, bounds.top, bounds.left + pen.px(3), bounds.bottom}, stripe, 1.5F);
  pen.text(font, {bounds.left + pen.px(12), bounds.middle().y}, {}, pen.theme.text, message, wrap);
  draw_choices(pen, bounds, choices);
  return bounds.bottom + pen.px(2);
}

float draw_hit(const Pen& pen, const Rect& area, float top, const Workspace& workspace) {
  const Player& player = workspace.player();
  const Incident& incident = player.hit()->incident;
  Choices choices;
  if (incident.cluster && workspace.view().shows(Layer::controls) && !workspace.view().slide) {
    choices.push_back({"Show its rows", cmd::ShowEvent{player.cursor(), incident.cluster}});
  }
  if (workspace.view().shows(Layer::controls)) choices.push_back({"Close", cmd::Dismiss{}});
  return draw_message(pen, area, top, incident.remedy.empty() ? pen.theme.accent : pen.theme.warning,
                      "Paused: " + incident.text() + ".", choices);
}

// For the watched program's own run, and while the program has sent nothing.
float draw_watch(const Pen& pen, const Rect& area, float top, const Workspace& workspace) {
  const Watch& watch = workspace.watch();
  if (watch.run() ? watch.run().get() != &workspace.player().run()
                  : !watch.is_active() && !watch.gave_no_run())
    return top;
  Choices choices;
  if (watch.can_restart() && !watch.is_starting()) choices.push_back({"Restart", cmd::RestartProgram{}});
  if (watch.is_active())
    choices.push_back({watch.can_restart() ? "End" : "Stop watching", cmd::EndProgram{}});
  if (watch.gave_no_run()) choices.push_back({"Close", cmd::EndProgram{}});
  return draw_message(pen, area, top, watch.needs_attention() ? pen.theme.warning : pen.theme.accent,
                      watch.status(), workspace.view().shows(Layer::controls) ? choices : Choices());
}

}  // namespace

float draw_messages(const Pen& pen, const Rect& area, const Workspace& workspace, bool is_figure,
                    const WordSettings& word_settings) {
  float top = area.top;
  if (const std::optional<Problem>& problem = workspace.notifications().problem()) {
    top = draw_message(pen, area, top, pen.theme.warning, capitalised(word_settings(problem->message)),
                       {{"Dismiss", cmd::Dismiss{}}});
  }
  if (is_figure) return top;
  if (workspace.player().hit() && !workspace.player().playing() && workspace.view().shows(Layer::labels))
    top = draw_hit(pen, area, top, workspace);
  if (const Player& player = workspace.player(); workspace.job() != nullptr && player.run().diagnosis) {
    const TraceDiagnosis& diagnosis = *player.run().diagnosis;
    if (diagnosis.position ? player.run().is_at_fault(player.cursor())
                           : player.cursor() == 0 && !player.run().was_watched) {
      top = draw_message(pen, area, top, diagnosis.position ? pen.theme.warning : pen.theme.accent,
                         capitalised(word_settings(diagnosis.headline)) + ".", {});
    }
  }
  top = draw_watch(pen, area, top, workspace);
  if (const std::optional<AbandonedAutosave>& offer = workspace.autosaver().offer()) {
    top = draw_message(pen, area, top, pen.theme.accent,
                       "kstep was closed with unsaved work, from " + offer->time + ".",
                       {{"Restore", cmd::Recover{}},
                        {"Discard", cmd::Recover{cmd::Recover::Choice::discard}},
                        {"Later", cmd::Recover{cmd::Recover::Choice::later}}});
  }
  return top;
}

void draw_progress(const Pen& pen, const Rect& area, const Progress::State& state) {
  const Rect bounds =
      area.centred(area.bottom - pen.px(28), std::min(pen.px(460), area.width() - pen.px(24)), pen.px(28));
  pen.panel(bounds);
  const auto y = static_cast<float>(bounds.middle().y);
  Rect bar{bounds.right - pen.px(190), y - pen.px(2), bounds.right - pen.px(70), y + pen.px(2)};
  pen.text(Font::small, {bounds.left + pen.px(12), y}, {}, pen.theme.text,
           pen.shortened(Font::small, state.task.empty() ? "Working" : state.task,
                         bar.left - bounds.left - pen.px(20)));
  pen.box(bar, pen.theme.border, 2);
  const float width = bar.width();
  if (state.fraction < 0) bar.left += width * 0.375F * static_cast<float>(1 + std::sin(2 * ImGui::GetTime()));
  bar.right = bar.left + width * static_cast<float>(state.fraction < 0 ? 0.25 : state.fraction);
  pen.box(bar, pen.theme.accent, 2);
  draw_choices(pen, bounds, {{"Cancel", cmd::Cancel{}}});
}

void draw_toast(const Pen& pen, const Rect& area, const std::string& text) {
  const std::string shown = pen.shortened(Font::body, text, area.width() - pen.px(48));
  const Rect bounds =
      area.centred(area.bottom - pen.px(28),
                   static_cast<float>(pen.measure(Font::body, shown).x) + pen.px(28), pen.px(28));
  pen.panel(bounds);
  pen.text(Font::body, bounds.middle(), {0.5F, 0.5F}, pen.theme.text, shown);
}

}  // namespace kstep
