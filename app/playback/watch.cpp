// Watches another program, and says what it is doing.
#include "app/playback/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "app/document/traces.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/checker.h"
#include "engine/job/planes.h"

namespace kstep {
namespace {

using check::Activity;

bool has_same_points(const Dataset& a, const Dataset& b, Progress& progress) {
  if (a.n() != b.n() || a.d() != b.d()) return false;
  const check::Units units_a = check::Units::of(a, false);
  const check::Units units_b = check::Units::of(b, false);
  return units_a.origin == units_b.origin && units_a.step == units_b.step &&
         check::Float64Points(a, progress).values == check::Float64Points(b, progress).values;
}

}  // namespace

// The worker's side of a watch. It touches the Watch only in replies.
class Watch::Task {
 public:
  Task(Watch& watch, Request request, std::shared_ptr<std::atomic<size_t>> wanted_steps,
       const Worker::Context& context)
      : watch_(watch),
        request_(std::move(request)),
        wanted_steps_(std::move(wanted_steps)),
        context_(context),
        data_version_(FileVersion::of(request_.job->options.source.location)),
        live_(request_.target, hooks(), context.progress) {}

  void run() {
    live_.wait_for_start();
    if (!live_.was_rewritten()) check_records(reread_data());
    if (live_.was_rewritten()) context_.reply(request_.on_rewritten);
  }

 private:
  check::LiveHooks hooks() {
    return {.may_go_on = [this] { return steps_ < *wanted_steps_; },
            .on_activity =
                [this](Activity activity, int process_id) {
                  context_.reply([&watch = watch_, activity, process_id] {
                    watch.activity_ = activity;
                    watch.process_id_ = process_id;
                  });
                },
            .on_output = [this](std::string_view output) { forward(std::string(output)); }};
  }

  // It also goes to standard error, for the hosts that have no panel for it.
  void forward(std::string output) {
    std::fwrite(output.data(), 1, output.size(), stderr);
    context_.reply([&watch = watch_, output = std::move(output)] {
      watch.output_bytes_ += output.size();
      watch.output_ += output;
      watch.output_.erase(0, watch.output_.size() - std::min(watch.output_.size(), kMostOutputBytes));
    });
  }

  // A program often writes its data before its first record. If that has changed the points, this switches to
  // the new ones, and returns a start on them.
  std::optional<StartedRuns> reread_data() {
    FitOptions options = request_.job->spelled_out();
    if (FileVersion::of(options.source.location) == data_version_) return std::nullopt;
    options.left_out = {};
    const auto job = std::make_shared<const Job>(
        prepare_job(options, {.adapt = request_.adapt_device}, context_.progress));
    if (has_same_points(job->data(), request_.job->data(), context_.progress)) return std::nullopt;
    request_.job = job;
    request_.plane = usual_plane(*job, context_.progress);
    return start_runs(job, request_.plane, context_.progress);
  }

  void check_records(const std::optional<StartedRuns>& new_data) {
    const Dataset& data = request_.job->data();
    check::TraceReader reader([this] { return live_.next_line(); }, "the trace of " + quote(live_.name()),
                              data, request_.declared.covariance, context_.progress);
    std::optional<check::TraceRecord> start = reader.next();
    if (!start) throw InputError(reader.title() + " ends within its first record. The output may say why.");
    std::optional<check::TraceRecord> record;
    if (check::Checker::needs_first_update(data)) record = read_without_holding(reader);
    check::Checker checker(data, request_.declared, std::move(*start), record ? &*record : nullptr,
                           context_.progress);
    TraceStepper stepper(checker.result(), request_.declared, request_.job, request_.target.file,
                         context_.progress);
    show(stepper, new_data);
    while (record || (record = reader.next())) {
      context_.progress.begin("Checking");
      checker.add(*std::exchange(record, std::nullopt), nullptr);
      post(stepper.catch_up(false));
    }
    checker.finish(reader.notes());
    post(stepper.catch_up(true));
    finish(checker.result(), stepper);
  }

  std::optional<check::TraceRecord> read_without_holding(check::TraceReader& reader) {
    const auto wanted_steps = std::exchange(wanted_steps_, std::make_shared<std::atomic<size_t>>(SIZE_MAX));
    std::optional<check::TraceRecord> record = reader.next();
    wanted_steps_ = wanted_steps;
    return record;
  }

  void show(TraceStepper& stepper, const std::optional<StartedRuns>& new_data) {
    const auto run = std::make_shared<Run>(stepper.start());
    run->description = (request_.target.is_held() ? "the program " : "the trace ") + live_.name();
    run->plane = request_.plane;
    run->was_watched = true;
    context_.reply([&watch = watch_, run, new_data, show_run = request_.show_run] {
      watch.run_ = run;
      show_run(run, new_data);
    });
  }

  void post(TraceExtension extension) {
    // A run that has closed takes no more steps, so its program stays held.
    steps_ = extension.closes ? SIZE_MAX : steps_ + extension.steps.size();
    context_.reply([&watch = watch_, extension = std::move(extension)] { extension.apply_to(*watch.run_); });
  }

  void finish(check::Result& result, TraceStepper& stepper) {
    if (!request_.target.has_program()) return;
    const check::ProgramEnd end = live_.wait_for_end();
    context_.reply([&watch = watch_, end] { watch.end_ = end; });
    result.program_end = end;
    std::ranges::copy(live_.notes(), std::back_inserter(result.notes));
    if (!end.failed) stepper.rank(result);
    post(stepper.catch_up(true));
  }

