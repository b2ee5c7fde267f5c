// The table of commands, and what each does to a workspace.
#include "app/workspace/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/workspace/workspace.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

// A struct only so that the workspace can let all of them in at once.
struct Commands {
  static constexpr uint64_t kMostSteps = 2000000000;

  static void open(Workspace& w, const Command& c) {
    Recipe recipe{{c[1]}};
    recipe.device = w.asked_.device;
    recipe.threads = w.asked_.threads;
    apply_options(recipe, std::span(c).subspan(2));
    w.load(std::move(recipe), true);
  }

  static void set(Workspace& w, const Command& c) {
    Recipe recipe = w.asked_;
    if (recipe.source.location.empty()) throw InputError("no data is open. Open a file or a sample first.");
    apply_options(recipe, std::span(c).subspan(1));
    if (recipe.init != w.asked_.init && w.job_ && w.asked_ == w.job_->recipe) {
      // A start that lists its centres brings its own k. Any other keeps what the last one brought.
      const bool gives_k = recipe.start_lists_centres();
      recipe = recipe.starts_from_file() ? w.asked_ : w.job_->spelled_out();
      if (gives_k) recipe.k.reset();
      apply_options(recipe, std::span(c).subspan(1));
    }
    if (recipe != w.asked_ || !w.job_) w.load(std::move(recipe), false);
  }

  static void reseed(Workspace& w, const Command& /*c*/) {
    Command command{"set", "--seed", std::to_string(w.asked_.seed + 1)};
    if (w.job_->plan.starts[0].method > Start::Method::farthest)
      command.insert(command.end(), {"--init", kStartNames[0]});
    set(w, command);
  }

  static int64_t step_count(const Command& c) {
    return c.size() > 1 ? static_cast<int64_t>(parse_count("the number of half-steps", c[1], 0, kMostSteps))
                        : 1;
  }

