// The commands that open and save, and those that are for the window itself.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/workspace/commands.h"
#include "app/workspace/traces.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {

// A struct only so that the workspace can let all of them in at once.
struct FileCommands {
  static void require_machine_options(const Recipe& recipe, const char* what) {
    if (words_of({.source = {recipe.source.location}, .device = recipe.device, .threads = recipe.threads}) ==
        words_of(recipe))
      return;
    throw InputError(fmt::format("{} brings its own data and model. Leave out the options for them.", what));
  }

  static void open_lesson(Workspace& w, const Command& c, Recipe recipe) {
    apply_options(recipe, std::span(c).subspan(2));
    require_machine_options(recipe, "a lesson");
    w.begin_lesson(read_lesson(c[1]));
    w.asked_.device = recipe.device;
    w.asked_.threads = recipe.threads;
  }

  static void open(Workspace& w, const Command& c) {
    Recipe recipe{{c[1]}};
    recipe.device = w.asked_.device;
    recipe.threads = w.asked_.threads;
    if (is_lesson(c[1])) return open_lesson(w, c, recipe);
    if (!w.tutor_ || !w.tutor_->busy()) w.perform({"leave"});
    w.view_.show(Layer::lessons, false);
    if (!is_archive_path(c[1])) {
      apply_options(recipe, std::span(c).subspan(2));
      w.load(std::move(recipe), Workspace::Renewal::data);
      return;
    }
    Command options(c.begin() + 2, c.end());
    Reopening reopening;
    if (const auto flag = std::ranges::find(options, "--data"); options.end() - flag > 1) {
      reopening.data_path = flag[1];
      options.erase(flag, flag + 2);
    }
    const bool as_copy = std::erase(options, "--copy") > 0;
    apply_options(recipe, options);
    require_machine_options(recipe, "a workspace");
    reopening.device = recipe.device;
    reopening.threads = recipe.threads;
    w.load_archive(c[1], reopening, as_copy);
  }

  static void save(Workspace& w, const Command& c) {
    const std::string path = c.size() > 1 ? c[1] : w.keeper_.path();
    if (path.empty()) throw InputError("this workspace has no file yet. Write: save FILE.kstep");
    check_archive_path(path, w.job()->recipe);
    w.keeper_.save(path, w.archive(), w.stamp());
  }

  static void recover(Workspace& w, const Command& c) {
    if (!w.keeper_.has_abandoned()) throw InputError("no unsaved work was left behind.");
    if (c.size() == 1) {
      open(w, {"open", *w.keeper_.autosave()->abandoned()});
    } else if (parse_choice("what to do with it", c[1], {"discard", "later"}) == 0) {
      w.keeper_.autosave()->discard_abandoned();
    } else {
      w.keeper_.autosave()->ignore_abandoned();
    }
  }

  static void trace(Workspace& w, const Command& c) {
    w.begin_loading([&w, job = w.player_.run().job, path = c[1]](const Worker::Context& context) {
      context.reply([&w, run = traced_run(path, job, context.progress)] {
        const bool was_untouched = !w.unsaved() && w.keeper_.path().empty();
        w.change(with_trace(w.player_.standing(), run));
        if (was_untouched) w.keeper_.begin("", w.stamp());  // the two files hold all that there is
      });
    });
  }

  static void write_fixture(Workspace& w, const std::string& folder) {
    const std::shared_ptr<const Audit>& audit = w.player_.run().audit;
    if (!audit || !audit->position)
      throw InputError("this run has no failing step. Open the trace of a program that goes wrong.");
    if (!audit->result)
      throw InputError(
          "a workspace does not hold all of a trace. Open the trace itself again, and export from that run.");
    check::require_fixture_folder(folder);
    w.writer_.submit(
        [&w, loaded = w.job()->loaded, result = audit->result, folder](const Worker::Context& context) {
          context.reply([&w, words = check::write_fixture(folder, *result, loaded->data, context.progress)] {
            w.notice_ = capitalised(words);
          });
        });
  }

  static void write(Workspace& w, const Command& c) {
    if (w.writer_.busy())
      throw InputError("another export is still being written. Wait for it, or cancel it.");
    if (c[1] == "fixture") return write_fixture(w, c[2]);
    if (c[1] == "workspace") {
      check_archive_path(c[2], w.job()->recipe);
      return w.keeper_.save(c[2], w.archive(), std::nullopt);
    }
    const auto kind = static_cast<ExportKind>(parse_choice("an export", c[1], kExportNames));
    const std::string& path = c[2];
    check_export(kind, path, w.job()->recipe);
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
