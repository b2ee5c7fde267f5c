// The words around and on the picture: caption, axes, centroid numbers and remarks.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/gui/column_drawing.h"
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

void draw_axes(const Pen& pen, const Scene& scene, const Pane& pane) {
  const Plane& plane = scene.labelled;
  const Rect& plot = scene.camera.plot_px;
  const Colour colour = pen.theme.secondary_text;
  const Font title_font = pane.cell ? Font::small : Font::body;
  // A title that does not fit first loses its remark in brackets, such as "(log scale)".
  const auto title_in = [&](const Axis& axis, float room_px) {
    const bool has_remark =
        axis.transform != TransformKind::none || axis.choice.kind == AxisChoice::Kind::principal;
    return has_remark && pen.measure(title_font, axis.title).x > room_px
               ? axis.title.substr(0, axis.title.rfind(" ("))
               : axis.title;
  };
  if (scene.column_figure) {
    draw_column_axes(pen, scene, pane.run == RunRole::open && (!pane.cell || pane.cell->column == 0));
  } else {
    pen.frame(plot.grown(1), pen.theme.border);
  }
  if (!pane.cell || pane.cell->row + 1 == pane.cell->side) {
    double free_from = pane.cell ? plot.left - pen.px(2) : 0;
    for (const Tick& tick : scene.x_ticks) {
      const double x = scene.camera.px_from_plane({tick.coordinate, 0}).x;
      const double half = pen.measure(Font::small, tick.label).x / 2;
      if (x - half < free_from || x + half > plot.right + pen.px(pane.cell ? 2 : 6)) continue;
      pen.text(Font::small, {x, plot.bottom + pen.px(14)}, {0.5F, 0.5F}, colour, tick.label);
      free_from = x + half + pen.px(5);
    }
    pen.text(title_font, {plot.middle().x, plot.bottom + pen.px(35)}, {0.5F, 0.5F}, pen.theme.text,
             pen.shortened(title_font, title_in(plane.x, plot.width()), plot.width()));
  }
  if (pane.run != RunRole::open || plane.y.column == kStripAxis || (pane.cell && pane.cell->column > 0))
    return;
  for (const Tick& tick : scene.y_ticks) {
    const double y = scene.camera.px_from_plane({0, tick.coordinate}).y;
    if (pane.cell && (y < plot.top + pen.px(3) || y > plot.bottom - pen.px(3))) continue;
    pen.text(Font::small, {plot.left - pen.px(8), y}, {1, 0.5F}, colour, tick.label);
  }
  pen.upright_text(title_font, {pen.px(20), plot.middle().y}, pen.theme.text,
                   pen.shortened(title_font, title_in(plane.y, plot.height()), plot.height()));
}

void draw_tags(const Pen& pen, const Scene& scene, bool with_handles) {
  const Rect& plot = scene.camera.plot_px;
  pen.begin_clip(plot);
  if (scene.selected_px) pen.ring(*scene.selected_px, scene.disc_radius_px / pen.scale + 6, pen.theme.text);
  for (const DragHandle& handle : with_handles ? scene.handles : std::vector<DragHandle>()) {
    pen.dot(handle.at_px, 6.5F, pen.theme.canvas);
    pen.dot(handle.at_px, 5, pen.theme.text);
    pen.dot(handle.at_px, 3, pen.theme.canvas);
  }
  for (const Tag& tag : scene.tags) {
    if (tag.is_beside_disc()) pen.dot(tag.text_px, 8.5F, pen.theme.canvas);
    pen.text(scene.scale < pen.scale ? Font::script : Font::tag, tag.text_px, {0.5F, 0.5F}, tag.text_colour,
             tag.text);
    if (tag.frozen) {  // a snowflake
      const Vec2 flake = tag.centre_px + Vec2{1, 1} * scene.disc_radius_px;
      pen.dot(flake, 8.5F, pen.theme.canvas);
      pen.dot(flake, 7, pen.theme.text);
      for (const Vec2 arm : {Vec2{0, 5}, Vec2{4.3, 2.5}, Vec2{4.3, -2.5}})
        pen.line(flake - arm * pen.scale, flake + arm * pen.scale, pen.theme.canvas, 1.3F);
    }
    if (!tag.badged) continue;
    const Vec2 badge = tag.centre_px + Vec2{1, -1} * scene.disc_radius_px;
    pen.dot(badge, 8.5F, pen.theme.canvas);
    pen.dot(badge, 7, pen.theme.warning);
    pen.text(Font::tag, badge, {0.5F, 0.5F}, text_colour_on(pen.theme.warning), "!");
  }
  pen.end_clip();
}

