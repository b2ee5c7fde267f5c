// A workspace with no window, and its steps as text to compare.
#pragma once

#include <fmt/ranges.h>

#include <semaphore>

#include "app/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"

namespace kstep::test {

class HeadlessWorkspace {
 public:
  // Gives the commands at once, as fast fingers would, and then waits for all of them to be done.
  void run(std::initializer_list<std::string> lines) {
    for (const std::string& line : lines) workspace.execute(parse_command(line));
    // A lesson that is playing waits for the clock.
    const auto done = [&] {
      return player().arrived() &&
             (workspace.settled() || (workspace.lesson_player() != nullptr && player().playing()));
    };
    for (workspace.tick(now_s); !done(); workspace.tick(now_s)) wait();
  }
  void wait() { static_cast<void>(woken_.try_acquire_for(std::chrono::milliseconds(20))); }

  // Gives each command of "a; b; c" once the one before is done. Throws if one fails.
  void play(const std::string& lines) {
    for (const std::string& line : split(lines, ';')) {
      run({line});
      if (workspace.problem()) throw std::runtime_error(line + ": " + problem());
    }
  }

  const Step& step() const { return *player().step(); }
  // In the file's units.
  std::vector<double> means() const { return to_file_units(*step().model, workspace.job()->data()).means; }
  const Player& player() const { return workspace.player(); }
  std::string problem() const { return as_flags(workspace.problem().value_or(Problem{}).message); }

 private:
  std::counting_semaphore<> woken_{0};

 public:
  Workspace workspace{[this] { woken_.release(); }};
  double now_s = 0;
};

// All that a step holds, with every bit of every number.
inline std::string contents_of(const Step& step) {
  const Measures& m = step.measures;
  std::string text = fmt::format("{} {} '{}' '{}' {} {}\n", place_of(step), step.settings->reg,
                                 step.stop_text(), step.edit, m.wrong_way_count, m.changed.value_or(-1));
  for (const auto& value : {step.objective, m.shift, m.score, m.score_change, m.distance})
    text += fmt::format("{} ", value.value_or(NAN));
  for (const ModelPtr& model : {step.model, step.labelling, step.last_labelling}) {
    if (!model) continue;
    text += fmt::format("{} {} {}\n", model->means, model->weights, model->covariances);
    for (size_t c = 0; c < model->k(); ++c) text += fmt::format("{} {} ", model->id(c), model->frozen(c));
  }
  if (step.sums)
    text += fmt::format("{} {} {} {}\n", step.sums->sizes, step.sums->means, step.sums->masses,
                        step.sums->scatters);
  for (const Event& event : step.conditions)
    text += fmt::format("{} {} ", name_of(event.kind, kEventNames), event.cluster);
  return text + std::to_string(step.events.size());
}

inline std::string contents_of(const Player& player) {
  std::string text;
  for (const RunPtr& run : player.runs()) {
    text += fmt::format("run {}, {}\n", run->number, run->origin);
    for (const StepPtr& step : run->steps()) text += contents_of(*step);
  }
  return text;
}

}  // namespace kstep::test
