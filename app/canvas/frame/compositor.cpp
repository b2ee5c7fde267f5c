// Draws one frame of a workspace: asks for its pictures, and draws the scenes and the overlay.
#include "app/canvas/frame/compositor.h"

#include <algorithm>

#include "app/canvas/frame/captions.h"
#include "app/canvas/frame/panels.h"
#include "app/canvas/frame/side_column.h"
#include "app/canvas/gui/chart_drawing.h"
#include "app/canvas/gui/column_drawing.h"
#include "app/canvas/overlay/overlay.h"
#include "app/scene/image_plot.h"

namespace kstep {
namespace {

constexpr double kControlsSeconds = 2.5;
constexpr double kNoticeSeconds = 5;
constexpr float kMarksInCell = 0.7F;  // a grid has large type, with which its discs and strokes do not grow

// Where a trace's update should have led. It is also shown at the assignment after that update, and at the
// run's last step if the next update cannot be drawn.
ModelPtr expected_model_at(const Run& run, size_t position) {
  const Step& step = *run.steps()[position];
  const bool ends_early = step.is_last() && run.expected_models.contains(position + 1);
  const auto found =
      run.expected_models.find(ends_early ? position + 1 : position - (step.is_assignment() ? 1 : 0));
  return found == run.expected_models.end() ? nullptr : found->second;
}

// A cell of a grid has no room for both an image and its plot.
bool shows_image_alone(const CanvasStyle& style, const Workspace& workspace) {
  return style.cell && style.cell->count > 1 && workspace.job()->data().table().image &&
         !workspace.view().shows(Layer::large_chart);
}

}  // namespace

void Compositor::draw(const Surface& surface, double now_s, Drawing* drawing) {
  surface_ = surface;
  now_s_ = now_s;

  drawn_revision_ = workspace_.revision();

  const View& view = workspace_.view();
  theme_ = theme_of(view.theme);
  scale_ = scale_of(surface, style_);
  output_ = {};
  scenes_.clear();
  asked_panes_ = 0;
  gui_.begin_frame(surface, scale_, now_s);
  if (gui_.had_pointer_input() || view.shows(Layer::menu)) controls_until_s_ = now_s + kControlsSeconds;
  shows_controls_ = view.shows(Layer::controls) && (!style_.stands_alone || now_s < controls_until_s_);
  Drawing overlay;
  const Pen pen(gui_.fonts, theme_, scale_, output_, drawing != nullptr ? &overlay : nullptr);
  Renderer::clear(surface, theme_);

  pen.set_inert(view.modal_layer().has_value());
  layout_ = lay_out(surface, scale_, draw_header(pen), workspace_);
  const Layout layout = style_.is_panel() ? panel_layout(layout_, style_) : layout_;
  try {
    if (style_.figure.chart) {
      draw_chart_alone(pen, layout.whole);
    } else if (workspace_.job() != nullptr) {
      draw_workspace(pen, layout);
    }
  } catch (const std::exception&) {
    workspace_.notifications().report(std::current_exception());
  }
  if (style_.cell && !style_.is_panel()) draw_panel_letter(pen, {pen.px(8), pen.px(24)}, *style_.cell);
  draw_bottom_row(pen, layout);
  if (!scenes_.empty() && view.shows(Layer::labels) && view.main < scenes_.size() &&
      scenes_[view.main].plane == view.main_pane().plane)
    float_tooltip(pen, scenes_, {layout.plot.left, 0, layout.plot.right, layout.transport.top}, workspace_);
  // This comes last, so that whatever lies over the plot gets the pointer first.
  if (!scenes_.empty()) pointer_.update(pen, gui_, scenes_, workspace_, now_s);
  pen.set_inert(false);
  draw_modal_layer(pen, layout);
  gui_.end_frame();

  if (drawing == nullptr) return;
  for (size_t pane = 0; pane < scenes_.size(); ++pane)
    add_scene(*drawing, scenes_[pane],
              renderer_.draw_points_alone(surface, scenes_[pane], pane, drawing->most_points()));
  drawing->add(overlay);
}

// Messages take the place of the caption's detail, and push the plot down only if they need more room.
Margins Compositor::draw_header(const Pen& pen) {
  if (style_.figure.chart) return {};
  const Rect whole{0, 0, static_cast<float>(surface_.width_px), static_cast<float>(surface_.height_px)};
  const bool has_labels = workspace_.view().shows(Layer::labels);
  const bool has_title = has_labels && style_.figure.title;
  const bool has_caption = has_labels && !has_title;
  const float side = side_column_width(pen, whole, style_, workspace_);
  if (style_.is_panel()) return {side, 0};
  // Only a lesson's page and the formulas reach up beside the header.
  const bool is_beside = workspace_.view().slide || workspace_.view().shows(Layer::formula);
  Rect area{pen.px(has_labels ? caption_indent(workspace_.view()) : 20), 0,
            whole.right - (is_beside ? side : 0) - pen.px(20), whole.bottom};
  area.top = has_title ? draw_title(pen, area, *style_.figure.title) : has_caption ? pen.px(40) : 0;
  const float bottom = draw_messages(pen, area, workspace_, style_.figure.any(), style_.word_settings);
  has_messages_ = bottom > area.top;
  return {side,
          std::min(std::max(bottom, has_caption ? pen.px(kCaptionHeight) : 0), std::round(whole.bottom / 2))};
}

void Compositor::draw_chart_alone(const Pen& pen, const Rect& area) {
  Rect inner = area.grown(-pen.px(16));
  if (style_.figure.title)
    inner.top = draw_title(pen, {inner.left, 0, inner.right, area.bottom}, *style_.figure.title);
  const ChartedRun open{&workspace_.player().run(), workspace_.player().cursor()};
  draw_charts_filling(pen, inner, style_.figure.chart.value(), workspace_, {&open, 1}, ChartSize::usual);
}

void Compositor::draw_workspace(const Pen& pen, const Layout& layout) {
  const View& view = workspace_.view();
  const bool is_image_alone = shows_image_alone(style_, workspace_);
  const Layout of_points = images_.lay_out(layout, workspace_, is_image_alone);
  const std::vector<RenderedStep> wanted = wanted_steps();
  const std::vector<Rect> plots = pane_rects(of_points, view);
  animations_.resize(wanted.size());
  const AsyncRasterizer::Pace pace = pace_of_pictures();
  for (size_t pane = 0; pane < wanted.size(); ++pane) draw_pane(pen, pane, plots[pane], wanted, pace);
  if (!view.shows(Layer::large_chart)) images_.draw(pen, workspace_);
  // Legends and charts take the clusters' colours of the open run.
  theme_ = *theme_for(view.theme, workspace_.rasterizer(0).rendered());

  std::vector<ChartedRun> charted;
  for (size_t pane = 0; pane < wanted.size(); ++pane) {
    if (plots_objective(pane) && std::ranges::count(charted, &run_in(pane), &ChartedRun::run) == 0)
      charted.push_back({&run_in(pane), workspace_.rasterizer(pane).rendered().position});
  }
  if (view.shows(Layer::large_chart)) {
    const Rect area{pen.px(caption_indent(view)), layout.plot.top + pen.px(8), layout.plot.right,
                    layout.transport.top - pen.px(4)};
    draw_charts_filling(pen, area, workspace_.shown_chart(), workspace_, charted, ChartSize::large);
  }
  if (!view.shows(Layer::labels)) return;
  if (style_.is_panel()) return draw_around_panel(pen, layout.caption);
  Rect caption = layout.caption;
  if (is_image_alone) caption.left = pen.px(style_.cell->has_letter ? 32 : 9);  // there is no axis to clear
  if (!scenes_.empty() && workspace_.rasterizer(0).rendered().dataset == workspace_.job()->dataset)
    draw_remarks(pen, scenes_[0], of_points.plot, workspace_);
  const bool has_tools = draw_side_column(pen, layout, style_, workspace_, charted, shows_controls_);
  if (!style_.figure.title) draw_caption(pen, caption, shows_controls_ && !style_.has_panels && !has_tools);
}

// The panels have one legend between them, which is that of the last.
void Compositor::draw_around_panel(const Pen& pen, const Rect& caption) {
  draw_panel_caption(pen, caption, style_, workspace_);
  if (style_.cell->index + 1 < style_.cell->count) return;
  Layout figure = layout_;
  figure.plot.top += caption.height();
  draw_side_column(pen, figure, style_, workspace_, {}, false);
}

// The second line is a message, or else the selected rows, the selected cluster's tools, a finding, or the
// step's detail.
void Compositor::draw_caption(const Pen& pen, const Rect& area, bool with_tools) {
  const View& view = workspace_.view();
  const bool is_taken = has_messages_ || draw_row_selection_line(pen, area, view, shows_controls_) ||
                        (with_tools && draw_cluster_tools(pen, area, workspace_));
  if (workspace_.player().compared() != nullptr)
    return draw_comparison_caption(pen, area, workspace_, !is_taken, shows_controls_);
  const RenderedStep& rendered = workspace_.rasterizer(0).rendered();
  if (!rendered.step) return;
  if (style_.cell && !is_taken) return draw_cell_caption(pen, area, rendered, view);
  draw_headline(pen, area, rendered, view);
  if (is_taken || (rendered.step == workspace_.shown_step() &&
                   draw_finding_line(pen, area, workspace_, shows_controls_, style_.word_settings)))
    return;
  draw_caption_detail(pen, area, rendered, view,
                      view.shows(Layer::controls) && !view.slide && !workspace_.player().playing());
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
         .shows_differences = player.compared() != nullptr && colouring != Colouring::changed,
         .image_size = images_.size_for(wanted.size())});
  }
  return wanted;
}

