// The words on and around the plot: axes, the centroids' numbers, the clusters' names, and remarks.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/gui/column_drawing.h"
#include "app/canvas/overlay/overlay.h"
#include "app/scene/caption.h"
#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {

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
  pen.vertical_text(title_font, {pen.px(20), plot.middle().y}, pen.theme.text,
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
    if (!tag.has_warning) continue;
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
