// Which states and half-steps a web page holds.
#include "app/canvas/export/html/step_ranges.h"

#include "app/workspace/handlers/handlers.h"

namespace kstep {

// A lesson has no host commands of its own, so `wait` can mark the moments at which to note the state.
LessonRecorder::LessonRecorder(Lesson lesson, Workspace& workspace) : workspace_(workspace) {
  for (Lesson::Page& page : lesson.pages) {
    Script marked;
    const auto mark = [&](bool follows_play) {
      marked.push_back({cmd::Wait{}});
      follows_play_.push_back(follows_play);
    };
    bool plays = false;
    for (const ScriptLine& line : page.commands) {
      const auto* play = command_as<cmd::Play, PlaybackCommand>(line.command);
      const bool follows_play = std::exchange(plays, play != nullptr && play->change != cmd::Switch::off);
      if (plays && !follows_play) mark(false);
      marked.push_back(line);
      if (plays) mark(true);
    }
    if (!plays) mark(false);
    page.commands = std::move(marked);
  }
  workspace_.host().execute = [this](const HostCommand& /*command*/) { note_state(); };
  start_lesson(workspace_, std::move(lesson));
  workspace_.lesson()->skip_playing();
}

void LessonRecorder::note_state() {
  const bool follows_play = follows_play_.front();
  follows_play_.pop_front();
  if (workspace_.job() == nullptr) return;
  const size_t position = workspace_.player().linked_position();
  size_t first = position;
  // Playing at the end of a run starts it again.
  if (follows_play && !ranges_.empty()) first = ranges_.back().last < position ? ranges_.back().last + 1 : 0;
  ranges_.push_back({workspace_.snapshot(), first, position});
}

bool LessonRecorder::advance() {
  workspace_.update(0);
  if (!workspace_.settled() || workspace_.notifications().problem()) return false;
  const size_t turned = workspace_.lesson()->page() + 1;
  if (turned == workspace_.lesson()->lesson().pages.size()) return true;
  workspace_.execute(cmd::GoToPage{turned + 1}, CommandSource::lesson);
  return false;
}

std::vector<StepRange> LessonRecorder::take_ranges() {
  workspace_.host().execute = nullptr;
  workspace_.leave_lesson();
  return std::move(ranges_);
}

double Thinning::fraction_done() const {
  return static_cast<double>(position_ - first_) / static_cast<double>(last_ + 1 - first_);
}

bool Thinning::advance(double bytes) {
  constexpr double kMostFrames = 300;
  if (position_ == last_) return false;
  spare_bytes_ -= bytes;
  // The first frame also pays for what later ones share with it, and so tells nothing of their cost.
  if (++frames_ == 1) return ++position_ <= last_;
  frame_bytes_ += (bytes - frame_bytes_) / std::min(frames_ - 1, 4.0);
  const double affordable =
      std::max(1.0, std::min(kMostFrames - frames_, spare_bytes_ / std::max(frame_bytes_, 1.0)));
  const auto done = static_cast<double>(position_ - first_);
  const auto whole = static_cast<double>(last_ - first_);
  const double next =
      whole - done <= affordable ? done + 1 : done * std::pow(whole / done, 1 / std::floor(affordable));
  position_ = std::clamp(first_ + static_cast<size_t>(next + 1e-6), position_ + 1, last_);
  return true;
}

}  // namespace kstep
