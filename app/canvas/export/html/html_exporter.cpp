// Records the frames of a run, or of a whole lesson, and writes the web page that replays them.
#include "app/canvas/export/html/html_exporter.h"

#include "app/canvas/export/html/html_document.h"

namespace kstep {
namespace {

// In the design's pixels. At this width a phone can still show the plot, with the side column below it.
constexpr Size kLessonSize{880, 620};
constexpr Size kRunSize{880, 520};
constexpr Size kFigureSize{620, 520};  // a figure has no side column
constexpr float kScale = 2;  // text is placed on whole pixels, which would show when the page is enlarged

constexpr uint64_t kMostPointsAsShapes = 5000;
// The recording's compressed size that thinning aims at. Base64 and the fonts bring the file to under 2 MB.
constexpr double kBudgetBytes = 1.25e6;
constexpr double kBytesKeptForRange = 12e3;

}  // namespace

HtmlExporter::HtmlExporter(RenderRequest request, const Workspace& source, const HostPicture& host)
    : ExportTask(std::move(request), source, host.style) {
  const std::optional<LessonPlayer>& lesson = source.lesson();
  const bool is_lesson = lesson && !request_.figure.chart && request_.steps.size() == 1 &&
                         request_.steps[0] == std::array<size_t, 2>{0, RenderRequest::kEnd};
  // Only the proportions of a given size matter, since the browser fits the picture to its window.
  Size size = is_lesson                                          ? kLessonSize
              : request_.figure.any() && !request_.figure.legend ? kFigureSize
                                                                 : kRunSize;
  if (request_.size) {
    const double aspect = std::clamp(1.0 * request_.size->width / request_.size->height, 0.5, 3.0);
    size.width = std::max(size.width, static_cast<int>(size.height * aspect));
    size.height = static_cast<int>(size.width / aspect);
  }
  style_.fixed_scale = kScale;
  pixel_ratio_ = kScale;
  target_.emplace(static_cast<int>(kScale) * size.width, static_cast<int>(kScale) * size.height);

  title_ = is_lesson ? lesson->lesson().title : source.job()->data().table().name;
  if (!request_.figure.title.value_or("").empty()) title_ = *request_.figure.title;
  if (is_lesson) {
    opening_page_ = lesson->page();
    lesson_recorder_.emplace(lesson->lesson(), copy_);
    return;
  }
  Snapshot snapshot = source.snapshot();
  snapshot.view.slide.reset();
  show(std::move(snapshot));
}

bool HtmlExporter::work() { return ranges_.empty() ? find_ranges() : record_frame(); }

Progress::State HtmlExporter::progress() const {
  if (!thinning_) return {"Taking the steps"};
  return {"Drawing",
          (static_cast<double>(range_) + thinning_->fraction_done()) / static_cast<double>(ranges_.size())};
}

bool HtmlExporter::find_ranges() {
  if (lesson_recorder_) {
    if (!lesson_recorder_->advance()) return false;
    ranges_ = lesson_recorder_->take_ranges();
  } else {
    if (!resolve_steps()) return false;
    const Snapshot state = copy_.snapshot();
    std::ranges::sort(request_.steps);  // the player goes forwards, and shows each half-step once
    for (const auto& [first, last] : request_.steps) {
      const size_t first_new = std::max(first, ranges_.empty() ? 0 : ranges_.back().last + 1);
      if (first_new <= last) ranges_.push_back({state, first_new, last});
    }
  }
  compositor_.emplace(copy_, style_);
  begin_range();
  return true;
}

// A range may spend up to a third of what is left, or all of it if no later one plays.
void HtmlExporter::begin_range() {
  const std::span<const StepRange> rest = std::span(ranges_).subspan(range_);
  const auto playing =
      std::ranges::count_if(rest, [](const StepRange& each) { return each.last > each.first; });
  const double spare =
      kBudgetBytes - recording_->bytes() - kBytesKeptForRange * static_cast<double>(rest.size() - 1);
  thinning_.emplace(rest[0].first, rest[0].last, spare / std::clamp(static_cast<double>(playing), 1.0, 3.0));
  show(copy_of(rest[0].state));
}

// The first drawing of a frame asks for its pictures, and so is not recorded.
bool HtmlExporter::record_frame() {
  if (!reach(thinning_->position()) || is_rasterizing()) return false;
  Drawing drawing(kMostPointsAsShapes);
  const bool may_be_complete = std::exchange(has_asked_, true);
  compositor_->draw(surface(), 0, may_be_complete ? &drawing : nullptr);
  if (!may_be_complete || !compositor_->is_current()) return true;

  has_asked_ = false;
  const std::shared_ptr<const Slide>& slide = copy_.view().slide;
  const double bytes_before = recording_->bytes();
  if (slide ? slide->page < opening_page_ : thinning_->position() < here_)
    opening_frame_ = recording_->frames() + 1;
  recording_->add(drawing, *compositor_, copy_);
  if (thinning_->advance(recording_->bytes() - bytes_before)) return true;
  ++range_ == ranges_.size() ? finish() : begin_range();
  return true;
}

void HtmlExporter::finish() {
  write([recording = recording_, title = title_, theme = request_.theme.value(),
         opening = std::min(opening_frame_, recording_->frames() - 1)] {
    return html_document(title, theme_of(theme), recording->json(opening));
  });
}

}  // namespace kstep
