// The panels that lie over the picture: a problem, a breakpoint, progress and notices.
#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Choices = std::vector<std::pair<std::string, Command>>;

float width_of(const Pen& pen, const Choices& choices) {
  float width = pen.px(12);
  for (const auto& [word, command] : choices) width += pen.link_width(Font::body, word);
  return width;
}

void draw_choices(const Pen& pen, const Rect& bounds, const Choices& choices) {
  Vec2 at{bounds.right - width_of(pen, choices), bounds.middle().y};
  for (const auto& [word, command] : choices)
    at.x = pen.link(Font::body, at, pen.theme.accent, word, command);
}

// Returns the bottom of its panel.
float draw_message(const Pen& pen, const Rect& area, float top, Colour stripe, const std::string& message,
                   const Choices& choices) {
  const float fixed = pen.px(36) + width_of(pen, choices);
  const float width = std::min({pen.px(680), area.width() - pen.px(24),
                                fixed + static_cast<float>(pen.measure(Font::body, message).x) + pen.px(2)});
  const float wrap = std::max(pen.px(40), width - fixed);
  const auto height = static_cast<float>(pen.measure(Font::body, message, wrap).y) + pen.px(32);
  const Rect bounds = area.centred(top + pen.px(12), width, height);
  pen.panel(bounds);
  pen.box({bounds.left + pen.px(10), bounds.top + pen.px(12), bounds.left + pen.px(13),
           bounds.bottom - pen.px(12)},
          stripe, 1.5F);
  pen.text(Font::body, {bounds.left + pen.px(24), bounds.middle().y}, {}, pen.theme.text, message, wrap);
  draw_choices(pen, bounds, choices);
  return bounds.bottom;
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

void draw_progress(const Pen& pen, const Rect& area, float top, const Progress::State& state) {
  const Rect bounds =
      area.centred(top + pen.px(12), std::min(pen.px(460), area.width() - pen.px(24)), pen.px(56));
  pen.panel(bounds);
  Rect bar{bounds.left + pen.px(16), bounds.bottom - pen.px(18), bounds.right - pen.px(84),
           bounds.bottom - pen.px(14)};
  pen.text(Font::body, {bar.left, bounds.top + pen.px(21)}, {}, pen.theme.text,
           pen.shortened(Font::body, state.task.empty() ? "Working" : state.task, bar.width()));
  pen.box(bar, pen.theme.border, 2);
  const float width = bar.width();
  if (state.fraction < 0) bar.left += width * 0.375F * static_cast<float>(1 + std::sin(2 * ImGui::GetTime()));
  bar.right = bar.left + width * static_cast<float>(state.fraction < 0 ? 0.25 : state.fraction);
  pen.box(bar, pen.theme.accent, 2);
  draw_choices(pen, bounds, {{"Cancel", cmd::Cancel{}}});
}

}  // namespace

void draw_notices(const Pen& pen, const Rect& area, const Workspace& workspace,
                  const WordSettings& word_settings) {
  if (workspace.job() == nullptr && workspace.settled()) {
    pen.text(Font::body, area.middle(), {0.5F, 0.5F}, pen.theme.secondary_text,
             "No data is open. Drop a file here.");
  }
  float top = area.top;
  if (const std::optional<Problem>& problem = workspace.notifications().problem()) {
    top = draw_message(pen, area, top, pen.theme.warning, capitalised(word_settings(problem->message)),
                       {{"Dismiss", cmd::Dismiss{}}});
  }
  if (workspace.player().hit() && !workspace.player().playing() && !workspace.view_state().draft() &&
      workspace.view().shows(Layer::labels))
    top = draw_hit(pen, area, top, workspace);
  if (const Player& player = workspace.player();
      workspace.job() != nullptr && player.run().diagnosis && !workspace.view_state().draft()) {
    const TraceDiagnosis& diagnosis = *player.run().diagnosis;
    if (diagnosis.position ? player.run().is_at_fault(player.cursor()) : player.cursor() == 0) {
      top = draw_message(pen, area, top, diagnosis.position ? pen.theme.warning : pen.theme.accent,
                         capitalised(word_settings(diagnosis.headline)) + ".", {});
    }
  }
  if (const std::optional<AbandonedAutosave>& offer = workspace.autosaver().offer()) {
    top = draw_message(pen, area, top, pen.theme.accent,
                       "kstep was closed with unsaved work, from " + offer->time + ".",
                       {{"Restore", cmd::Recover{}},
                        {"Discard", cmd::Recover{cmd::Recover::Choice::discard}},
                        {"Later", cmd::Recover{cmd::Recover::Choice::later}}});
  }
  if (const std::optional<Progress::State> state = workspace.progress())
    draw_progress(pen, area, top, *state);
}

void draw_toast(const Pen& pen, const Rect& area, const std::string& text) {
  const std::string shown = pen.shortened(Font::body, text, area.width() - pen.px(48));
  const Rect bounds =
      area.centred(area.bottom - pen.px(46),
                   static_cast<float>(pen.measure(Font::body, shown).x) + pen.px(28), pen.px(34));
  pen.panel(bounds);
  pen.text(Font::body, bounds.middle(), {0.5F, 0.5F}, pen.theme.text, shown);
}

}  // namespace kstep
