// The worker's side of a watch: it runs the program, checks each record, and turns it into steps.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "app/document/traces.h"
#include "app/playback/watch.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/checker.h"
#include "engine/check/live/live_trace.h"
#include "engine/job/planes.h"

namespace kstep {
namespace {

using check::Activity;

// Whether `table` has the values that the fitted columns of `data` were made from.
bool has_same_values(const Table& table, const Dataset& data, Progress& progress) {
  constexpr uint64_t kPieceRows = 1024;
  if (table.rows != data.table().rows || table.columns.size() != data.table().columns.size()) return false;
  const std::vector<size_t>& columns = data.columns();
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };  // so that NaN equals NaN
  for (uint64_t first = 0; first < table.rows; first += kPieceRows) {
    progress.check();
    const size_t count = std::min(kPieceRows, table.rows - first);
    std::vector<double> now(count * columns.size());
    std::vector<double> before(now.size());
    table.read(columns, first, count, now.data());
    data.table().read(columns, first, count, before.data());
    if (!std::ranges::equal(now, before, {}, bits, bits)) return false;
  }
  return true;
}

}  // namespace

// It touches the Watch only in replies.
class Watch::Task {
 public:
  Task(Watch& watch, Request request, std::shared_ptr<std::atomic<size_t>> wanted_steps,
       const Worker::Context& context)
      : watch_(watch),
        request_(std::move(request)),
        wanted_steps_(std::move(wanted_steps)),
        context_(context),
        live_(request_.target, hooks(), context.progress) {}

  void run() {
    try {
      live_.wait_for_start();
      if (!live_.was_rewritten()) check_records(reread_data());
      if (live_.was_rewritten()) context_.reply(request_.on_rewritten);
    } catch (const Error& error) {
      // A program that has started kstep reads this once its pipes close.
      if (!request_.target.pipes.empty()) report_failure(error);
      throw;
    }
  }

 private:
  check::LiveHooks hooks() {
    return {.may_go_on = [this] { return !may_hold_ || (!is_closed_ && steps_ < *wanted_steps_); },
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
    Descriptor::duplicate(STDERR_FILENO).write_all(output, &context_.progress);
    context_.reply([&watch = watch_, output = std::move(output)] {
      watch.output_bytes_ += output.size();
      watch.output_ += output;
      watch.output_.erase(0, watch.output_.size() - std::min(watch.output_.size(), kMostOutputBytes));
    });
  }

  // The data's file may have changed since it was opened, and a program often writes it before its first
  // record. If it holds other values now, this switches to those, and returns a start on them.
  std::optional<StartedRuns> reread_data() {
    const Job& open = *request_.job;
    FitOptions options = open.spelled_out();
    if (!request_.target.pipes.empty() || open.data().table().format == kPaintedFormat ||
        !FileVersion::of(options.source.location))
      return std::nullopt;
    const std::shared_ptr<const Table> table = read_table(options.source, context_.progress);
    if (has_same_values(*table, open.data(), context_.progress)) return std::nullopt;
    options.left_out = {};
    const auto job = std::make_shared<const Job>(prepare_job(
        options, {.point_set = point_set_of(table), .adapt = request_.adapt_device}, context_.progress));
    request_.job = job;
    request_.plane = usual_plane(*job, context_.progress);
    return start_runs(job, request_.plane, context_.progress);
  }

  void check_records(const std::optional<StartedRuns>& new_data) {
    const Dataset& data = request_.job->data();
    check::TraceReader reader([this] { return live_.next_line(); }, "the trace of " + quote(live_.name()),
                              live_.folder(), data, request_.declared.covariance, context_.progress);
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
      context_.reply(
          [&watch = watch_, is_wrong = checker.result().records.back().grade == check::Grade::wrong] {
            watch.latest_is_wrong_ = is_wrong;
          });
      post(stepper.catch_up(false));
    }
    checker.finish(reader.notes());
    post(stepper.catch_up(true));
    finish(checker.result(), stepper);
  }

  std::optional<check::TraceRecord> read_without_holding(check::TraceReader& reader) {
    may_hold_ = false;
    std::optional<check::TraceRecord> record = reader.next();
    may_hold_ = true;
    return record;
  }

  void show(TraceStepper& stepper, const std::optional<StartedRuns>& new_data) {
    const auto run = std::make_shared<Run>(stepper.start());
    run->description = (request_.target.is_held() ? "the program " : "the trace ") + live_.name();
    run->plane = request_.plane;
    run->was_watched = true;
    context_.reply([&watch = watch_, run, new_data, show_run = request_.show_run] {
      watch.run_ = run;
      watch.versions_ = {run};
      watch.request_.job = run->job;
      watch.request_.plane = run->plane;
      show_run(run, new_data);
    });
  }

  void post(TraceExtension extension) {
    steps_ += extension.steps.size();
    is_closed_ = extension.closes;
    context_.reply([&watch = watch_, extension = std::move(extension)] {
      for (const RunPtr& run : watch.versions_) extension.apply_to(*run);
    });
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
  size_t steps_ = 1;  // that the run has been given
  bool may_hold_ = true;
  bool is_closed_ = false;  // the run takes no more steps, so its program stays held
  check::LiveTrace live_;
};

void Watch::submit_task() {
  worker_.submit([this, request = request_, wanted_steps = wanted_steps_](
                     const Worker::Context& context) { Task(*this, request, wanted_steps, context).run(); },
                 [this] { fail(); });
}

}  // namespace kstep
