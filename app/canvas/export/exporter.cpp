// Draws a picture, a grid of steps or a clip from a copy of a workspace.
#include "app/canvas/export/exporter.h"

#include <fmt/format.h>

#include "app/render/video_writer.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"

namespace kstep {
namespace {

using Format = RenderRequest::Format;

constexpr size_t kMostCells = 36;
constexpr double kLongestClipSeconds = 40;  // a longer run is played faster
constexpr size_t kMostFramesQueued = 4;
constexpr int kMostShrinks = 3;  // to three fifths of the size

constexpr float kChartGrowth = 1.6F;  // a chart's type is made for a small panel

// The scale of text and strokes in a grid's cell of this size. Three cells across a page of 15 cm have ticks
// of 5 points.
float scale_for(double width, double height) {
  return static_cast<float>(std::min(width / 330, height / 260));
}

}  // namespace

Exporter::Exporter(RenderRequest request, const Workspace& source, CanvasStyle style, Size shown, float scale,
                   float pixel_ratio)
    : request_(std::move(request)),
      style_(std::move(style)),
      here_(source.player().linked_position()),
      picks_(source.view().picks) {
  if (request_.format == Format::clipboard && !style_.copy_image)
    throw InputError("only the workbench can copy a picture. Export it to a file.");
  if (request_.figure.chart && request_.figure.legend)
    throw InputError("a chart has a legend of its own. Leave out --legend.");
  size_ = request_.size.value_or(shown);
  const auto growth =
      static_cast<float>(std::min(1.0 * size_.width / shown.width, 1.0 * size_.height / shown.height));
  style_.fixed_scale = std::clamp(scale * growth * (request_.figure.chart ? kChartGrowth : 1), 0.25F, 16.0F);
  style_.stands_alone = false;
  style_.has_panels = false;
  style_.figure = request_.figure;
  style_.longest_animation_s = 0;
  pixel_ratio_ = pixel_ratio * growth;

  Snapshot snapshot = source.snapshot();
  snapshot.view.tool = Tool::pointer;
  for (const Layer layer : {Layer::controls, Layer::lessons}) snapshot.view.show(layer, false);
  if (request_.figure.any()) {  // rings would mark what the figure does not explain
    snapshot.view.probe.reset();
    snapshot.view.rings_members = false;
    if (snapshot.view.colouring != Colouring::responsibility) snapshot.view.selected.reset();
  }
  copy_.findings().turn_off();
  copy_.restore(snapshot);
  if (!request_.figure.chart) return;
  copy_.execute(cmd::LeaveLesson{});
  copy_.execute(cmd::ShowChart{*request_.figure.chart});  // which sweeps, if the chart needs that
}

std::optional<Progress::State> Exporter::advance() {
  for (const Stopwatch slice; slice.elapsed_ms() < 40;) {
    mailbox_.deliver();
    if (failure_) std::rethrow_exception(failure_);
    if (const std::optional<Problem>& problem = copy_.notifications().problem())
      throw MachineError(problem->message);
    if (finishing_ && !writer_.busy()) return std::nullopt;
    const bool made_progress = !finishing_ && (frames_.empty() ? plan() : draw_next_frame());
    if (!made_progress) static_cast<void>(woken_.try_acquire_for(std::chrono::milliseconds(5)));
  }
  if (finishing_) return Progress::State{"Writing the file"};
  if (frames_.size() < 2) return Progress::State{frames_.empty() ? "Taking the steps" : "Drawing"};
  return Progress::State{"Drawing", static_cast<double>(drawn_) / static_cast<double>(frames_.size())};
}

std::string Exporter::outcome() const {
  return request_.format == Format::clipboard ? "Copied the picture"
                                              : "Saved " + std::filesystem::absolute(request_.path).string();
}

// Moves the copy of the workspace towards a half-step, and returns whether it has arrived.
bool Exporter::reach(size_t position) {
  if (std::exchange(sought_, position) != position && position != copy_.player().linked_position()) {
    static_assert(RenderRequest::kEnd == cmd::Seek::kEnd);
    copy_.execute(cmd::Seek{position});
  }
  copy_.update(0);
  return copy_.settled();
}

// With 0 picks it shows the whole start.
void Exporter::show_picks(size_t picks) {
  const View& view = copy_.view();
  if (picks == view.picks) return;
  if (picks > 0 && (view.picks == 0 || view.picks > picks)) copy_.execute(cmd::ShowPicks{});
  const size_t wanted = picks > 0 ? picks : copy_.player().step()->model->k();
  if (wanted > view.picks) copy_.execute(cmd::StepBy{static_cast<int64_t>(wanted - view.picks)});
}

// The run is taken as far as is needed first, since it may end sooner.
bool Exporter::plan() {
  size_t farthest = 0;
  for (std::array<size_t, 2>& span : request_.steps) {
    std::ranges::replace(span, RenderRequest::kHere, here_);
    farthest = std::max({farthest, span[0], span[1]});
  }
  if (!reach(farthest)) return false;
  const size_t last = copy_.player().linked_position();
  for (std::array<size_t, 2>& span : request_.steps) {
    span = {std::min(span[0], last), std::min(span[1], last)};
    if (span[0] > span[1])
      throw InputError("a range of half-steps runs backwards. Give the first one first.");
  }
  request_.format == Format::clip ? plan_clip(request_.steps[0][0], request_.steps[0][1]) : plan_grid();
  compositor_.emplace(copy_, style_);
  return true;
}

// The clip pauses on its first step and on its last. If picks are on the screen, it begins with them.
void Exporter::plan_clip(size_t first, size_t last) {
  std::vector<Frame> stops;
  if (first == 0 && picks_ > 0) {
    const size_t most = last == 0 ? picks_ : copy_.player().step()->model->k() - 1;
    for (size_t picks = 1; picks <= most; ++picks) stops.push_back({0, 0, picks});
  }
  for (size_t position = first; position <= last && last > 0; ++position) stops.push_back({position, 0});
  if (stops.size() < 2)
    throw InputError("the clip would show one step alone. Give it more, as with --steps 0..end.");
  const auto count = static_cast<double>(stops.size() - 1);
  const double speed = std::max(std::min<double>(copy_.player().speed(), VideoWriter::kFramesPerSecond),
                                count / kLongestClipSeconds);
  style_.longest_animation_s = 0.9 / speed;
  for (int index = 0; index < (count / speed + 2.2) * VideoWriter::kFramesPerSecond; ++index) {
    const double time_s = 1.0 * index / VideoWriter::kFramesPerSecond;
    frames_.push_back(stops[static_cast<size_t>(std::clamp(std::ceil((time_s - 0.7) * speed), 0.0, count))]);
    frames_.back().time_s = time_s;
  }
  size_ = {size_.width / 2 * 2, size_.height / 2 * 2};  // video encoders need even sides
  target_.emplace(size_.width, size_.height);
  video_ = std::make_shared<VideoWriter>(request_.path, size_.width, size_.height);
}

void Exporter::plan_grid() {
  for (const auto& [first, last] : request_.steps) {
    for (size_t position = first; position <= last; ++position) {
      if (frames_.size() == kMostCells)
        throw InputError(
            fmt::format("a grid holds up to {} steps. Choose fewer, or export a clip.", kMostCells));
      if (frames_.empty() || frames_.back().position != position) frames_.push_back({position, 0});
    }
  }
  const auto rows_for = [&](size_t columns) {
    return static_cast<int>((frames_.size() + columns - 1) / columns);
  };
  const auto cell_for = [&](size_t columns) {
    return Size{size_.width / static_cast<int>(columns), size_.height / rows_for(columns)};
  };
  const auto scale_with = [&](size_t columns) {
    return scale_for(cell_for(columns).width, cell_for(columns).height);
  };
  for (size_t trial = 2; trial <= frames_.size(); ++trial)
    columns_ = scale_with(trial) > scale_with(columns_) ? trial : columns_;
  target_.emplace(cell_for(columns_).width, cell_for(columns_).height);
  if (frames_.size() > 1) {
    if (!request_.figure.title.value_or("").empty())
      throw InputError("each step of a grid has its own caption. Leave the title out, or export one step.");
    style_.fixed_scale = std::clamp(scale_with(columns_), 0.25F, 16.0F);
    style_.is_grid_cell = true;
    // A cell is small, so it shows the plot alone.
    copy_.execute(cmd::LeaveLesson{});
    copy_.execute(cmd::Probe{});
    for (const Layer layer : {Layer::formula, Layer::plot})
      copy_.execute(cmd::ShowLayer{layer, cmd::Switch::off});
  }
  if (request_.format == Format::svg) return;
  const size_t pixels = static_cast<size_t>(size_.width) * size_.height;
  require_memory(3 * pixels * sizeof(Colour), "the picture");
  picture_ = {size_.width, size_.height, std::vector(pixels, theme_of(copy_.view().theme).canvas)};
}

// Returns false if it must wait for a worker.
bool Exporter::draw_next_frame() {
  if (video_ && drawn_ >= encoded_ + kMostFramesQueued) return false;
  const Frame& frame = frames_[drawn_];
  const bool unchanged = video_ && drawn_ > 0 && frames_[drawn_ - 1].position == frame.position &&
                         frames_[drawn_ - 1].picks == frame.picks && !compositor_->moving();
  if (!unchanged) {
    if (video_) show_picks(frame.picks);
    if (!reach(frame.position)) return false;
    for (size_t pane = 0; pane < copy_.view().panes.size(); ++pane) {
      if (copy_.rasterizer(pane).worker().busy()) return false;
    }
    Surface surface = target_->surface();
    surface.pixel_ratio = pixel_ratio_;
    compositor_->draw(surface, frame.time_s);
    if (!compositor_->is_current() || shrink_for_legend()) return true;
    image_ = std::make_shared<Image>(request_.format == Format::svg ? Image() : read_pixels(surface));
  }
  keep_frame();
  if (++drawn_ == frames_.size()) finish();
  return true;
}

// A long legend gets its room from smaller type, up to a point. Returns whether to draw the first frame
// again.
bool Exporter::shrink_for_legend() {
  if (!style_.figure.legend || drawn_ > 0 || !compositor_->output().cramped || shrinks_ == kMostShrinks)
    return false;
  ++shrinks_;
  style_.fixed_scale = std::max(0.25F, 0.85F * style_.fixed_scale);
  compositor_.emplace(copy_, style_);
  return true;
}

void Exporter::keep_frame() {
  Surface cell = target_->surface();
  const size_t row = drawn_ / columns_;
  const int left = static_cast<int>(drawn_ % columns_) * cell.width_px;
  const int top = static_cast<int>(row) * cell.height_px;
  if (video_) {
    writer_.submit([this, video = video_, frame = image_](const Worker::Context& context) {
      video->add(*frame, context.progress);
      context.reply([this] { ++encoded_; });
    });
  } else if (request_.format == Format::svg) {
    Svg part = svg_.part(std::to_string(drawn_));
    cell.pixel_ratio = pixel_ratio_;
    compositor_->draw(cell, 0, &part);
    svg_.add(part, Vec2{1.0 * left, 1.0 * top});
  } else {
    for (ptrdiff_t y = 0; y < cell.height_px; ++y) {
      std::copy_n(image_->pixels.begin() + y * cell.width_px, cell.width_px,
                  picture_.pixels.begin() + (top + y) * size_.width + left);
    }
  }
}

void Exporter::finish() {
  finishing_ = true;
  if (request_.format == Format::clipboard) return style_.copy_image(picture_);
  writer_.submit([this, background = theme_of(copy_.view().theme).canvas](const Worker::Context& context) {
    if (video_) return video_->finish(context.progress);
    const std::string bytes = request_.format == Format::svg
                                  ? svg_.document(size_.width, size_.height, background)
                                  : png_of(picture_);
    context.progress.check();
    write_file(request_.path, bytes, &context.progress);
  });
}

}  // namespace kstep