void draw_cluster_names(const Pen& pen, const Scene& scene, const ClusterNames& names) {
  if (names.empty()) return;
  const Rect& plot = scene.camera.plot_px;
  const auto box_about = [](Vec2 middle, Vec2 half) {
    return Rect{
        static_cast<float>(std::round(middle.x - half.x)), static_cast<float>(std::round(middle.y - half.y)),
        static_cast<float>(std::round(middle.x + half.x)), static_cast<float>(std::round(middle.y + half.y))};
  };
  const double reach = 1.35 * scene.disc_radius_px;  // of a disc with its casing
  std::vector<Rect> taken;
  taken.reserve(scene.centroids.size() + names.size());
  for (const DragHandle& disc : scene.centroids) taken.push_back(box_about(disc.at_px, {reach, reach}));
  for (const Tag& tag : scene.tags) {
    if (tag.is_beside_disc()) taken.push_back(box_about(tag.text_px, {pen.px(9), pen.px(9)}));
  }
  for (const DragHandle& disc : scene.centroids) {
    const auto tag = std::ranges::find(scene.tags, disc.cluster, &Tag::cluster);
    const Vec2 number_px = tag == scene.tags.end() ? disc.at_px : tag->text_px;
    const auto named = names.find(disc.cluster);
    if (named == names.end()) continue;
    const Vec2 half = pen.measure(Font::small, named->second) * 0.5 + Vec2{pen.px(5), pen.px(2)};
    if (2 * half.x > plot.width() / 4) continue;
    const Vec2 away = half + Vec2{1, 1} * (reach + pen.px(2));
    for (const Vec2 offset : {Vec2{away.x, 0}, Vec2{-away.x, 0}, Vec2{0, -away.y}, Vec2{0, away.y}}) {
      const Rect box = box_about(number_px + offset, half);
      if (!plot.contains({box.left, box.top}) || !plot.contains({box.right, box.bottom}) ||
          std::ranges::any_of(taken, [&](const Rect& other) { return box.meets(other); }))
        continue;
      pen.box(box, pen.theme.canvas.faded(0.72F), 4);
      pen.text(Font::small, box.middle(), {0.5F, 0.5F}, pen.theme.text, named->second);
      taken.push_back(box);
      break;
    }
  }
}

