// The commands that check another program's trace, and that watch the program as it runs.
#include "app/document/traces.h"
#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

// The data and the trace hold all that the run has, so the run alone is no reason to ask for a save.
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

void apply(Workspace& workspace, const cmd::Watch& watch) {
  const Run& open = workspace.player().run();
  const auto show_run = [&workspace, points = open.job->data().point_set()](
                            const RunPtr& run, const std::optional<StartedRuns>& new_data) {
    if (workspace.job()->data().point_set() != points)
      throw InputError("other data was opened before the first record came. Watch the program again.");
    if (new_data) workspace.loader().take_starts(*new_data, 0, CommandSource::script);
    add_traced_run(workspace, run);
    if (new_data) workspace.notifications().say("The program has written new data, which was read again");
  };
  workspace.player().pause();
  workspace.watch().start({.target = watch.target,
                           .declared = declared_for(open),
                           .job = open.job,
                           .plane = open.plane,
                           .adapt_device = workspace.host().adapt_device,
                           .show_run = show_run,
                           .on_rewritten = [&workspace, watch] { apply(workspace, watch); }});
}

void apply(Workspace& workspace, const cmd::RestartProgram& /*command*/) {
  if (!workspace.watch().can_restart())
    throw InputError("kstep has started no program. Start one with: watch -- PROGRAM");
  apply(workspace, cmd::Watch{*workspace.watch().target()});
}

void apply(Workspace& workspace, const cmd::EndProgram& /*command*/) { workspace.watch().stop(); }

}  // namespace

void handle(Workspace& workspace, const TraceCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