  static void go_to(Workspace& w, const Command& c) {
    if (c[1] == "start" || c[1] == "end") {
      w.player_.seek({c[1] == "end" ? SIZE_MAX : 0});
      return;
    }
    const bool in_em = c[1].starts_with("em:");
    const auto updates = static_cast<int>(parse_count(
        "an iteration (or start, end, em:N)", std::string_view(c[1]).substr(in_em ? 3 : 0), 0, kMostSteps));
    if (in_em && w.job_->plan.settings->model != ModelKind::gmm) {
      throw InputError("this run has no EM iterations. Use --model gmm.");
    }
    w.player_.seek({SIZE_MAX, [=](const Step& step) {
                      return (!in_em || step.stage == Stage::em) &&
                             (step.updates == updates || !step.stop_reason.empty());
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

  static void axes(Workspace& w, const Command& c) {
    if (c.size() == 2) {
      parse_choice("axes with one argument", c[1], {"pca"});
      w.show_principal_plane();
      return;
    }
    const Dataset& data = w.job_->data();
    const auto place = [&](const std::string& name) {
      const size_t column = find_column(data.table(), name);
      const auto found = std::ranges::find(data.columns(), column);
      if (found != data.columns().end()) return static_cast<size_t>(found - data.columns().begin());
      throw InputError(fmt::format("column {} is not fitted, so it cannot be an axis. Choose from: {}.",
                                   quote(name), printable(join(data.names(), ", "))));
    };
    if (place(c[1]) == place(c[2]))
      throw InputError("both axes name the same column. Choose two different ones.");
    w.show_plane(std::make_shared<Plane>(column_plane(data, place(c[1]), place(c[2]))));
  }

  // Keeps the view where float32 can still say what is in it.
  static void frame(View& view, double zoom, const std::array<double, 2>& offset) {
    view.zoom = std::clamp(zoom, kLeastZoom, kMostZoom);
    for (size_t i = 0; i < 2; ++i) view.offset[i] = std::clamp(offset[i], -2 * kMaxStored, 2 * kMaxStored);
  }

  // The offset of a place that is given in the axes' own units.
  static std::array<double, 2> offset_of_place(const Plane& plane, const std::string& x,
                                               const std::string& y) {
    const auto offset = [](const Axis& axis, const std::string& text) {
      return (parse_number("a coordinate", text, -INFINITY, INFINITY) - axis.origin) / axis.step -
             axis.middle();
    };
    return {offset(plane.x, x), offset(plane.y, y)};
  }

  static void zoom(Workspace& w, const Command& c) {
    if (c.size() == 3) throw InputError("zoom needs both X and Y, or neither. Write: zoom FACTOR [X Y]");
    View& view = w.view_;
    const double zoom =
        std::clamp(view.zoom * parse_number("the factor", c[1], 1e-16, 1e16), kLeastZoom, kMostZoom);
    const std::array<double, 2> still = c.size() > 2 ? offset_of_place(*view.plane, c[2], c[3]) : view.offset;
    const auto drawn_in = [&](size_t i) { return still[i] + (view.offset[i] - still[i]) * view.zoom / zoom; };
    frame(view, zoom, {drawn_in(0), drawn_in(1)});
  }

  static void pan(Workspace& w, const Command& c) {
    View& view = w.view_;
    const auto by = [&](const Axis& axis, size_t i) {
      return parse_number("a distance", c[i], -INFINITY, INFINITY) / axis.step;
    };
    frame(view, view.zoom, {view.offset[0] + by(view.plane->x, 1), view.offset[1] + by(view.plane->y, 2)});
  }

  static bool switched(const Command& c, size_t at, bool now) {
    const size_t choice = c.size() > at ? parse_choice("a switch", c[at], {"off", "on", "toggle"}) : 1;
    return choice == 2 ? !now : choice == 1;
  }

  static void show(Workspace& w, const Command& c) {
    bool& shown = w.view_.layers.at(parse_choice("a layer", c[1], kLayerNames));
    shown = switched(c, 2, shown);
  }

  static void theme(Workspace& w, const Command& c) {
    const size_t choice = parse_choice("the theme", c[1], {"dark", "light", "toggle"});
    w.view_.theme = static_cast<ThemeKind>(choice == 2 ? 1 - static_cast<size_t>(w.view_.theme) : choice);
  }

  static void truth(Workspace& w, const Command& c) {
    w.use_truth(c.size() > 1 ? std::optional(find_column(w.job_->data().table(), c[1])) : std::nullopt, true);
  }

  static void colour(Workspace& w, const Command& c) {
    const size_t choice = parse_choice("the colouring", c[1], {"cluster", "truth", "toggle"});
    const bool by_truth = choice == 2 ? !w.view_.colour_by_truth : choice == 1;
    if (by_truth && !w.view_.classes)
      throw InputError("no classes are chosen. Choose a text column as the truth first.");
    w.view_.colour_by_truth = by_truth;
  }

  // One layer at a time: the list of keys, then a message, then whatever is running.
  static void dismiss(Workspace& w, const Command& /*c*/) {
    if (w.view_.shows(Layer::keys)) {
      w.view_.layers[static_cast<size_t>(Layer::keys)] = false;
    } else if (w.problem_) {
      w.problem_.reset();
    } else {
      w.cancel();
    }
  }

  static void for_host(Workspace& w, const Command& c) {
    if (!w.host) throw InputError(fmt::format("{} needs a window, or kstep render.", c[0]));
    w.host(c);
  }

  static std::vector<CommandSpec> table() {
    using W = Workspace&;
    using C = const Command&;
    constexpr size_t kAny = SIZE_MAX;
    return {
        {"open", "DATA [OPTIONS]", 1, kAny, Scope::anywhere, open},
        {"set", "OPTIONS", 1, kAny, Scope::anywhere, set},
        {"reseed", "", 0, 0, Scope::view, reseed},
        {"step", "[N]", 0, 1, Scope::run, [](W w, C c) { w.player_.move(step_count(c)); }},
        {"back", "[N]", 0, 1, Scope::run, [](W w, C c) { w.player_.move(-step_count(c)); }},
        {"seek", "N", 1, 1, Scope::run,
         [](W w, C c) { w.player_.seek({static_cast<size_t>(step_count(c))}); }},
        {"goto", "start|end|ITERATION|em:ITERATION", 1, 1, Scope::run, go_to},
        {"play", "[on|off|toggle]", 0, 1, Scope::run,
         [](W w, C c) { switched(c, 1, w.player_.playing()) ? w.player_.play() : w.player_.pause(); }},
        {"pause", "", 0, 0, Scope::run, [](W w, C) { w.player_.pause(); }},
        {"speed", "HALF-STEPS-A-SECOND|max|faster|slower", 1, 1, Scope::anywhere, speed},
        {"cancel", "", 0, 0, Scope::anywhere, [](W w, C) { w.cancel(); }},
        {"dismiss", "", 0, 0, Scope::anywhere, dismiss},
        {"axes", "X Y|pca", 1, 2, Scope::run, axes},
        {"zoom", "FACTOR [X Y]", 1, 3, Scope::view, zoom},
        {"pan", "DX DY", 2, 2, Scope::view, pan},
        {"look", "X Y", 2, 2, Scope::view,
         [](W w, C c) { frame(w.view_, w.view_.zoom, offset_of_place(*w.view_.plane, c[1], c[2])); }},
        {"fit", "", 0, 0, Scope::view, [](W w, C) { frame(w.view_, 1, {}); }},
        {"aspect", "auto|equal|stretch", 1, 1, Scope::anywhere,
         [](W w, C c) {
           w.view_.aspect = static_cast<Aspect>(parse_choice("the aspect", c[1], kAspectNames));
         }},
        {"theme", "dark|light|toggle", 1, 1, Scope::anywhere, theme},
        {"show", join(kLayerNames, "|") + " [on|off|toggle]", 1, 2, Scope::anywhere, show},
        {"truth", "[COLUMN]", 0, 1, Scope::run, truth},
        {"colour", "cluster|truth|toggle", 1, 1, Scope::run, colour},
        {"sweep", "FIRST..LAST", 1, 1, Scope::run, [](W w, C c) { w.start_sweep(parse_k_range(c[1])); }},
        {"export", "labels|model|scaled FILE", 2, 2, Scope::run,
         [](W w, C c) {
           w.start_export(static_cast<ExportKind>(parse_choice("an export", c[1], kExportNames)), c[2]);
         }},
        {"say", "TEXT", 1, 1, Scope::anywhere, [](W w, C c) { w.notice_ = c[1]; }},
        {"screenshot", "FILE.png", 1, 1, Scope::anywhere, for_host},
        {"wait", "[SECONDS]", 0, 1, Scope::anywhere, for_host},
        {"stats", "", 0, 0, Scope::anywhere, for_host},
        {"quit", "", 0, 0, Scope::anywhere, for_host},
    };
  }
};

const std::vector<CommandSpec>& command_specs() {
  static const std::vector<CommandSpec> specs = Commands::table();
  return specs;
}

const CommandSpec& find_command(const Command& command) {
  std::vector<std::string> names;
  for (const CommandSpec& spec : command_specs()) names.push_back(spec.name);
  const CommandSpec& spec = command_specs()[parse_choice("a command", command.at(0), names)];
  if (command.size() - 1 < spec.least_arguments || command.size() - 1 > spec.most_arguments) {
    throw InputError(fmt::format("{} has the wrong number of arguments. Write: {}", spec.name,
                                 trim(spec.name + " " + spec.usage)));
  }
  return spec;
}

}  // namespace kstep
