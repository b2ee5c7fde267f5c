// A workspace with no window, and its steps as text to compare.
#pragma once

#include <fmt/ranges.h>

#include <semaphore>

#include "app/workspace/workspace.h"
#include "engine/analysis/step_words.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"

namespace kstep::test {

class HeadlessWorkspace {
 public:
  // Gives the commands at once, as a quick typist would, and then waits for all of them to be done.
  void run(std::initializer_list<std::string> lines) {
    for (const std::string& line : lines) workspace.execute_text(split_words(line));
    for (workspace.update(now_s); !is_done(); workspace.update(now_s)) wait();
  }
  // A lesson that is playing counts as done, since it waits for the clock.
  bool is_done() const {
    return player().arrived() && (workspace.settled() || (workspace.lesson() && player().playing()));
  }
  void wait() { static_cast<void>(woken_.try_acquire_for(std::chrono::milliseconds(20))); }

  // Gives each command of "a; b; c" once the one before is done. Throws if one fails.
  void play(const std::string& lines) {
    for (const std::string& line : split(lines, ';')) {
      run({line});
      if (workspace.notifications().problem()) throw std::runtime_error(line + ": " + problem());
    }
  }

  const Step& step() const { return *player().step(); }
  // In the file's units.
  std::vector<double> means() const { return to_file_units(*step().model, workspace.job()->data()).means; }
  const Player& player() const { return workspace.player(); }
  const Document& document() const { return workspace.document(); }
  const std::string& notice() const { return workspace.notifications().notice(); }
  std::string problem() const {
    return as_flags(workspace.notifications().problem().value_or(Problem{}).message);
  }

 private:
  std::counting_semaphore<> woken_{0};

 public:
  Workspace workspace{[this] { woken_.release(); }};
  double now_s = 0;
};

// All that a step holds, with every bit of every number.
inline std::string contents_of(const Step& step) {
  const Measures& m = step.measures;
  std::string text = fmt::format("{} {} '{}' '{}' {} {}\n", step_title(step), step.settings->reg,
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

inline std::string contents_of(const Document& document) {
  std::string text;
  for (const RunPtr& run : document.runs()) {
    text += fmt::format("run {}, {}\n", run->number, run->description);
    for (const StepPtr& step : run->steps()) text += contents_of(*step);
  }
  return text;
}

}  // namespace kstep::test