void draw_remarks(const Pen& pen, const Scene& scene, const Rect& all_panes, const Workspace& workspace) {
  const View& view = workspace.view();
  const Dataset& data = workspace.job()->data();
  const Rect& plot = scene.in_matrix ? all_panes : scene.camera.plot_px;
  const double y = scene.in_matrix ? plot.top + pen.px(10) : plot.bottom + pen.px(35);
  const double room = (plot.width() - pen.measure(Font::body, scene.labelled.x.title).x) / 2 - pen.px(16);
  const Colour colour = pen.theme.secondary_text;

  const uint64_t visible = scene.points.picture ? scene.points.picture->counts.visible : data.n();
  const bool fitted =
      view.main_pane().camera.zoom == 1 && view.main_pane().camera.offset == std::array<double, 2>{};
  if (view.blank == Blank::all) return;
  if (view.solo || !view.hidden.empty()) {
    const std::string text =
        view.solo
            ? fmt::format("Only {} is shown: show all",
                          pen.shortened(Font::small,
                                        cluster_title(workspace.player().run().cluster_names, *view.solo),
                                        std::max<double>(pen.px(30), room - pen.px(130))))
            : fmt::format("{} hidden: show all", view.hidden.size());
    pen.link(Font::small, {plot.right - pen.link_width(Font::small, text) + pen.px(7), y}, pen.theme.accent,
             text, cmd::ShowAllClusters{});
  } else if (fitted && scene.points.current && visible < data.n() && !scene.in_matrix) {
    const std::string text = scene.plane->is_fitted()
                                 ? fmt::format("{} out of view", counted(data.n() - visible, "far point"))
                                 : fmt::format("{} missing or out of view", grouped(data.n() - visible));
    pen.text(Font::small, {plot.right, y}, {1, 0.5F}, pen.theme.warning,
             pen.shortened(Font::small, text, room));
  } else if (scene.points.current && visible == 0) {
    pen.text(Font::small, {plot.right, y}, {1, 0.5F}, pen.theme.warning,
             pen.shortened(Font::small, "No points in view: press F", room));
  } else if (!scene.plane->is_fitted() && !scene.in_matrix) {
    const char* text = "Centroids are at their rows' mean";
    if (pen.measure(Font::small, text).x <= room)
      pen.text(Font::small, {plot.right, y}, {1, 0.5F}, colour, text);
  } else if (workspace.rasterizer().rendered().expected) {
    pen.text(Font::small, {plot.right, y}, {1, 0.5F}, colour,
             pen.shortened(Font::small, "Dashed: the right step", room));
  } else if (scene.contours || scene.ellipses) {
    const std::string ellipses =
        view.shows(Layer::one_sigma) ? "Ellipses at 1σ" : "Ellipses hold 50% and 95%";
    const std::string lines = scene.contours ? "Contours hold 25, 50, 75, 90 and 99%" : ellipses;
    const std::string kind = kind_of_mixture(*workspace.rasterizer().rendered().step->settings);
    const std::string both = kind + " · " + lines;
    for (const std::string& text : {both, view.shows(Layer::one_sigma) ? lines : kind}) {
      if (pen.measure(Font::small, text).x > room) continue;
      pen.text(Font::small, {plot.right, y}, {1, 0.5F}, colour, text);
      break;
    }
  }

  if (const uint64_t left_out = data.view().left_out.size(); left_out > 0) {
    const std::string text = counted(left_out, "row") + " left out";
    const double text_px = pen.measure(Font::small, text).x;
    const double link_px = view.shows(Layer::controls) ? pen.link_width(Font::small, "Fit all") : 0;
    if (text_px + link_px > room) return;
    const Vec2 at =
        scene.in_matrix ? Vec2{plot.right - text_px - link_px, y + pen.px(22)} : Vec2{plot.left, y};
    pen.text(Font::small, at, {}, colour, text);
    if (link_px > 0)
      pen.link(Font::small, at + Vec2{text_px, 0}, pen.theme.accent, "Fit all", cmd::FitAllRows{},
               "Start a run on all the rows");
    if (!scene.camera.stretched || room - text_px - link_px < pen.measure(Font::small, "Stretched to fit.").x)
      return;
    pen.text(Font::small, at + Vec2{text_px + link_px + pen.px(4), 0}, {}, colour, "Stretched to fit.");
    return;
  }
  if (!scene.camera.stretched) {
    const RenderedStep& rendered = workspace.rasterizer().rendered();
    if (rendered.colouring != Colouring::blend || !rendered.step->model->is_mixture() || scene.in_matrix)
      return;
    for (const char* text : {"Colours blended by responsibility", "Blended colours"}) {
      if (pen.measure(Font::small, text).x > room) continue;
      pen.text(Font::small, {plot.left, y}, {}, colour, text);
      break;
    }
    return;
  }
  const float width = pen.text(Font::small, {plot.left, y}, {}, colour,
                               pen.shortened(Font::small, "Stretched to fit.", room));
  if (data.scale().kind != ScaleKind::none || !scene.plane->is_fitted() || !view.shows(Layer::controls) ||
      width + pen.link_width(Font::small, "Standardise") > room)
    return;
  pen.link(Font::small, {plot.left + width, y}, pen.theme.accent, "Standardise",
           cmd::Set{{{Setting::scale, "standard"}}},
           "Distances are not as they look: give the columns equal weight");
}

}  // namespace kstep
