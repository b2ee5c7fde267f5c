// A cursor in one run.
#include "app/workspace/track.h"

#include <algorithm>

namespace kstep {
namespace {

// Counting the rows that EM moves doubles the cost of a step, which only small data can hide.
bool worth_counting(const Goal& goal, const Step& step, const Dataset& data) {
  const Model& model = *step.model;
  return data.n() * model.k() * model.covariance_size() <= 20000000 ||
         std::ranges::count(goal.breakpoints, Breakpoint::Kind::changed, &Breakpoint::kind) > 0;
}

}  // namespace

void Track::put(RunPtr run, size_t cursor) {
  stop();
  if (!run || !run_ || run->job->loaded != run_->job->loaded) {
    kit_.reset();
    pass_ms_ = 0;
  }
  run_ = std::move(run);
  cursor_ = cursor;
  hit_.reset();
}

void Track::seek(Goal goal) {
  stop();
  if (!goal.breakpoints.empty() && step()->is_last()) return;
  next_ = !goal.breakpoints.empty() ? cursor_ + 1
          : goal.test               ? 0
                                    : std::min(goal.position, run_->steps().size() - 1);
  goal_ = std::move(goal);
  pursue();
}

void Track::press_on(Goal goal) {
  if (!goal_) next_ = cursor_ + 1;
  goal_ = std::move(goal);
}

void Track::seek_back(std::vector<Breakpoint> breakpoints) {
  stop();
  goal_ = Goal{0};
  auto task = [this, kit = Toolkit::fit_to(kit_, run_->job->loaded), breakpoints = std::move(breakpoints),
               steps = run_->steps(), at = cursor_](const Worker::Context& context) mutable {
    context.progress.begin("Looking for a breakpoint");
    Fitter fitter = kit->fitter(context.progress);
    std::optional<Hit> hit;
    while (at > 0 && !hit) {
      context.progress.check();
      --at;
      hit = first_hit(breakpoints, *steps[at], at > 0 ? steps[at - 1].get() : nullptr, fitter.data, &fitter);
    }
    context.reply([this, at, hit] { visit(at, hit); });
  };
  worker_.submit(task, [this] { stop(); });
}

void Track::stop() {
  worker_.cancel();
  goal_.reset();
}

void Track::pursue() {
  if (!goal_ || worker_.busy()) return;
  const std::vector<StepPtr>& steps = run_->steps();
  while (goal_ && next_ < steps.size() && std::ranges::none_of(goal_->breakpoints, &Breakpoint::is_slow)) {
    visit(next_, first_hit(goal_->breakpoints, *steps[next_], next_ > 0 ? steps[next_ - 1].get() : nullptr,
                           run_->job->data(), nullptr));
  }
  if (goal_) hand_over();
}

void Track::visit(size_t position, std::optional<Hit> hit) {
  if (hit && hit->breakpoint.has_value()) run_->hits[position] = hit->incident.what;
  if (position != cursor_ || hit) hit_ = std::move(hit);
  cursor_ = position;
  next_ = position + 1;
  if (goal_ && ((hit_ && !goal_->breakpoints.empty()) || goal_->met_by(cursor_, *step()))) goal_.reset();
}

void Track::hand_over() {
  const std::vector<StepPtr>& steps = run_->steps();
  const size_t last_known = std::min(steps.size() - 1, goal_->position);
  auto task = [this, goal = *goal_, kit = Toolkit::fit_to(kit_, run_->job->loaded), first = next_ - 1,
               known =
                   std::vector(&steps[next_ - 1], &steps[last_known] + 1)](const Worker::Context& context) {
    context.progress.begin("Looking for a breakpoint");
    Fitter fitter = kit->fitter(context.progress);
    StepPtr previous = known.front();
    for (size_t at = first + 1;; ++at) {
      context.progress.check();
      fitter.times = {};
      fitter.counts_em_changes = worth_counting(goal, *previous, fitter.data);
      const bool is_new = at - first >= known.size();
      const StepPtr step = is_new ? next_step(*previous, fitter) : known[at - first];
      if (is_new) require_room_to_keep(at, *step);
      const std::optional<Hit> hit = first_hit(goal.breakpoints, *step, previous.get(), fitter.data, &fitter);
      context.reply([this, step, at, is_new, hit, ms = fitter.times.assign] {
        if (is_new) run_->timeline.extend(step);
        if (is_new && step->is_assignment()) pass_ms_ = ms;
        spent_ms_ += ms;
        visit(at, hit);
      });
      if (hit || goal.met_by(at, *step)) return;
      previous = step;
    }
  };
  worker_.submit(task, [this] { stop(); });
}

}  // namespace kstep
