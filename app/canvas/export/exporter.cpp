// Draws a picture, a grid of steps or a clip from a copy of a workspace.
#include "app/canvas/export/exporter.h"

#include <fmt/format.h>

#include "app/canvas/export/pdf.h"
#include "app/canvas/frame/charts.h"
#include "app/render/video_writer.h"
#include "app/scene/drawing/svg_writer.h"
#include "engine/base/memory.h"

namespace kstep {
namespace {

using Format = RenderRequest::Format;

constexpr size_t kMostCells = 36;
constexpr double kLongestClipSeconds = 40;  // a longer run is played faster
constexpr size_t kMostFramesQueued = 4;
constexpr int kMostShrinks = 3;  // to three fifths of the size

constexpr uint64_t kMostPointsInPdf = 10000;  // more would be slow to show and to print

constexpr float kNarrowFigure = 450;  // in the design's pixels
constexpr float kChartGrowth = 1.6F;  // a chart's type is made for a small panel

// The scale of text and strokes in a grid's cell of this size. Three cells across a page of 15 cm have ticks
// of 5 points.
float scale_for(double width, double height) {
  return static_cast<float>(std::min(width / 330, height / 260));
}

// Throws if the chart would be an empty box.
void require_chart(ChartKind kind, const Workspace& workspace) {
  if (kind == ChartKind::profile && workspace.linked_tables().profile()) return;
  const ChartedRun open{&workspace.player().run(), workspace.player().cursor()};
  const Chart chart = charts_of(kind, workspace, {&open, 1}, theme_of(ThemeKind::light)).at(0);
  if (std::ranges::any_of(chart.series, [](const Series& series) { return !series.points.empty(); })) return;
  throw InputError(
      fmt::format("this chart would be empty. {}. Choose another step, model or chart.", chart.remark));
}

}  // namespace

Exporter::Exporter(RenderRequest request, const Workspace& source, const HostPicture& host)
    : ExportTask(std::move(request), source, host.style),
      size_(request_.size.value_or(host.size)),
      picks_(source.view().picks) {
  if (request_.format == Format::clipboard && !style_.copy_image)
    throw InputError("only the workbench can copy a picture. Export it to a file.");
  const auto growth = static_cast<float>(
      std::min(1.0 * size_.width / host.size.width, 1.0 * size_.height / host.size.height));
  style_.fixed_scale =
      std::clamp(host.scale * growth * (request_.figure.chart ? kChartGrowth : 1), 0.25F, 16.0F);
  pixel_ratio_ = host.pixel_ratio * growth;
  show(source.snapshot());
}

Progress::State Exporter::progress() const {
  if (frames_.size() < 2) return {frames_.empty() ? "Taking the steps" : "Drawing"};
  return {"Drawing", static_cast<double>(drawn_) / static_cast<double>(frames_.size())};
}

bool Exporter::is_vector() const { return request_.format == Format::svg || request_.format == Format::pdf; }

// With 0 picks it shows the whole start.
void Exporter::show_picks(size_t picks) {
  const View& view = copy_.view();
  if (picks == view.picks) return;
  if (picks > 0 && (view.picks == 0 || view.picks > picks)) copy_.execute(cmd::ShowPicks{});
  const size_t wanted = picks > 0 ? picks : copy_.player().step()->model->k();
  if (wanted > view.picks) copy_.execute(cmd::StepBy{static_cast<int64_t>(wanted - view.picks)});
}

bool Exporter::plan() {
  if (!resolve_steps()) return false;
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
  if (frames_.size() > 1) {
    if (!request_.figure.title.value_or("").empty())
      throw InputError("each step of a grid has its own caption. Leave the title out, or export one step.");
    style_.fixed_scale = std::clamp(scale_with(columns_), 0.25F, 16.0F);
    style_.cell = GridCell{.count = frames_.size(),
                           .columns = columns_,
                           .has_letter = request_.panel_letters.value_or(request_.is_print())};
    // A cell is small, so it shows the plot alone.
    copy_.execute(cmd::LeaveLesson{});
    copy_.execute(cmd::Probe{});
    for (const Layer layer : {Layer::formula, Layer::plot, Layer::large_chart})
      copy_.execute(cmd::ShowLayer{layer, cmd::Switch::off});
  }
  if (request_.is_print()) plan_print();
  const Size target = style_.is_panel() ? size_ : cell_for(columns_);
  target_.emplace(target.width, target.height);
  if (is_vector()) return;
  const size_t pixels = static_cast<size_t>(size_.width) * size_.height;
  require_memory(3 * pixels * sizeof(Colour), "the picture");
  picture_ = {size_.width, size_.height, std::vector(pixels, theme_of(copy_.view().theme).canvas)};
}

// In print the type has a given size, and the pixels and the columns follow from it.
void Exporter::plan_print() {
  print_ = print_format_for(request_, {frames_.size(), copy_.view().slide != nullptr});
  size_ = print_->pixels;
  columns_ = print_->columns;
  style_.fixed_scale = print_->scale;
  pixel_ratio_ = 2;  // a lone point in a bin of one pixel would be too small to print
  // A narrow figure has the short caption and the small marks of a grid's cell.
  if (!style_.cell && static_cast<float>(size_.width) < kNarrowFigure * print_->scale)
    style_.cell = GridCell{.count = 1};
  if (frames_.size() == 1) return;
  style_.cell->columns = columns_;
  // Only plain plots can share their axes.
  const View& view = copy_.view();
  style_.cell->is_panel =
      !request_.figure.chart && !view.shows_matrix() && !copy_.job()->data().table().image;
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
    if (is_rasterizing()) return false;
    if (style_.cell) {
      style_.cell->index = drawn_;
      compositor_->set_cell(*style_.cell);
    }
    compositor_->draw(surface(), frame.time_s);
    if (!compositor_->is_current() || shrink_for_legend()) return true;
    if (request_.figure.chart && frames_.size() == 1) require_chart(*request_.figure.chart, copy_);
    image_ = std::make_shared<Image>(is_vector() ? Image() : read_pixels(surface()));
  }
  keep_frame();
  if (++drawn_ == frames_.size()) finish();
  return true;
}

