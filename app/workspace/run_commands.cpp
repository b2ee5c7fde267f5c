// The commands that start runs, move through them, pause them and choose among them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/workspace/commands.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {

// A struct only so that the workspace can let all of them in at once.
struct RunCommands {
  static constexpr uint64_t kMostSteps = 2000000000;

  static void set(Workspace& w, const Command& c) {
    FitOptions options = w.asked_;
    if (options.source.location.empty()) throw InputError("no data is open. Open a file or a sample first.");
    apply_options(options, std::span(c).subspan(1));
    if (options.init != w.asked_.init && w.job() != nullptr && w.asked_ == w.job()->options) {
      // A start that lists its centres brings its own k. Any other keeps what the last one brought.
      const bool gives_k = options.start_lists_centres();
      options = options.starts_from_file() ? w.asked_ : w.job()->spelled_out();
      if (gives_k) options.k.reset();
      apply_options(options, std::span(c).subspan(1));
    }
    // An edit may have changed k, so that asking for the recipe's own is a change too.
    const bool other_k =
        w.job() != nullptr && std::ranges::count(c, "-k") > 0 && options.k != w.player_.step()->model->k();
    if (options != w.asked_ || w.job() == nullptr || other_k) {
      w.load(std::move(options), other_k ? Workspace::Renewal::start : Workspace::Renewal::as_needed);
    }
  }

  static void reseed(Workspace& w, const Command& /*c*/) {
    Command command{"set", "--seed", std::to_string(w.asked_.seed + 1)};
    if (w.job()->plan.starts[0].method > Start::Method::farthest)
      command.insert(command.end(), {"--init", kStartNames[0]});
    const size_t k = w.player_.step()->model->k();
    if (k != w.job()->k()) command.insert(command.end(), {"-k", std::to_string(k)});
    set(w, command);
  }

  static void more(Workspace& w, const Command& c) {
    const Step& step = *w.player_.step();
    if (!step.ends_stage()) throw InputError("nothing has stopped at this step. Go to the end first.");
    const int further = c.size() > 1
                            ? static_cast<int>(parse_count("the number of iterations", c[1], 1, 1000000))
                        : step.converged() ? 50
                                           : 300;
    w.change(with_more(w.player_.selection(), further));
    w.player_.run_to_breakpoint(false);
  }

  static int64_t step_count(const Command& c) {
    return c.size() > 1 ? static_cast<int64_t>(parse_count("the number of half-steps", c[1], 0, kMostSteps))
                        : 1;
  }

  // While a start is shown pick by pick, each pick is a half-step.
  static void move(Workspace& w, int64_t half_steps) {
    if (w.view_.picks > 0) {
      const auto k = static_cast<int64_t>(w.player_.step()->model->k());
      const int64_t picks = std::max<int64_t>(1, static_cast<int64_t>(w.view_.picks) + half_steps);
      w.view_.picks = static_cast<size_t>(picks < k ? picks : 0);
      half_steps = std::max<int64_t>(0, picks - k);
    }
    w.player_.move(half_steps);
  }

  static void play(Workspace& w, const Command& c) {
    if (c.size() > 1 && to_number(c[1])) return w.player_.play(static_cast<size_t>(step_count(c)));
    switched(c, 1, w.player_.playing()) ? w.player_.play() : w.player_.pause();
  }

  static void go_to(Workspace& w, const Command& c) {
    if (c[1] == "start" || c[1] == "end") {
      w.player_.seek({c[1] == "end" ? SIZE_MAX : 0});
      return;
    }
    const bool in_em = c[1].starts_with("em:");
    const auto updates = static_cast<int>(parse_count(
        "an iteration (or start, end, em:N)", std::string_view(c[1]).substr(in_em ? 3 : 0), 0, kMostSteps));
    if (in_em && w.job()->plan.settings->model != ModelKind::gmm &&
        w.player_.run().timeline.stage_starts().size() == 1) {
      throw InputError("this run has no EM iterations. Use --model gmm.");
    }
    w.player_.seek({SIZE_MAX, [=](const Step& step) {
                      return (!in_em || step.stage == Stage::em) &&
                             (step.updates == updates || step.ends_stage());
                    }});
  }

