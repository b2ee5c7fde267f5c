// The commands that open, save and export.
#include <fmt/format.h>

#include "app/tasks/compute_context.h"
#include "app/workspace/handlers/handlers.h"
#include "app/workspace/run_export.h"
#include "engine/base/text.h"
#include "engine/job/recoloured_image.h"

namespace kstep {
namespace {

void require_machine_options_only(const cmd::Open& open, const char* what) {
  const FitOptions defaults;
  FitOptions given;
  apply_options(given, open.options);
  given.device = defaults.device;
  given.threads = defaults.threads;
  if (given != defaults)
    throw InputError(fmt::format("{} brings its own data and model. Leave out the options for them.", what));
}

void apply(Workspace& workspace, const cmd::Open& open) {
  Loader& loader = workspace.loader();
  FitOptions options{
      .source = {open.location}, .device = loader.options().device, .threads = loader.options().threads};
  apply_options(options, open.options);
  const bool is_workspace = is_workspace_path(open.location);
  if (!is_workspace && (open.as_copy || !open.data_path.empty()))
    throw InputError(fmt::format("{} and --copy are for a workspace. Name a .kstep file, or leave them out.",
                                 flag_of(Setting::data)));
  workspace.view_state().view().show(Layer::lessons, false);
  if (is_lesson(open.location)) {
    require_machine_options_only(open, "a lesson");
    workspace.replace_work(workspace.command_source(),
                           [&workspace, options, lesson = read_lesson(open.location)] {
                             start_lesson(workspace, lesson);
                             workspace.loader().use_machine(options);
                           });
  } else if (is_workspace) {
    require_machine_options_only(open, "a workspace");
    loader.use_machine(options);
    loader.open_workspace(open.location, open.data_path,
                          open.as_copy ? Loader::OpenAs::copy : Loader::OpenAs::file);
  } else {
    workspace.view_state().view().show(Layer::large_chart, false);  // it would hide the new data
    loader.open_data(std::move(options), open.table);
  }
}

void apply(Workspace& workspace, const cmd::Recover& recover) {
  Autosaver& autosaver = workspace.autosaver();
  const std::string path = autosaver.abandoned_path();
  switch (recover.choice) {
    case cmd::Recover::Choice::discard: return autosaver.discard_abandoned();
    case cmd::Recover::Choice::later: return autosaver.withdraw_offer();
    case cmd::Recover::Choice::restore: break;
  }
  workspace.loader().open_workspace(path, "", Loader::OpenAs::recovered);
}

// A workspace may be saved over the one that was opened, and over no other input.
void check_save_path(Workspace& workspace, const std::string& path) {
  workspace.notifications().clear_problem();
  InputFiles inputs = workspace.input_files();
  std::erase_if(inputs, [](const InputFile& input) { return input.role == kOpenWorkspaceRole; });
  check_workspace_path(path, inputs);
}

// Only an autosave records the path of the workspace file that its work came from.
Snapshot snapshot_to_save(const Workspace& workspace) {
  Snapshot snapshot = workspace.snapshot();
  snapshot.original_path.clear();
  return snapshot;
}

void apply(Workspace& workspace, const cmd::Save& save) {
  const std::string& path = save.path.empty() ? workspace.document().path() : save.path;
  if (path.empty()) throw InputError("this workspace has no file yet. Write: save FILE.kstep");
  check_save_path(workspace, path);
  workspace.save_manager().save(path, snapshot_to_save(workspace), save.overwrite);
}

void apply(Workspace& workspace, const cmd::ExportWorkspace& command) {
  check_save_path(workspace, command.path);
  workspace.save_manager().save_copy(command.path, snapshot_to_save(workspace));
}

// `write` runs on a worker, and returns the notice.
void start_export(Workspace& workspace, std::function<std::string(Progress&)> write) {
  if (workspace.tasks().busy(TaskKind::export_file))
    throw InputError("another export is still being written. Wait for it, or cancel it.");
  workspace.notifications().clear_problem();
  workspace.tasks().enqueue(TaskKind::export_file,
                            [&workspace, write = std::move(write)](const Worker::Context& context) {
                              context.reply([&workspace, notice = write(context.progress)] {
                                workspace.notifications().say(as_flags(notice));
                              });
                            });
}

void apply(Workspace& workspace, const cmd::ExportFixture& command) {
  const std::shared_ptr<const TraceDiagnosis>& diagnosis = workspace.player().run().diagnosis;
  if (!diagnosis || !diagnosis->position)
    throw InputError("this run has no failing step. Open the trace of a program that goes wrong.");
  if (!diagnosis->result)
    throw InputError(
        "a workspace does not hold all of a trace. Open the trace itself again, and export from that run.");
  check::require_fixture_folder(command.folder);
  start_export(workspace, [dataset = workspace.job()->dataset, result = diagnosis->result,
                           folder = command.folder](Progress& progress) {
    return capitalised(check::write_fixture(folder, *result, dataset->data, progress));
  });
}

void apply(Workspace& workspace, const cmd::ExportRun& command) {
  when_selected(workspace, [&workspace, folder = command.folder] {
    start_export(workspace, [write = prepare_run_export(workspace, folder)](Progress& progress) {
      write(progress);
      return "Exported the run";
    });
  });
}

void export_result(Workspace& workspace, const cmd::Export& command) {
  check_export(command.kind, command.path, workspace.input_files());
  if (command.kind == ExportKind::image) require_image(workspace.job()->data().table());
  const Player& player = workspace.player();
  std::vector<StepPtr> steps = player.run().timeline.prefix(player.cursor() + 1).steps();
  while (!steps.empty() && !steps.back()->is_assignment()) steps.pop_back();
  if (steps.empty() && command.kind != ExportKind::scaled)
    throw InputError("no point has a cluster yet, so there is nothing to export. Take a step first.");
  std::optional<RowSet> only_rows;
  if (command.selected_only) only_rows = workspace.view().selected_rows;
  if (only_rows && only_rows->empty())
    throw InputError(
        "no row is selected, so there is nothing to export. Select some, or export the whole table.");
  start_export(workspace, [job = player.run().job, outcome = outcome_of(steps),
                           names = player.run().cluster_names, only_rows, command](Progress& progress) {
    ComputeContext compute(job->dataset);
    FitContext fit_context = compute.fit_context(progress);
    const FitReport report{.data = job->data(),
                           .backend = job->working_backend(),
                           .outcome = outcome,
                           .in_double = job->device().in_double,
                           .cluster_names = names};
    export_file(command.kind, command.path, report, fit_context, only_rows);
    const std::string caveat = export_caveat(command.kind, command.path, report);
    return "Saved " + std::filesystem::path(command.path).filename().string() +
           (caveat.empty() ? "" : ", but " + caveat);
  });
}

void apply(Workspace& workspace, const cmd::Export& command) {
  if (!command.selected_only) return export_result(workspace, command);
  when_selected(workspace, [&workspace, command] { export_result(workspace, command); });
}

}  // namespace

void handle(Workspace& workspace, const FileCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