// A long legend gets its room from smaller type, up to a point. Returns whether to draw the first frame
// again.
bool Exporter::shrink_for_legend() {
  if (print_ || !style_.figure.legend || drawn_ > 0 || !compositor_->output().cramped ||
      shrinks_ == kMostShrinks)
    return false;
  ++shrinks_;
  style_.fixed_scale = std::max(0.25F, 0.85F * style_.fixed_scale);
  compositor_.emplace(copy_, style_);
  return true;
}

void Exporter::keep_frame() {
  const Surface cell = surface();
  const size_t place = style_.is_panel() ? 0 : drawn_;
  const int left = static_cast<int>(place % columns_) * cell.width_px;
  const int top = static_cast<int>(place / columns_) * cell.height_px;
  if (video_) {
    writer_.submit([this, video = video_, frame = image_](const Worker::Context& context) {
      video->add(*frame, context.progress);
      context.reply([this] { ++encoded_; });
    });
  } else if (is_vector()) {
    Drawing part(request_.format == Format::pdf ? kMostPointsInPdf : kMaxSprites);
    compositor_->draw(cell, 0, &part);
    drawing_.add(part, Vec2{1.0 * left, 1.0 * top});
  } else {
    // The bare canvas is not copied, since around a panel it would hide the others.
    const Colour ground = theme_of(copy_.view().theme).canvas;
    for (ptrdiff_t y = 0; y < cell.height_px; ++y) {
      const Colour* from = image_->pixels.data() + y * cell.width_px;
      Colour* to = picture_.pixels.data() + (top + y) * size_.width + left;
      for (int x = 0; x < cell.width_px; ++x) to[x] = from[x] == ground ? to[x] : from[x];
    }
  }
}

void Exporter::finish() {
  finishing_ = true;
  if (request_.format == Format::clipboard) return style_.copy_image(picture_);
  if (video_)
    return writer_.submit(
        [video = video_](const Worker::Context& context) { video->finish(context.progress); });
  const Colour ground = theme_of(copy_.view().theme).canvas;
  const Sheet sheet = print_ ? print_->sheet(ground) : Sheet{1.0 * size_.width, 1.0 * size_.height, ground};
  write([format = request_.format, sheet, drawing = std::move(drawing_), picture = std::move(picture_)] {
    if (format == Format::pdf) return pdf_document(drawing, sheet);
    if (format == Format::svg) return svg_document(drawing, sheet);
    return png_of(picture,
                  static_cast<uint32_t>(std::lround(100 * kPointsPerCm * sheet.px_per_pt.value_or(0))));
  });
}

}  // namespace kstep