  static void speed(Workspace& w, const Command& c) {
    double speed = w.player_.speed();
    if (c[1] == "faster") {
      speed = *std::upper_bound(kSpeeds.begin(), kSpeeds.end() - 1, speed);
    } else if (c[1] == "slower") {
      speed = *(std::lower_bound(kSpeeds.begin() + 1, kSpeeds.end(), speed) - 1);
    } else {
      speed = c[1] == "max" ? INFINITY : parse_number("the speed (or max, faster, slower)", c[1], 0.01, 60);
    }
    w.player_.set_speed(speed);
  }

  // There is one breakpoint of each kind, but any number of rows may be watched.
  static void arm(Workspace& w, const Command& c) {
    std::vector<Breakpoint>& armed = w.player_.breakpoints;
    if (c[1] == "none") {
      require_usage(c.size() == 2, c);
      armed.clear();
    } else {
      const Breakpoint breakpoint = parse_breakpoint(c[1]);
      const bool is_row = breakpoint.kind == Breakpoint::Kind::row;
      const bool on = switched(c, 2, std::ranges::count(armed, breakpoint) > 0);
      if (on && is_row) require_point(static_cast<uint64_t>(breakpoint.value), w.job()->data());
      std::erase_if(
          armed, [&](const Breakpoint& b) { return is_row ? b == breakpoint : b.kind == breakpoint.kind; });
      if (on) armed.push_back(breakpoint);
    }
    ++w.changes_;
  }

  static void watch(Workspace& w, const Command& /*c*/) {
    if (!w.view_.probe) throw InputError("no point is chosen. Click one first.");
    arm(w, {"break", fmt::format("row:{}", *w.view_.probe), "toggle"});
  }

  static void run(Workspace& w, const Command& c) {
    if (c.size() > 1) parse_choice("the direction", c[1], {"back"});
    if (c.size() == 1 && w.player_.at_end())
      w.notice_ = "The run has ended. Shift+B runs back to a breakpoint";
    w.player_.run_to_breakpoint(c.size() > 1);
  }

  static RunPtr numbered(const RunSelection& selection, const std::string& text) {
    const auto place = std::ranges::find(selection.runs, selection.run) - selection.runs.begin();
    const auto count = std::ssize(selection.runs);
    if (text == "next" || text == "previous")
      return selection.runs[static_cast<size_t>((place + (text == "next" ? 1 : count - 1)) % count)];
    const uint64_t number = parse_count("a run (or next, previous)", text, 1, kMostSteps);
    const auto found = std::ranges::find(selection.runs, number, [](const RunPtr& r) { return r->number; });
    if (found != selection.runs.end()) return *found;
    throw InputError(fmt::format("there is no run {}. The first is {} and the last {}.", number,
                                 selection.runs.front()->number, selection.runs.back()->number));
  }

  // At the same half-step, or at its end if the cursor was at one.
  static RunSelection switched_to(RunSelection selection, const RunPtr& run) {
    const size_t last = run->steps().size() - 1;
    selection.cursor = selection.step()->is_last() ? last : std::min(selection.cursor, last);
    if (selection.compared == run) selection.compared = selection.run;
    if (selection.compared && selection.compared->job->dataset != run->job->dataset)
      selection.compared = nullptr;
    selection.run = run;
    return selection;
  }

  static void switch_run(Workspace& w, const Command& c) {
    const RunSelection selection = w.player_.selection();
    w.select_run(switched_to(selection, numbered(selection, c[1])));
  }

