// The words above the plot: the headline and the detail of a step, or of two runs side by side.
#include "app/canvas/frame/captions.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "app/scene/caption.h"
#include "engine/algorithms/algorithm.h"
#include "engine/algorithms/information_criteria.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr std::string_view kSeparator = " · ";  // after the first part of a headline

// It takes smaller type, and then loses the iteration at its start, before it loses its end, which has the
// numbers. It is not bold beside the heading of a lesson's page.
void write_headline(const Pen& pen, const Rect& area, std::string text, const View& view) {
  const bool is_quiet = view.slide && !view.slide->heading.empty();
  const auto fits = [&](Font font) { return pen.measure(font, text).x <= area.width(); };
  const Font large = is_quiet ? Font::prose : Font::headline;
  const Font font = fits(large) ? large : is_quiet ? Font::body : Font::tag;
  if (const size_t at = text.find(kSeparator); at != std::string::npos && !fits(font))
    text.erase(0, at + kSeparator.size());
  pen.text(font, {area.left, area.top + pen.px(26)}, {}, pen.theme.text,
           pen.shortened(font, text, area.width()));
}

// What sets a step apart from that of the run beside it: its algorithm, or its kind of covariance. Empty if
// neither does.
std::string distinction(const Step& step, const Step& other) {
  if (step.stage != other.stage) return titles_of(step).name;
  if (!step.model->is_mixture() || step.settings->covariance == other.settings->covariance) return "";
  return name_of(step.settings->covariance, kCovarianceTitles);
}

// Two mixtures that have both ended can be compared by BIC, whatever their k and their covariances.
std::string comparison_detail(const Workspace& workspace, bool labelled) {
  const Step& open = *workspace.shown_step();
  const Step& compared = *workspace.player().compared()->step();
  if (!labelled) return "Both runs step together.";
  const auto has_bic = [](const Step& step) { return step.is_last() && step.model->is_mixture(); };
  const Dataset& data = workspace.job()->data();
  if (!has_bic(open) || !has_bic(compared)) {
    return fmt::format("Matching clusters share a {}. Points that differ stand out.",
                       data.table().image ? "number" : "colour");
  }
  return fmt::format("BIC is {} on the left and {} on the right. Lower is better.",
                     rounded(information_criteria(open, data).bic, 5),
                     rounded(information_criteria(compared, data).bic, 5));
}

}  // namespace

std::string compared_run_name(const Workspace& workspace, const Run& run) {
  const Player& player = workspace.player();
  std::string name;
  if (workspace.view().slide && player.compared() != nullptr) {
    const Step& open = *player.step();
    const Step& compared = *player.compared()->step();
    name = &run == &player.run() ? distinction(open, compared) : distinction(compared, open);
  }
  return name.empty() ? fmt::format("Run {}", run.number) : name;
}

void draw_headline(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view) {
  write_headline(pen, area, caption_of(*rendered.step, view, rendered.dataset->data).headline, view);
}

void draw_cell_caption(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view) {
  const Caption caption = caption_of(*rendered.step, view, rendered.dataset->data);
  std::string name = caption.headline;
  std::string outcome = caption.detail;
  const auto break_at = [&](std::string_view separator) {
    const size_t at = name.find(separator);
    if (at == std::string::npos) return;
    outcome = capitalised(name.substr(at + separator.size()));
    name.erase(at);
  };
  break_at(": ");
  if (pen.measure(Font::tag, name).x > area.width()) break_at(kSeparator);
  pen.text(Font::tag, {area.left, area.top + pen.px(24)}, {}, pen.theme.text, name);
  draw_detail(pen, {area.left, area.top + pen.px(kCaptionDetailY)}, area.width(),
              caption.warning.empty() ? pen.theme.secondary_text : pen.theme.warning,
              caption.warning.empty() ? outcome : caption.warning);
}

float draw_detail(const Pen& pen, Vec2 at, float most_px, Colour colour, const std::string& text) {
  if (pen.measure(Font::body, text).x <= most_px) return pen.text(Font::body, at, {}, colour, text);
  // The lines are broken here, so that there are never more than two.
  std::string first;
  std::string second;
  for (const std::string& word : split(text, ' ')) {
    const bool fits = second.empty() && pen.measure(Font::small, first + word).x <= most_px;
    (fits ? first : second) += word + ' ';
  }
  // A single small line keeps the baseline of the text beside it.
  const std::string shown =
      second.empty() ? first : first + '\n' + pen.shortened(Font::small, second, most_px);
  return pen.text(Font::small, at + Vec2{0, pen.px(1.5F)}, {}, colour, shown);
}