  Watch& watch_;
  Request request_;
  std::shared_ptr<std::atomic<size_t>> wanted_steps_;
  const Worker::Context& context_;
  size_t steps_ = 1;                         // that the run has been given
  std::optional<FileVersion> data_version_;  // from before the program started
  check::LiveTrace live_;
};

void Watch::start(Request request) {
  stop();
  target_ = request.target;
  ++count_;
  run_.reset();
  activity_ = Activity::checking;
  process_id_ = 0;
  end_.reset();
  output_.clear();
  output_bytes_ = 0;
  followed_position_ = 0;
  wanted_steps_ = std::make_shared<std::atomic<size_t>>(0);
  worker_.submit([this, request = std::move(request), wanted_steps = wanted_steps_](
                     const Worker::Context& context) { Task(*this, request, wanted_steps, context).run(); },
                 [this] { stop(); });
}

void Watch::stop() {
  worker_.cancel();
  if (run_) run_->close();
}

bool Watch::follow(const Document& document, Player& player) {
  if (!run_) return false;
  if (std::ranges::count(document.runs(), run_) == 0) {
    stop();
    run_.reset();
    return true;
  }
  const bool is_awaited =
      std::ranges::any_of(std::array{RunRole::open, RunRole::compared}, [&](RunRole role) {
        return player.cursor_of(role).run() == run_ && player.cursor_of(role).awaits_steps();
      });
  *wanted_steps_ = is_awaited ? run_->steps().size() + 1 : 0;
  return !target_->is_held() && &player.run() == run_.get() && !player.playing() &&
         follow_file(document, player);
}

// Nothing holds the writer of a file, so a cursor on the latest step goes along with the new ones. Nor has a
// file an end, so the latest step takes its place as a target.
bool Watch::follow_file(const Document& document, Player& player) {
  const RunCursor& cursor = player.cursor_of(RunRole::open);
  const std::optional<SeekTarget>& target = cursor.target();
  if (!target_->has_program() && activity_ == Activity::running && cursor.awaits_steps() && target &&
      target->position == SIZE_MAX && !target->test)
    player.pause();
  if (!player.arrived()) return false;
  const size_t latest = run_->steps().size() - 1;
  const std::optional<size_t>& fault = run_->diagnosis->position;
  const size_t fault_ahead = fault && *fault > player.cursor() ? *fault : SIZE_MAX;
  const bool is_behind = player.cursor() == followed_position_ && player.cursor() < latest && !player.hit() &&
                         !run_->is_at_fault(player.cursor());
  if (is_behind) player.seek({std::min(latest, fault_ahead), {}, document.breakpoints()});
  if (is_behind || player.cursor() == latest) followed_position_ = latest;
  return is_behind;
}

bool Watch::is_busy() const {
  if (!is_active()) return false;
  return activity_ == Activity::checking || (activity_ == Activity::running && (!run_ || can_restart()));
}

std::optional<Progress::State> Watch::progress() const {
  return activity_ == Activity::checking && (!run_ || end_) ? worker_.progress() : std::nullopt;
}

size_t Watch::iterations() const { return run_ ? run_->diagnosis->iterations : 0; }

std::string Watch::status_of_file() const {
  const std::string file = quote(target_->file);
  if (!is_active()) return fmt::format("{} is no longer followed.", file);
  if (!run_) return fmt::format("Waiting for the first record in {}.", file);
  return fmt::format("Following {}, which has {} so far.", file, counted(iterations(), "iteration"));
}

std::string Watch::status() const {
  if (!target_) return "";
  if (!target_->has_program()) return status_of_file();
  const std::string when =
      iterations() == 0 ? "at its start" : fmt::format("after iteration {}", iterations());
  if (end_) return fmt::format("The program {} {}.", end_->words, when);
  if (!is_active()) return fmt::format("The program was {} {}.", can_restart() ? "ended" : "let go", when);
  const std::string process = process_id_ == 0 ? "The program" : fmt::format("Process {}", process_id_);
  if (activity_ == Activity::overdue)
    return fmt::format("{} is slow to send a record, and may hang. To see where: {}", process,
                       debugger_command());
  if (!run_) return process + " has not sent its start yet.";
  if (activity_ != Activity::held) return process + " is running.";
  if (const std::optional<size_t> fault = run_->diagnosis->position;
      fault && *fault + 1 == run_->steps().size())
    return fmt::format("{} is held after its first wrong step. To debug it: {}", process, debugger_command());
  if (!run_->is_live()) return fmt::format("{} is held {}, which cannot be drawn.", process, when);
  return fmt::format("{} is held {}. {}", process, when,
                     iterations() == 0           ? "→ lets it take an iteration, and B runs it."
                     : run_->diagnosis->position ? "→ lets it take another."
                                                 : "Every step so far is right.");
}

bool Watch::needs_attention() const {
  return end_ ? end_->failed : is_active() && activity_ == Activity::overdue;
}

std::string Watch::debugger_command() const {
  return is_active() && !end_ && process_id_ != 0 ? fmt::format("gdb -p {}", process_id_) : "";
}

}  // namespace kstep