  static void compare(Workspace& w, const Command& c) {
    RunSelection selection = w.player_.selection();
    const bool toggles = c.size() == 1 || c[1] == "toggle";
    if ((c.size() > 1 && c[1] == "off") || (toggles && selection.compared)) {
      selection.compared = nullptr;
    } else {
      selection.compared = numbered(selection, toggles ? "previous" : c[1]);
      if (selection.compared == selection.run) {
        throw InputError(
            "a run cannot be compared with itself. Move a centroid, or press R for a new start, to make "
            "another.");
      }
      if (selection.compared->job->dataset != selection.run->job->dataset) {
        throw InputError(fmt::format(
            "run {} has other points, columns or scale, so it cannot share this view. Choose another.",
            selection.compared->number));
      }
    }
    if (selection.compared && w.player_.compared() == nullptr)
      w.view_.probe.reset();  // its card would hide half a pane
    w.player_.set_compared(selection.compared);
    ++w.settings_revision_;
  }

  static void drop(Workspace& w, const Command& c) {
    RunSelection selection = w.player_.selection();
    const RunPtr dropped = c.size() > 1 ? numbered(selection, c[1]) : selection.run;
    if (selection.runs.size() == 1)
      throw InputError("the only run cannot be dropped. Press R for a new start first.");
    if (dropped == selection.run) selection = switched_to(selection, numbered(selection, "previous"));
    if (dropped == selection.compared) selection.compared = nullptr;
    std::erase(selection.runs, dropped);
    w.change(std::move(selection));
  }

  static void start_sweep(Workspace& w, const Command& c) {
    const KRange range = parse_k_range(c[1]);
    require_sweepable(w.job()->plan, range, w.job()->data());
    w.sweeper_.cancel();
    w.sweep_runs_.clear();
    w.sweep_range_ = range;
    w.sweeper_.submit([&w, job = w.player_.run().job, range](const Worker::Context& context) {
      const std::unique_ptr<Backend> backend = job->device().make_backend();
      Fitter fitter{job->data(), *backend, context.progress};
      sweep(job->plan, range, fitter, [&](const SweepRun& result) {
        context.reply([&w, result] { w.sweep_runs_.push_back(result); });
      });
    });
  }

  static std::vector<CommandSpec> table() {
    using W = Workspace&;
    using C = const Command&;
    return {
        {"set", "OPTIONS", 1, SIZE_MAX, Scope::anywhere, set},
        {"reseed", "", 0, 0, Scope::view, reseed},
        {"step", "[N]", 0, 1, Scope::run, [](W w, C c) { move(w, step_count(c)); }},
        {"back", "[N]", 0, 1, Scope::run, [](W w, C c) { move(w, -step_count(c)); }},
        {"seek", "N", 1, 1, Scope::run,
         [](W w, C c) { w.player_.seek({static_cast<size_t>(step_count(c))}); }},
        {"goto", "start|end|ITERATION|em:ITERATION", 1, 1, Scope::run, go_to},
        {"play", "[on|off|toggle|HALF-STEPS]", 0, 1, Scope::run, play},
        {"pause", "", 0, 0, Scope::run, [](W w, C) { w.player_.pause(); }},
        {"speed", "HALF-STEPS-A-SECOND|max|faster|slower", 1, 1, Scope::anywhere, speed},
        {"cancel", "", 0, 0, Scope::anywhere, [](W w, C) { w.cancel(); }},
        {"run", "[back]", 0, 1, Scope::run, run},
        {"break", "RULE [on|off|toggle]|none", 1, 2, Scope::run, arm},
        {"watch", "", 0, 0, Scope::run, watch},
        {"more", "[ITERATIONS]", 0, 1, Scope::run, more},
        {"switch", "RUN|next|previous", 1, 1, Scope::run, switch_run},
        {"compare", "[RUN|off|toggle]", 0, 1, Scope::run, compare},
        {"drop", "[RUN]", 0, 1, Scope::run, drop},
        {"sweep", "FIRST..LAST", 1, 1, Scope::run, start_sweep},
    };
  }
};

std::vector<CommandSpec> run_commands() { return RunCommands::table(); }

}  // namespace kstep