void draw_caption_detail(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
                         bool with_prompt) {
  const Caption caption = caption_of(*rendered.step, view, rendered.dataset->data);
  Vec2 at{area.left, area.top + pen.px(kCaptionDetailY)};
  if (rendered.step->repair && view.tool == Tool::pointer) {
    draw_detail(pen, at, area.width(), pen.theme.secondary_text, caption.detail);
    return;
  }
  constexpr const char* kMore = "Keep going";
  const bool offers_more = with_prompt && rendered.step->is_last() && !at_fixed_point(*rendered.step);
  const float right = area.right - (offers_more ? pen.link_width(Font::body, kMore) : 0);
  const auto add = [&](const std::string& text, Colour colour) {
    // The first sentence may take two lines. A later one is left out if it does not fit whole.
    const auto room = static_cast<float>(right - at.x);
    if (text.empty() || (at.x > area.left && pen.measure(Font::body, text).x > room)) return;
    at.x += draw_detail(pen, at, room, colour, text) + pen.px(6);
  };
  if (view.tool != Tool::pointer) add(caption.prompt, pen.theme.accent);  // it must not be left out
  add(caption.warning, pen.theme.warning);
  const bool explains_colours = !rendered.step->ends_stage() && rendered.step->is_assignment();
  if (rendered.colouring == Colouring::truth) {
    add("The colours are the known classes, not the clusters.", pen.theme.secondary_text);
  } else if (rendered.colouring == Colouring::column) {
    add("The colours are those of a column, not the clusters.", pen.theme.secondary_text);
  } else if (rendered.colouring == Colouring::changed && explains_colours) {
    add("Only the points that changed cluster have their colour.", pen.theme.secondary_text);
  } else if (rendered.colouring == Colouring::blend && explains_colours &&
             rendered.step->model->is_mixture()) {
    add("Each point mixes the components' colours by its responsibilities.", pen.theme.secondary_text);
  } else if (rendered.colouring == Colouring::cluster || !explains_colours) {
    add(caption.detail, pen.theme.secondary_text);
  }
  if (with_prompt && view.tool == Tool::pointer) add(caption.prompt, pen.theme.accent);
  if (offers_more)
    pen.link(Font::body, at - Vec2{pen.px(6), 0}, pen.theme.accent, kMore, cmd::KeepGoing{},
             "Take more iterations (G)");
}

void draw_comparison_caption(const Pen& pen, const Rect& area, const Workspace& workspace, bool with_detail,
                             bool with_controls) {
  const Player& player = workspace.player();
  const Run& compared = *player.compared()->run();
  const std::string name = compared_run_name(workspace, player.run());
  const std::string other_name = compared_run_name(workspace, compared);
  std::string headline = name.starts_with("Run ")
                             ? fmt::format("Runs {} and {}", player.run().number, compared.number)
                             : name + " and " + (other_name == "EM" ? other_name : lower_case(other_name));
  const Comparison* comparison = workspace.inspector().comparison();
  const bool labelled = workspace.shown_step()->labelling && player.compared()->step()->labelling;
  if (comparison != nullptr && labelled) {
    const std::string points = counted(workspace.job()->data().n(), "point");
    headline += comparison->disagreeing == 0
                    ? " agree on all " + points
                    : fmt::format(" disagree on {} of {}", grouped(comparison->disagreeing), points);
  }
  write_headline(pen, area, headline, workspace.view());
  if (!with_detail) return;
  const Vec2 at{area.left, area.top + pen.px(kCaptionDetailY)};
  const float width = draw_detail(pen, at, area.width() - (with_controls ? pen.px(130) : 0),
                                  pen.theme.secondary_text, comparison_detail(workspace, labelled));
  if (with_controls)
    pen.link(Font::body, at + Vec2{width, 0}, pen.theme.accent, "Stop comparing",
             cmd::Compare{cmd::Switch::off});
}

void draw_pane_title(const Pen& pen, const Rect& plot, const Workspace& workspace, const Run& run,
                     const Step& step) {
  const bool is_open = &run == &workspace.player().run();
  const double y = plot.top - pen.px(14);
  const std::string score = step.measures.score ? rounded(*step.measures.score, 6) : "";
  float score_px = pen.text(Font::number, {plot.right, y}, {1, 0.5F}, pen.theme.text, score);
  if (!score.empty() && plot.width() > pen.px(340)) {
    score_px += pen.px(6);
    score_px += pen.text(Font::small, {plot.right - score_px, y}, {1, 0.5F}, pen.theme.secondary_text,
                         titles_of(step).short_objective);
  }
  const std::string name = compared_run_name(workspace, run);
  const float left =
      is_open ? plot.left + pen.text(Font::tag, {plot.left, y}, {}, pen.theme.text, name) + pen.px(7)
              : pen.link(Font::tag, {plot.left - pen.px(7), y}, pen.theme.accent, name,
                         cmd::SwitchRun{run.number}, "Edit this one");
  std::string state = step.is_last() ? step.converged() ? "converged" : "stopped"
                                     : fmt::format("iteration {}", step.iteration());
  const double room = plot.right - left - score_px - pen.px(10);
  if (!workspace.view().slide && pen.measure(Font::small, state + " · " + run.description).x <= room)
    state += " · " + run.description;
  pen.text(Font::small, {left, y}, {}, pen.theme.secondary_text, pen.shortened(Font::small, state, room));
}

}  // namespace kstep