AsyncRasterizer::Pace Compositor::pace_of_pictures() const {
  using Pace = AsyncRasterizer::Pace;
  const View& view = workspace_.view();
  if (!view.shows_matrix()) return workspace_.player().playing() ? Pace::go : Pace::wait;
  for (size_t pane = 0; pane < view.panes.size(); ++pane) {
    if (workspace_.rasterizer(pane).worker().busy()) return Pace::hold;
  }
  return Pace::go;
}

const Run& Compositor::run_in(size_t pane) const {
  return *workspace_.player().cursor_of(workspace_.view().panes[pane].run).run();
}

void Compositor::draw_pane(const Pen& pen, size_t pane, const Rect& plot,
                           std::span<const RenderedStep> wanted, AsyncRasterizer::Pace pace) {
  const Player& player = workspace_.player();
  const Run& run = run_in(pane);
  const Pane& asked = wanted[pane].pane;
  const bool is_open = asked.run == RunRole::open;
  const auto other =
      std::ranges::find_if(wanted, [&](const RenderedStep& each) { return each.pane.run != asked.run; });
  AsyncRasterizer& rasterizer = workspace_.rasterizer(pane);
  const Viewport viewport = with_whole_levels(
      viewport_for(camera_for(asked, plot, surface_.pixel_ratio), asked.plane), run.job->data());
  rasterizer.ask(wanted[pane],
                 request_for(wanted[pane], run.steps(), other == wanted.end() ? nullptr : &*other,
                             workspace_.view(), viewport),
                 pace);
  // The captions follow the pictures, so those are made even while a chart or an image takes their place.
  asked_panes_ = pane + 1;
  if (workspace_.view().shows(Layer::large_chart) || shows_image_alone(style_, workspace_)) {
    animations_[pane] = Animation();  // nothing would advance one that is under way
    return;
  }

  // Until other data has its first picture, the last one stays as it was.
  const RenderedStep& rendered = rasterizer.rendered();
  const bool is_behind = rendered.step && rendered.dataset != run.job->dataset;
  const View& view = is_behind ? *rendered.view : workspace_.view();
  const Pane& shown = is_behind ? rendered.pane : asked;
  if (rendered.step)
    animations_[pane].follow(
        rendered, now_s_, std::min(style_.longest_animation_s, player.playing() ? 0.9 / player.speed() : 1));

  const Scene& scene = scenes_.emplace_back(
      build_scene(view, shown.plane, camera_for(shown, plot, surface_.pixel_ratio),
                  pen.scale * (style_.cell ? kMarksInCell : 1), rendered,
                  is_in_run(pane) ? run.steps() : std::span<const StepPtr>(), animations_[pane]));
  renderer_.draw(surface_, scene, pane);
  theme_ = *scene.theme;  // in an image, the clusters' colours change with the step
  draw_column_curves(pen, scene);
  if (!is_behind) draw_rings(pen, scene, workspace_, is_open);
  if (is_open && rendered.step == workspace_.shown_step()) draw_finding_marks(pen, scene, workspace_);
  if (view.shows(Layer::loadings) && rendered.dataset) draw_loadings(pen, scene, rendered.dataset->data);
  draw_tags(pen, scene, is_open && shows_controls_);
  if (!view.shows(Layer::labels)) return;
  if (!is_behind && !asked.cell && (!style_.figure.legend || has_legend(view)))
    draw_cluster_names(pen, scene, run.cluster_names);
  draw_axes(pen, scene, style_.is_panel() ? with_shared_axes(asked, *style_.cell) : asked);
  if (other != wanted.end() && rendered.step) draw_pane_title(pen, plot, workspace_, run, *rendered.step);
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
  return workspace_.view().blank == Blank::nothing && is_in_run(pane);
}

