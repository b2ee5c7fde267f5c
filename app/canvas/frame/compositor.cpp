// Draws one frame of a workspace: asks for its pictures, and draws the scenes and the overlay.
#include "app/canvas/frame/compositor.h"

#include <algorithm>

#include "app/canvas/overlay/overlay.h"

namespace kstep {
namespace {

constexpr double kControlsSeconds = 2.5;
constexpr double kNoticeSeconds = 5;

// Where a trace's update should have led. It is also shown at the assignment after that update, and at the
// run's last step if the next update cannot be drawn.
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

  pen.set_inert(view.modal_layer().has_value());
  Rect free = layout.plot;
  std::optional<Rect> probe_area;  // the tooltip is placed last, so that it can avoid the panels
  try {
    if (workspace_.job() != nullptr) free = draw_workspace(pen, layout, probe_area);
  } catch (const std::exception&) {
    workspace_.notifications().report(std::current_exception());
  }
  draw_bottom_row(pen, layout);
  if (!scenes_.empty() && (workspace_.player().hit() || workspace_.player().run().diagnosis))
    free.top = clear_of_centroids(pen, free, scenes_[0]);
  draw_notices(pen, free, workspace_, style_.word_settings);
  if (probe_area) float_probe(pen, scenes_, *probe_area, workspace_);
  // This comes last, so that whatever lies over the plot gets the pointer first.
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
  const std::vector<Rect> plots = pane_rects(layout, wanted.size());
  animations_.resize(wanted.size());
  for (size_t pane = 0; pane < wanted.size(); ++pane) draw_pane(pen, pane, plots[pane], wanted);
  if (!view.shows(Layer::labels)) return layout.plot;
  const RenderedStep& rendered = workspace_.rasterizer(0).rendered();
  if (workspace_.player().compared() != nullptr) {
    draw_comparison_caption(pen, layout.caption, workspace_, shows_controls_);
  } else if (rendered.step) {
    draw_headline(pen, layout.caption, rendered, view);
    if (rendered.step != workspace_.shown_step() ||
        !draw_finding_line(pen, layout.caption, workspace_, shows_controls_, style_.word_settings)) {
      draw_caption_detail(pen, layout.caption, rendered, view,
                          view.shows(Layer::controls) && !view.slide && !workspace_.player().playing());
    }
  }
  // Panels go beside the picture where there is room, and otherwise over it.
  Rect spare =
      layout.side.width() > 0 ? draw_side(pen, layout.side, rendered, view, shows_controls_) : Rect();
  Rect free = layout.plot;
  free.top = draw_selection(pen, layout.plot, workspace_, shows_controls_);
  if (scenes_[0].plane == view.main_pane().plane && !dock_probe(pen, spare, workspace_)) probe_area = free;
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
  const auto view = std::make_shared<const View>(workspace_.view());
  const Colouring colouring = view->picks > 0 ? Colouring::pick_probability : view->colouring;
  const Comparison* comparison = workspace_.inspector().comparison();
  std::vector<RenderedStep> wanted;
  for (const Pane& pane : view->panes) {
    const RunCursor& cursor = player.cursor_of(pane.run);
    const bool is_open = pane.run == RunRole::open;
    wanted.push_back(
        {.dataset = cursor.run()->job->dataset,
         .step = is_open ? workspace_.shown_step() : cursor.step(),
         .position = cursor.cursor(),
         .colouring = colouring,
         .colour_map = !is_open && comparison != nullptr ? comparison->colour_map : ColourMap(),
         .view = view,
         .pane = pane,
         .expected = expected_model_at(*cursor.run(), cursor.cursor()),
         // A user who asks for the points that just changed wants those, and not the runs' differences.
         .shows_differences = player.compared() != nullptr && colouring != Colouring::changed});
  }
  return wanted;
}

const Run& Compositor::run_in(size_t pane) const {
  return *workspace_.player().cursor_of(workspace_.view().panes[pane].run).run();
}

void Compositor::draw_pane(const Pen& pen, size_t pane, const Rect& plot,
                           std::span<const RenderedStep> wanted) {
  const Player& player = workspace_.player();
  const Run& run = run_in(pane);
  const Pane& asked = wanted[pane].pane;
  const bool is_main = pane == 0;
  const auto other =
      std::ranges::find_if(wanted, [&](const RenderedStep& each) { return each.pane.run != asked.run; });
  AsyncRasterizer& rasterizer = workspace_.rasterizer(pane);
  const Viewport viewport = viewport_for(camera_for(asked, plot, surface_.pixel_ratio), asked.plane);
  rasterizer.ask(wanted[pane],
                 request_for(wanted[pane], run.steps(), other == wanted.end() ? nullptr : &*other,
                             workspace_.view(), viewport),
                 !player.playing());

  // Until other data has its first picture, the last one stays as it was.
  const RenderedStep& rendered = rasterizer.rendered();
  const bool is_behind = rendered.step && rendered.dataset != run.job->dataset;
  const View& view = is_behind ? *rendered.view : workspace_.view();
  const Pane& shown = is_behind ? rendered.pane : asked;
  if (rendered.step)
    animations_[pane].follow(
        rendered, now_s_, std::min(style_.longest_animation_s, player.playing() ? 0.9 / player.speed() : 1));

  const Scene& scene = scenes_.emplace_back(
      build_scene(view, shown.plane, camera_for(shown, plot, surface_.pixel_ratio), pen.scale, rendered,
                  is_in_run(pane) ? run.steps() : std::span<const StepPtr>(), animations_[pane]));
  renderer_.draw(surface_, scene, pane);
  if (!is_behind) draw_rings(pen, scene, workspace_, asked.run == RunRole::open);
  if (is_main && rendered.step == workspace_.shown_step()) draw_finding_marks(pen, scene, workspace_);
  draw_tags(pen, scene, is_main && shows_controls_);
  if (!view.shows(Layer::labels)) return;
  draw_axes(pen, scene, *shown.plane, is_main);
  if (is_main && !is_behind) draw_remarks(pen, scene, workspace_);
  if (other != wanted.end() && rendered.step)
    draw_pane_title(pen, plot, run, *rendered.step, asked.run == RunRole::open);
  if (!view.slide && !view.shows(Layer::formula) && plots_objective(pane)) draw_inset(pen, pane, scene);
}

// The main pane chooses the corner, and the others follow it.
void Compositor::draw_inset(const Pen& pen, size_t pane, const Scene& scene) {
  const View& view = workspace_.view();
  const Rect& plot = scene.camera.plot_px;
  const Camera fitted = camera_for({scene.plane, {.aspect = view.panes[pane].camera.aspect}}, plot, 1);
  // A selected cluster has its panel at the top left.
  const std::tuple key{viewport_for(fitted, scene.plane), view.selected.has_value(), pen.scale};
  if (pane == 0 && std::exchange(inset_key_, key) != key)
    inset_rect_ = place_objective_plot(fitted, *scene.plane, run_in(pane).job->data(), pen.scale,
                                       view.selected.has_value());
  const float shift = plot.left - scenes_[0].camera.plot_px.left;
  const Rect inset{inset_rect_.left + shift, inset_rect_.top, inset_rect_.right + shift, inset_rect_.bottom};
  if (scene.selected_px && inset.contains(*scene.selected_px)) return;
  draw_objective_plot(pen, inset, run_in(pane).timeline, workspace_.rasterizer(pane).rendered().position);
}

// The picture may still be of other data, or of a run that has been left.
bool Compositor::is_in_run(size_t pane) const {
  const Run& run = run_in(pane);
  const RenderedStep& rendered = workspace_.rasterizer(pane).rendered();
  return rendered.dataset == run.job->dataset && rendered.position < run.steps().size() &&
         (run.steps()[rendered.position]->model == rendered.step->model ||
          rendered.step->phase == Phase::edit);
}

bool Compositor::plots_objective(size_t pane) const {
  return workspace_.view().shows(Layer::plot) && workspace_.view().blank == Blank::nothing && is_in_run(pane);
}

void Compositor::draw_bottom_row(const Pen& pen, const Layout& layout) {
  Rect row = layout.transport;
  const std::string& notice = workspace_.notifications().notice();
  if (std::exchange(notice_, notice) != notice) notice_until_s_ = now_s_ + kNoticeSeconds;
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
  if (view.modal_layer() == Layer::keys) {
    draw_keys(pen, layout.whole, style_.host_keys);
  } else if (view.modal_layer() == Layer::lessons) {
    draw_gallery(pen, layout.whole, view.offered_lesson, thumbnails_);
  } else if (view.modal_layer() == Layer::menu) {
    draw_menu(pen, layout.whole, layout.transport, workspace_, menu_title_);
  }
}

bool Compositor::is_current() const {
  for (size_t pane = 0; pane < scenes_.size(); ++pane) {
    if (!workspace_.rasterizer(pane).up_to_date()) return false;
  }
  return !is_stale() && workspace_.settled();
}

bool Compositor::moving() const { return std::ranges::any_of(animations_, &Animation::moving); }

std::optional<double> Compositor::due_s() const {
  std::optional<double> due = pointer_.due_s();
  for (const double at : {controls_until_s_, notice_until_s_}) {
    if (style_.stands_alone && at > now_s_) due = std::min(at, due.value_or(at));
  }
  return due;
}

}  // namespace kstep
