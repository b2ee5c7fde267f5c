// A cursor in one run.
#include "app/playback/run_cursor.h"
#include "app/document/run_list.h"

#include <algorithm>

namespace kstep {
namespace {

// Counting the rows that EM moves doubles the cost of a step, so it is done only on small data, or for a
// breakpoint that needs it.
bool worth_counting(const SeekTarget& target, const Step& step, const Dataset& data) {
  const Model& model = *step.model;
  return data.n() * model.k() * model.covariance_size() <= 20000000 ||
         std::ranges::count(target.breakpoints, Breakpoint::Kind::changed, &Breakpoint::kind) > 0;
}

}  // namespace

void RunCursor::open(RunPtr run, size_t cursor) {
  stop();
  if (!run || !run_ || run->job->dataset != run_->job->dataset) {
    compute_.reset();
    pass_ms_ = 0;
  }
  run_ = std::move(run);
  cursor_ = cursor;
  hit_.reset();
}

void RunCursor::seek(SeekTarget target) {
  stop();
  if (!target.breakpoints.empty() && step()->is_last()) return;
  // The way to the end of a watched run visits each step, and so meets its first fault.
  const bool seeks_fault =
      run_->was_watched && target.position == SIZE_MAX && !target.test && !step()->is_last();
  next_ = !target.breakpoints.empty() || seeks_fault ? cursor_ + 1
          : target.test                              ? 0
                                                     : std::min(target.position, run_->steps().size() - 1);
  target_ = std::move(target);
  advance();
}

void RunCursor::extend_target(SeekTarget target) {
  if (!target_) next_ = cursor_ + 1;
  target_ = std::move(target);
}

void RunCursor::seek_back(std::vector<Breakpoint> breakpoints) {
  stop();
  target_ = SeekTarget{0};
  auto task = [this, compute = ComputeContext::ensure(compute_, run_->job->dataset),
               breakpoints = std::move(breakpoints), steps = run_->steps(),
               at = cursor_](const Worker::Context& context) mutable {
    context.progress.begin("Looking for a breakpoint");
    FitContext fit_context = compute->fit_context(context.progress);
    std::optional<Hit> hit;
    while (at > 0 && !hit) {
      context.progress.check();
      --at;
      hit = first_hit(breakpoints, *steps[at], at > 0 ? steps[at - 1].get() : nullptr, fit_context.data,
                      &fit_context);
    }
    context.reply([this, at, hit] { visit(at, hit); });
  };
  worker_.submit(task, [this] { stop(); });
}

void RunCursor::stop() {
  worker_.cancel();
  target_.reset();
}

void RunCursor::advance() {
  if (!target_ || worker_.busy()) return;
  const std::vector<StepPtr>& steps = run_->steps();
  while (target_ && next_ < steps.size() &&
         std::ranges::none_of(target_->breakpoints, &Breakpoint::is_slow)) {
    visit(next_, first_hit(target_->breakpoints, *steps[next_], next_ > 0 ? steps[next_ - 1].get() : nullptr,
                           run_->job->data(), nullptr));
  }
  if (target_ && !awaits_steps()) compute_on_worker();
}

void RunCursor::visit(size_t position, std::optional<Hit> hit) {
  // An earlier message for this position stays, since it may be a trace's diagnosis.
  if (hit && hit->breakpoint.has_value()) run_->hits.try_emplace(position, hit->incident.what);
  if (run_->was_watched && run_->diagnosis->position == position && position > cursor_) stop();
  if (position != cursor_ || hit) hit_ = std::move(hit);
  cursor_ = position;
  next_ = position + 1;
  if (target_ && ((hit_ && !target_->breakpoints.empty()) || target_->met_by(cursor_, *step())))
    target_.reset();
}

void RunCursor::compute_on_worker() {
  const std::vector<StepPtr>& steps = run_->steps();
  const size_t last_known = std::min(steps.size() - 1, target_->position);
  auto task = [this, target = *target_, compute = ComputeContext::ensure(compute_, run_->job->dataset),
               is_live = run_->is_live(), first = next_ - 1,
               known =
                   std::vector(&steps[next_ - 1], &steps[last_known] + 1)](const Worker::Context& context) {
    context.progress.begin("Looking for a breakpoint");
    FitContext fit_context = compute->fit_context(context.progress);
    StepPtr previous = known.front();
    for (size_t at = first + 1;; ++at) {
      context.progress.check();
      fit_context.times = {};
      fit_context.counts_em_changes = worth_counting(target, *previous, fit_context.data);
      const bool is_new = at - first >= known.size();
      if (is_new && is_live) return;
      const StepPtr step = is_new ? next_step(*previous, fit_context) : known[at - first];
      if (is_new) require_room_to_keep(at, *step);
      const std::optional<Hit> hit =
          first_hit(target.breakpoints, *step, previous.get(), fit_context.data, &fit_context);
      context.reply([this, step, at, is_new, hit, ms = fit_context.times.assign] {
        if (is_new) run_->timeline.extend(step);
        if (is_new && step->is_assignment()) pass_ms_ = ms;
        compute_ms_ += ms;
        visit(at, hit);
      });
      if (hit || target.met_by(at, *step)) return;
      previous = step;
    }
  };
  worker_.submit(task, [this] { stop(); });
}

}  // namespace kstep