void Compositor::draw_bottom_row(const Pen& pen, const Layout& layout) {
  Rect row = layout.transport;
  const std::string& notice = workspace_.notifications().notice();
  if (std::exchange(notice_, notice) != notice) notice_until_s_ = now_s_ + kNoticeSeconds;
  const bool has_notice = style_.stands_alone && !notice_.empty() && now_s_ < notice_until_s_;
  const Rect above_row{layout.plot.left, 0, layout.plot.right, row.top + pen.px(3)};
  if (const std::optional<Progress::State> state = workspace_.progress()) {
    draw_progress(pen, above_row, *state);
  } else if (has_notice) {
    draw_toast(pen, above_row, notice_);
  }
  if (workspace_.job() == nullptr && workspace_.settled()) {
    pen.text(Font::body, layout.plot.middle(), {0.5F, 0.5F}, pen.theme.secondary_text,
             "No data is open. Drop a file here.");
  }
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

void Compositor::draw_modal_layer(const Pen& pen, const Layout& layout) {
  const View& view = workspace_.view();
  if (view.modal_layer() == Layer::blackout) {
    pen.cover(layout.whole);
    pen.box(layout.whole, Colour::hex(0x000000));
    if (pen.area("blackout", layout.whole)) pen.issue(cmd::ShowLayer{Layer::blackout, cmd::Switch::off});
  } else if (view.modal_layer() == Layer::keys) {
    draw_keys(pen, layout.whole, style_.host_keys);
  } else if (view.modal_layer() == Layer::lessons) {
    draw_gallery(pen, layout.whole, view.offered_lesson, thumbnails_);
  } else if (view.modal_layer() == Layer::menu) {
    draw_menu(pen, layout.whole, layout.transport, workspace_, menu_title_);
  }
}

bool Compositor::is_current() const {
  for (size_t pane = 0; pane < asked_panes_; ++pane) {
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
