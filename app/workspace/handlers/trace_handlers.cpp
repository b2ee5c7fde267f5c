// The commands that check another program's trace, and that watch the program as it runs.
#include "app/document/traces.h"
#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

// The trace, or the program, can give the run again, so the run alone is no reason to ask for a save.
void add_traced_run(Workspace& workspace, const RunPtr& run) {
  Document& document = workspace.document();
  const bool was_untouched = !document.needs_save_prompt() && document.path().empty();
  workspace.commit(with_trace(workspace.player().selection(), run));
  if (!run->diagnosis->trace_path.empty()) document.add_input_file({run->diagnosis->trace_path, "trace"});
  if (was_untouched) document.mark_saved(document.version(), "");
}

void apply(Workspace& workspace, const cmd::OpenTrace& trace) {
  const Run& open = workspace.player().run();
  workspace.loader().start([&workspace, job = open.job, plane = open.plane, declared = declared_for(open),
                            path = trace.path](const Worker::Context& context) {
    const auto run = std::make_shared<Run>(traced_run(path, declared, job, context.progress));
    run->plane = plane;
    context.reply([&workspace, run] { add_traced_run(workspace, run); });
  });
}

void show_watched_run(Workspace& workspace, const RunPtr& run, const std::optional<StartedRuns>& new_data) {
  if (!new_data) return add_traced_run(workspace, run);
  // A question would keep the program waiting, so work that needs saving is set aside, as a script's is.
  const bool drops_work = workspace.document().needs_save_prompt();
  const bool drops_runs = workspace.document().version().steps > 1;
  workspace.loader().take_starts(*new_data, 0, CommandSource::script);
  const std::string warning = workspace.notifications().notice();
  add_traced_run(workspace, run);
  workspace.notifications().say("The data has changed, and was read again" +
                                (drops_work   ? ". " + warning
                                 : drops_runs ? ". The runs on the old data were dropped"
                                              : std::string()));
}

// Steps that were asked for while the program was starting must not be taken by kstep's own run.
void drop_waiting_steps(Workspace& workspace) {
  if (!workspace.tasks().busy(TaskKind::load)) workspace.loader().cancel();
}

// The columns and the scale may have been corrected since the watch before. But a program knows nothing of
// rows that were left out or painted to explore its result.
void watch_again(Workspace& workspace) {
  Watch::Request request = workspace.watch().request();
  const Run& open = workspace.player().run();
  if (open.job->data().point_set() == request.job->data().point_set() &&
      open.job->options.left_out == request.job->options.left_out) {
    request.job = open.job;
    request.plane = open.plane;
  }
  workspace.player().pause();
  workspace.watch().start(std::move(request));
}

void apply(Workspace& workspace, const cmd::Watch& watch) {
  const Run& open = workspace.player().run();
  workspace.player().pause();
  workspace.watch().start({.target = watch.target,
                           .declared = declared_for(open),
                           .job = open.job,
                           .plane = open.plane,
                           .adapt_device = workspace.host().adapt_device,
                           .show_run = std::bind_front(show_watched_run, std::ref(workspace)),
                           .on_rewritten = [&workspace] { watch_again(workspace); },
                           .on_failure = [&workspace] { drop_waiting_steps(workspace); }});
}

void apply(Workspace& workspace, const cmd::RestartProgram& /*command*/) {
  if (!workspace.watch().can_restart())
    throw InputError("kstep has started no program. Start one with: watch -- PROGRAM");
  watch_again(workspace);
}

void apply(Workspace& workspace, const cmd::EndProgram& /*command*/) {
  Watch& watch = workspace.watch();
  if (watch.is_starting()) drop_waiting_steps(workspace);
  watch.gave_no_run() ? watch.forget() : watch.stop();
}

}  // namespace

void handle(Workspace& workspace, const TraceCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
