// Draws one frame of a workspace: asks for its pictures, and draws the scenes and the overlay.
#include "app/canvas/frame/compositor.h"

#include <algorithm>

#include "app/canvas/overlay/overlay.h"

namespace kstep {
namespace {

constexpr double kControlsSeconds = 2.5;
constexpr double kNoticeSeconds = 5;

// It stays for the assignment after its update. That of an update which cannot be drawn shows just before it.
ModelPtr expected_model_at(const Run& run, size_t position) {
  const Step& step = *run.steps()[position];
  const bool ends_early = step.is_last() && run.expected_models.contains(position + 1);
  const auto found =
      run.expected_models.find(ends_early ? position + 1 : position - (step.is_assignment() ? 1 : 0));
  return found == run.expected_models.end() ? nullptr : found->second;
}

// Where a message can begin without hiding a centroid, which may be what it speaks of.
float clear_of_centroids(const Pen& pen, const Rect& area, const Scene& scene) {
  const auto middle = static_cast<float>(area.middle().x);
  for (const float share : {0.0F, 0.15F, 0.3F, 0.45F, 0.6F}) {
    const float top = std::round(area.top + share * area.height());
    const Rect band{middle - pen.px(350), top, middle + pen.px(350), top + pen.px(90)};
    if (std::ranges::none_of(scene.centroids,
                             [&](const DragHandle& handle) { return band.contains(handle.at_px); }))
      return top;
  }
  return area.top;
}

}  // namespace

void Compositor::draw(const Surface& surface, double now_s, Svg* svg) {
  surface_ = surface;
  now_s_ = now_s;
  workspace_.tick(now_s);
  drawn_revision_ = workspace_.revision();

  const View& view = workspace_.view();
  const Theme& theme = theme_of(view.theme);
  const Layout layout = lay_out(surface, style_, workspace_);
  scale_ = layout.scale;
  output_ = {};
  scenes_.clear();
  gui_.begin_frame(surface, layout.scale, now_s);
  if (gui_.stirred() || view.shows(Layer::menu)) controls_until_s_ = now_s + kControlsSeconds;
  shows_controls_ = view.shows(Layer::controls) && (!style_.stands_alone || now_s < controls_until_s_);
  Svg overlay = svg != nullptr ? svg->part("o") : Svg();
  const Pen pen(gui_.fonts, theme, layout.scale, output_, svg != nullptr ? &overlay : nullptr);
  Renderer::clear(surface, theme);

  pen.set_inert(view.cover().has_value());
  Rect free = layout.plot;
  std::optional<Rect> probe_area;  // for a card that is placed last, so that it can avoid the others
  try {
    if (workspace_.job() != nullptr) free = draw_workspace(pen, layout, probe_area);
  } catch (const std::exception&) {
    workspace_.report(std::current_exception());
  }
  draw_floor(pen, layout);
  if (!scenes_.empty() && (workspace_.player().hit() || workspace_.player().run().diagnosis))
    free.top = clear_of_centroids(pen, free, scenes_[0]);
  draw_notices(pen, free, workspace_);
  if (probe_area) float_probe(pen, scenes_, *probe_area, workspace_);
  // Last, so that all that lies over the plot has first claim.
  if (!scenes_.empty()) pointer_.update(pen, scenes_, workspace_, now_s);
  pen.set_inert(false);
  draw_covers(pen, layout);
  gui_.end_frame();

  if (svg == nullptr) return;
  for (size_t pane = 0; pane < scenes_.size(); ++pane)
    add_scene(*svg, scenes_[pane], renderer_.draw_points_alone(surface, scenes_[pane], pane));
  svg->add(overlay);
}

Rect Compositor::draw_workspace(const Pen& pen, const Layout& layout, std::optional<Rect>& probe_area) {
  const View& view = workspace_.view();
  const std::vector<RenderedStep> wanted = wanted_steps();
  const float gap = pen.px(14);
  const float width =
      wanted.size() == 1 ? layout.plot.width() : std::max(8.0F, std::floor((layout.plot.width() - gap) / 2));
  for (size_t pane = 0; pane < wanted.size(); ++pane) {
    const float left = layout.plot.left + static_cast<float>(pane) * (width + gap);
    draw_pane(pen, pane, {left, layout.plot.top, left + width, layout.plot.bottom}, wanted);
  }
  if (!view.shows(Layer::labels)) return layout.plot;
  const RenderedStep& rendered = workspace_.rasterizer(0).rendered();
  if (wanted.size() > 1) {
    draw_comparison_caption(pen, layout.caption, workspace_, shows_controls_);
  } else if (rendered.step) {
    draw_caption(pen, layout.caption, rendered, view,
                 view.shows(Layer::controls) && !view.slide && !workspace_.player().playing());
  }
  // Cards go beside the picture where there is room, and otherwise over it.
  Rect spare =
      layout.side.width() > 0 ? draw_side(pen, layout.side, rendered, view, shows_controls_) : Rect();
  Rect free = layout.plot;
  free.top = draw_selection(pen, layout.plot, workspace_, shows_controls_);
  if (scenes_[0].plane == view.plane && !dock_probe(pen, spare, workspace_)) probe_area = free;
  Rect corner{free.right - pen.px(220), layout.plot.top + pen.px(10), free.right - pen.px(10),
              static_cast<float>(free.middle().y)};
  if (!pen.is_free({corner.left, corner.top, corner.right, corner.top + pen.px(20)}))
    corner.top = free.top + pen.px(10);
  if (spare.height() >= pen.px(64)) {
    spare.top = draw_legend(pen, spare, workspace_);
  } else if (pen.is_free({corner.left, corner.top, corner.right, corner.top + pen.px(64)})) {
    draw_legend(pen, corner, workspace_);
  }
  if (layout.side.width() > 0 && plots_objective(0)) {
    draw_objective_plot(
        pen, {spare.left, std::max(spare.top, spare.bottom - pen.px(112)), spare.right, spare.bottom},
        workspace_.player().run().timeline, rendered.position);
  }
  return free;
}

std::vector<RenderedStep> Compositor::wanted_steps() const {
  const Player& player = workspace_.player();
  const RunCursor* compared = player.compared();
  const auto view = std::make_shared<const View>(workspace_.view());
  const Colouring colouring = view->picks > 0 ? Colouring::chance : view->colouring;
  // What changed since the last assignment is of more interest than the other run, if it is asked for.
  const bool shows_differences = compared != nullptr && colouring != Colouring::changed;
  std::vector<RenderedStep> rendered_steps{{workspace_.job()->dataset,
                                            workspace_.shown_step(),
                                            player.cursor(),
                                            nullptr,
                                            colouring,
                                            {},
                                            view,
                                            expected_model_at(player.run(), player.cursor()),
                                            shows_differences}};
  if (compared == nullptr) return rendered_steps;
  const Comparison* comparison = workspace_.inspector().comparison();
  rendered_steps.push_back({rendered_steps[0].dataset, compared->step(), compared->cursor(), nullptr,
                            colouring, comparison != nullptr ? comparison->colour_map : ColourMap(), view,
                            expected_model_at(*compared->run(), compared->cursor()), shows_differences});
  return rendered_steps;
}

void Compositor::draw_pane(const Pen& pen, size_t pane, const Rect& plot,
                           std::span<const RenderedStep> wanted) {
  const Player& player = workspace_.player();
  const Run& run = pane == 0 ? player.run() : *player.compared()->run();
  AsyncRasterizer& rasterizer = workspace_.rasterizer(pane);
  const Viewport viewport =
      viewport_for(camera_for(workspace_.view(), plot, surface_.pixel_ratio), workspace_.view().plane);
  rasterizer.ask(
      wanted[pane],
      request_for(wanted[pane], run.steps(), &wanted[wanted.size() - 1 - pane], workspace_.view(), viewport),
      !player.playing());

  // Until other data has its first picture, the last one stays as it was.
  const RenderedStep& rendered = rasterizer.rendered();
  const bool is_behind = rendered.step && rendered.dataset != run.job->dataset;
  const View& view = is_behind ? *rendered.view : workspace_.view();
  if (rendered.step)
    animations_[pane].follow(
        rendered, now_s_, std::min(style_.longest_animation_s, player.playing() ? 0.9 / player.speed() : 1));

  const Scene& scene = scenes_.emplace_back(
      build_scene(view, camera_for(view, plot, surface_.pixel_ratio), pen.scale, rendered,
                  is_in_run(pane) ? run.steps() : std::span<const StepPtr>(), animations_[pane]));
  renderer_.draw(surface_, scene, pane);
  if (!is_behind) draw_rings(pen, scene, workspace_, pane == 0);
  draw_tags(pen, scene, pane == 0 && shows_controls_);
  if (!view.shows(Layer::labels)) return;
  draw_axes(pen, scene, *view.plane, pane == 0);
  if (pane == 0 && !is_behind) draw_remarks(pen, scene, workspace_);
  if (wanted.size() > 1 && rendered.step) draw_pane_title(pen, plot, run, *rendered.step, pane == 0);
  if (view.slide || view.shows(Layer::formula) || !plots_objective(pane)) return;
  const Camera fitted = camera_for({view.plane, {}, 1, view.aspect}, plot, 1);
  // The top left is where a selection has its card.
  const std::tuple occasion{viewport_for(fitted, view.plane), view.selected.has_value(), pen.scale};
  if (pane == 0 && std::exchange(objective_occasion_, occasion) != occasion) {
    objective_card_ =
        place_objective_plot(fitted, *view.plane, run.job->data(), pen.scale, view.selected.has_value());
  }
  const float shift = plot.left - scenes_[0].camera.plot_px.left;
  const Rect card{objective_card_.left + shift, objective_card_.top, objective_card_.right + shift,
                  objective_card_.bottom};
  if (scene.selected_px && card.contains(*scene.selected_px)) return;
  draw_objective_plot(pen, card, run.timeline, rendered.position);
}

// The picture may still be of other data, or of a run that has been left.
bool Compositor::is_in_run(size_t pane) const {
  const Run& run = pane == 0 ? workspace_.player().run() : *workspace_.player().compared()->run();
  const RenderedStep& rendered = workspace_.rasterizer(pane).rendered();
  return rendered.dataset == run.job->dataset && rendered.position < run.steps().size() &&
         (run.steps()[rendered.position]->model == rendered.step->model ||
          rendered.step->phase == Phase::edit);
}

bool Compositor::plots_objective(size_t pane) const {
  return workspace_.view().shows(Layer::plot) && workspace_.view().blank == Blank::nothing && is_in_run(pane);
}

void Compositor::draw_floor(const Pen& pen, const Layout& layout) {
  Rect row = layout.transport;
  if (std::exchange(notice_, workspace_.notice()) != workspace_.notice())
    notice_until_s_ = now_s_ + kNoticeSeconds;
  const bool has_notice = style_.stands_alone && !notice_.empty() && now_s_ < notice_until_s_;
  if (has_notice) draw_toast(pen, layout.plot, notice_);
  if (workspace_.job() == nullptr || !workspace_.view().shows(Layer::controls)) return;
  if (shows_controls_) {
    if (style_.stands_alone) row.right = draw_menu_button(pen, row);
    draw_transport(pen, row, workspace_.player());
  } else if (workspace_.view().slide ? workspace_.view().slide->page == 0
                                     : workspace_.player().steps().size() == 1) {
    pen.text(
        Font::small, row.middle(), {0.5F, 0.5F}, pen.theme.secondary_text,
        "Page Down goes on  ·  F2 lessons  ·  ? keys  ·  Ctrl+Q quits  ·  The mouse brings up the controls");
  }
}

void Compositor::draw_covers(const Pen& pen, const Layout& layout) {
  const View& view = workspace_.view();
  if (view.cover() == Layer::keys) {
    draw_keys(pen, layout.whole, style_.host_keys);
  } else if (view.cover() == Layer::lessons) {
    draw_gallery(pen, layout.whole, view.offered_lesson, thumbnails_);
  } else if (view.cover() == Layer::menu) {
    draw_menu(pen, layout.whole, layout.transport, workspace_, menu_title_);
  }
}

bool Compositor::is_current() const {
  return !is_stale() && workspace_.settled() &&
         (workspace_.job() == nullptr ||
          (workspace_.rasterizer(0).up_to_date() && workspace_.rasterizer(1).up_to_date()));
}

std::optional<double> Compositor::due_s() const {
  std::optional<double> due = pointer_.due_s();
  for (const double at : {controls_until_s_, notice_until_s_}) {
    if (style_.stands_alone && at > now_s_) due = std::min(at, due.value_or(at));
  }
  return due;
}

}  // namespace kstep
