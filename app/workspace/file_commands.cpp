// The commands that open and save, and those that are for the window itself.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/document/traces.h"
#include "app/workspace/commands.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {

// A struct only so that the workspace can let all of them in at once.
struct FileCommands {
  static void require_machine_options(const FitOptions& options, const char* what) {
    if (words_of(
            {.source = {options.source.location}, .device = options.device, .threads = options.threads}) ==
        words_of(options))
      return;
    throw InputError(fmt::format("{} brings its own data and model. Leave out the options for them.", what));
  }

  static void open_lesson(Workspace& w, const Command& c, FitOptions options) {
    apply_options(options, std::span(c).subspan(2));
    require_machine_options(options, "a lesson");
    w.begin_lesson(read_lesson(c[1]));
    w.asked_.device = options.device;
    w.asked_.threads = options.threads;
  }

  static void open(Workspace& w, const Command& c) {
    FitOptions options{{c[1]}};
    options.device = w.asked_.device;
    options.threads = w.asked_.threads;
    if (is_lesson(c[1])) return open_lesson(w, c, options);
    if (!w.lesson_player_ || !w.lesson_player_->busy()) w.perform({"leave"});
    w.view_.show(Layer::lessons, false);
    if (!is_workspace_path(c[1])) {
      apply_options(options, std::span(c).subspan(2));
      w.load(std::move(options), Workspace::Renewal::data);
      return;
    }
    Command words(c.begin() + 2, c.end());
    OpenOptions open_options;
    if (const auto flag = std::ranges::find(words, "--data"); words.end() - flag > 1) {
      open_options.data_path = flag[1];
      words.erase(flag, flag + 2);
    }
    const bool as_copy = std::erase(words, "--copy") > 0;
    apply_options(options, words);
    require_machine_options(options, "a workspace");
    open_options.device = options.device;
    open_options.threads = options.threads;
    w.load_workspace(c[1], open_options, as_copy);
  }

  static void save(Workspace& w, const Command& c) {
    const std::string path = c.size() > 1 ? c[1] : w.save_manager_.path();
    if (path.empty()) throw InputError("this workspace has no file yet. Write: save FILE.kstep");
    check_workspace_path(path, input_files_of(w.job()->options));
    w.save_manager_.save(path, w.snapshot(), w.stamp());
  }

  static void recover(Workspace& w, const Command& c) {
    if (!w.save_manager_.has_abandoned()) throw InputError("no unsaved work was left behind.");
    if (c.size() == 1) {
      open(w, {"open", *w.save_manager_.autosave()->abandoned()});
    } else if (parse_choice("what to do with it", c[1], {"discard", "later"}) == 0) {
      w.save_manager_.autosave()->discard_abandoned();
    } else {
      w.save_manager_.autosave()->ignore_abandoned();
    }
  }

  static void trace(Workspace& w, const Command& c) {
    w.begin_loading([&w, job = w.player_.run().job, path = c[1]](const Worker::Context& context) {
      context.reply([&w, run = traced_run(path, job, context.progress)] {
        const bool was_untouched = !w.unsaved() && w.save_manager_.path().empty();
        w.change(with_trace(w.player_.selection(), run));
        if (was_untouched) w.save_manager_.begin("", w.stamp());  // the two files hold all that there is
      });
    });
  }

  static void write_fixture(Workspace& w, const std::string& folder) {
    const std::shared_ptr<const TraceDiagnosis>& diagnosis = w.player_.run().diagnosis;
    if (!diagnosis || !diagnosis->position)
      throw InputError("this run has no failing step. Open the trace of a program that goes wrong.");
    if (!diagnosis->result)
      throw InputError(
          "a workspace does not hold all of a trace. Open the trace itself again, and export from that run.");
    check::require_fixture_folder(folder);
    w.writer_.submit(
        [&w, dataset = w.job()->dataset, result = diagnosis->result, folder](const Worker::Context& context) {
          context.reply([&w, words = check::write_fixture(folder, *result, dataset->data, context.progress)] {
            w.notice_ = capitalised(words);
          });
        });
  }

  static void write(Workspace& w, const Command& c) {
    if (w.writer_.busy())
      throw InputError("another export is still being written. Wait for it, or cancel it.");
    if (c[1] == "fixture") return write_fixture(w, c[2]);
    if (c[1] == "workspace") {
      check_workspace_path(c[2], input_files_of(w.job()->options));
      return w.save_manager_.save(c[2], w.snapshot(), std::nullopt);
    }
    const auto kind = static_cast<ExportKind>(parse_choice("an export", c[1], kExportNames));
    const std::string& path = c[2];
    check_export(kind, path, input_files_of(w.job()->options));
    std::vector<StepPtr> steps = w.player_.run().timeline.prefix(w.player_.cursor() + 1).steps();
    while (!steps.empty() && !steps.back()->is_assignment()) steps.pop_back();
    if (steps.empty() && kind != ExportKind::scaled) {
      throw InputError("no point has a cluster yet, so there is nothing to export. Take a step first.");
    }
    w.writer_.submit([&w, job = w.player_.run().job, outcome = outcome_of(steps), kind,
                      path](const Worker::Context& context) {
      const std::unique_ptr<Backend> backend = job->device().make_backend();
      Fitter fitter{job->data(), *backend, context.progress};
      const FitReport report{job->data(), job->working_backend(), outcome};
      export_file(kind, path, report, fitter);
      const std::string name = path.substr(path.find_last_of('/') + 1);
      context.reply([&w, name, caveat = export_caveat(kind, path, report)] {
        w.notice_ = "Saved " + name + (caveat.empty() ? "" : ", but " + caveat);
      });
    });
  }

  static void for_host(Workspace& w, const Command& c) {
    if (!w.host) throw InputError(fmt::format("{} needs a window, or kstep render.", c[0]));
    w.host(c);
  }

  static std::vector<CommandSpec> table() {
    using W = Workspace&;
    using C = const Command&;
    return {
        {"open", "DATA|FILE.kstep|LESSON [OPTIONS]", 1, SIZE_MAX, Scope::anywhere, open},
        {"save", "[FILE.kstep]", 0, 1, Scope::run, save},
        {"trace", "FILE", 1, 1, Scope::run, trace},
        {"recover", "[discard|later]", 0, 1, Scope::anywhere, recover},
        {"export", "labels|model|scaled|workspace|fixture FILE", 2, 2, Scope::run, write},
        {"say", "TEXT", 1, 1, Scope::anywhere, [](W w, C c) { w.notice_ = c[1]; }},
        {"screenshot", "FILE.png", 1, 1, Scope::anywhere, for_host},
        {"render", "FILE [--size WxH] [--steps LIST]", 1, 5, Scope::run, for_host},
        {"copy", "", 0, 0, Scope::run, for_host},
        {"wait", "[SECONDS]", 0, 1, Scope::anywhere, for_host},
        {"stats", "", 0, 0, Scope::anywhere, for_host},
        {"quit", "", 0, 0, Scope::anywhere, for_host},
    };
  }
};

std::vector<CommandSpec> file_commands() { return FileCommands::table(); }

}  // namespace kstep
