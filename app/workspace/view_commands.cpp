// The commands that change what is shown and what is explained. None of them touches a run.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/workspace/commands.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {

// A struct only so that the workspace can let all of them in at once.
struct ViewCommands {
  static void show_principal_plane(Workspace& w) {
    if (w.job()->data().d() < 3)
      throw InputError("principal components need three or more columns. This view shows all there is.");
    w.chores_.submit([&w, job = w.player_.run().job](const Worker::Context& context) {
      context.reply([&w, job, plane = principal_plane_of(*job, context.progress)] {
        if (job->dataset == w.job()->dataset) w.show_plane(plane);
      });
    });
  }

  static void axes(Workspace& w, const Command& c) {
    if (c.size() == 2) {
      parse_choice("axes with one argument", c[1], {"pca"});
      show_principal_plane(w);
      return;
    }
    const Dataset& data = w.job()->data();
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
    return {coordinate_on(plane.x, x) - plane.x.middle(), coordinate_on(plane.y, y) - plane.y.middle()};
  }

  static void zoom(Workspace& w, const Command& c) {
    if (c.size() == 3) throw InputError("zoom needs both X and Y, or neither. Write: zoom FACTOR [X Y]");
    View& view = w.view_;
    const double zoom =
        std::clamp(view.zoom * parse_number("the factor", c[1], 1e-16, 1e16), kLeastZoom, kMostZoom);
    const std::array<double, 2> anchor =
        c.size() > 2 ? offset_of_place(*view.plane, c[2], c[3]) : view.offset;
    const auto drawn_in = [&](size_t i) {
      return anchor[i] + (view.offset[i] - anchor[i]) * view.zoom / zoom;
    };
    frame(view, zoom, {drawn_in(0), drawn_in(1)});
  }

  static void fit_view(Workspace& w, const Command& /*c*/) {
    frame(w.view_, 1, {});
    const Plane& shown = *w.view_.plane;
    if (shown.x.column < 0 || w.job()->data().d() > 2) return;
    // Painting leaves the frame as it was, and so points may lie beyond it.
    const Plane fitted = column_plane(w.job()->data(), static_cast<size_t>(shown.x.column),
                                      static_cast<size_t>(std::max(0, shown.y.column)));
    if (!frame_alike(shown, fitted)) w.show_plane(std::make_shared<Plane>(fitted));
  }

  static void pan(Workspace& w, const Command& c) {
    View& view = w.view_;
    const auto by = [&](const Axis& axis, size_t i) {
      return parse_number("a distance", c[i], -INFINITY, INFINITY) / axis.step;
    };
    frame(view, view.zoom, {view.offset[0] + by(view.plane->x, 1), view.offset[1] + by(view.plane->y, 2)});
  }

  static void show(Workspace& w, const Command& c) {
    const auto layer = static_cast<Layer>(parse_choice("a layer", c[1], kLayerNames));
    const bool shown = switched(c, 2, w.view_.shows(layer));
    w.view_.show(layer, shown);
    if (!shown || w.job() == nullptr) return;
    if (layer == Layer::generator && !w.job()->dataset->generator)
      w.notice_ = "Only generated Gaussians have true components to show";
    if (layer == Layer::spokes && w.job()->data().n() > kMostSpokes)
      w.notice_ = "Lines to the centroids are for up to " + counted(kMostSpokes, "point");
  }

  static void theme(Workspace& w, const Command& c) {
    const size_t choice = parse_choice("the theme", c[1], {"dark", "light", "toggle"});
    w.view_.theme = static_cast<ThemeKind>(choice == 2 ? 1 - static_cast<size_t>(w.view_.theme) : choice);
  }

  static void truth(Workspace& w, const Command& c) {
    w.use_truth(c.size() > 1 ? std::optional(find_column(w.job()->data().table(), c[1])) : std::nullopt,
                true);
  }

  // With "toggle" after it, a colouring gives way to that by cluster if it is on already.
  static void colour(Workspace& w, const Command& c) {
    View& view = w.view_;
    auto colouring = static_cast<Colouring>(parse_choice("the colouring", c[1], kColouringNames));
    if (!switched(c, 2, view.colouring == colouring)) colouring = Colouring::cluster;
    if (colouring == Colouring::truth && !view.classes)
      throw InputError("no classes are chosen. Choose a text column as the truth first.");
    if (colouring == Colouring::responsibility && !view.selected) select(w, {"select", "next"});
    view.colouring = colouring;
  }

  static size_t id_in(const Workspace& w, const Command& c, size_t at) {
    return w.player_.step()->model->id(cluster_in(c, at, w));
  }

  static void select(Workspace& w, const Command& c) {
    View& view = w.view_;
    const Model& model = *w.player_.step()->model;
    if (c[1] == "none") {
      w.deselect();
    } else if (c[1] == "next" || c[1] == "previous") {
      const size_t k = model.k();
      const size_t from =
          model.index_of(view.selected.value_or(SIZE_MAX)).value_or(c[1] == "next" ? k - 1 : 0);
      view.selected = model.id((from + (c[1] == "next" ? 1 : k - 1)) % k);
    } else {
      view.selected = id_in(w, c, 1);
    }
  }

  static void solo(Workspace& w, const Command& c) {
    View& view = w.view_;
    const size_t id = c.size() == 1 && view.solo && !view.selected ? *view.solo : id_in(w, c, 1);
    view.solo = view.solo == id ? std::nullopt : std::optional(id);
  }

  static void hide(Workspace& w, const Command& c) {
    View& view = w.view_;
    if (c.size() > 1 && c[1] == "none") {
      view.hidden.clear();
    } else if (const size_t id = id_in(w, c, 1); view.hidden.erase(id) == 0) {
      view.hidden.insert(id);
    }
    view.solo.reset();
  }

  static void rows(Workspace& w, const Command& c) {
    const bool on = switched(c, 1, w.view_.rings_rows);
    if (on) cluster_in({}, 0, w);
    w.view_.rings_rows = on;
  }

  // Goes to a half-step that has been taken, and shows the rows of the cluster that its event concerns.
  static void event(Workspace& w, const Command& c) {
    const size_t position = parse_count("the half-step", c[1], 0, w.player_.steps().size() - 1);
    w.player_.seek({position});
    const std::vector<Event>& events = w.player_.step()->events;
    if (c.size() == 2 && events.empty()) return;
    w.view_.selected = c.size() > 2 ? id_in(w, c, 2) : events[0].cluster;
    w.view_.rings_rows = true;
    w.player_.set_hit({});  // its card would cover the rows
  }

  static void probe(Workspace& w, const Command& c) {
    std::optional<uint64_t> row;
    if (c[1] != "none")
      require_point(row.emplace(parse_count("the row (or none)", c[1], 0, kMaxRows)), w.job()->data());
    w.view_.probe = row;
    w.pick_.reset();
  }

  // About a place, and as far as the radii reach; they are a fiftieth of the view unless they are given.
  static PickRequest aim_of(const View& view, const Command& c, bool pins) {
    constexpr uint32_t kBins = 32;
    require_usage(c.size() == 3 || c.size() == 5, c);
    Viewport window{view.plane, {}, {}, kBins, kBins};
    for (size_t i = 0; i < 2; ++i) {
      const Axis& axis = i == 0 ? view.plane->x : view.plane->y;
      const double middle = std::clamp(coordinate_on(axis, c[1 + i]), -4 * kMaxStored, 4 * kMaxStored);
      const double radius = c.size() == 5
                                ? parse_number("a radius", c[3 + i], 0, INFINITY) / std::abs(axis.step)
                                : (axis.high - axis.low) / view.zoom / 50;
      const double reach = std::clamp(radius, 1e-7 * std::abs(middle) + 1e-30, 1e30);
      window.origin[i] = static_cast<float>(middle - reach);
      window.bins_per_unit[i] = static_cast<float>(kBins / (2 * reach));
    }
    return {window, pins};
  }

  static void hover(Workspace& w, const Command& c) {
    if (w.pick_ && w.pick_->pins) return;
    w.pick_ = c.size() == 1 ? std::nullopt : std::optional(aim_of(w.view_, c, false));
  }

  // One thing at a time, from what lies on top down to the selection.
  static void dismiss(Workspace& w, const Command& /*c*/) {
    View& view = w.view_;
    if (const std::optional<Layer> cover = view.cover()) {
      view.show(*cover, false);
    } else if (w.draft_) {
      w.draft_.reset();
    } else if (w.problem_) {
      w.problem_.reset();
    } else if (!w.settled() || w.player_.playing()) {
      w.cancel();
    } else if (w.player_.hit()) {
      w.player_.set_hit({});
    } else if (w.save_manager_.has_abandoned()) {
      w.save_manager_.autosave()->ignore_abandoned();
    } else if (view.tool != Tool::pointer || view.picks > 0) {
      w.use_tool(Tool::pointer);
      view.picks = 0;
    } else if (view.probe) {
      view.probe.reset();
    } else {
      w.deselect();
    }
  }

  static std::vector<CommandSpec> table() {
    using W = Workspace&;
    using C = const Command&;
    return {
        {"dismiss", "", 0, 0, Scope::anywhere, dismiss},
        {"axes", "X Y|pca", 1, 2, Scope::run, axes},
        {"zoom", "FACTOR [X Y]", 1, 3, Scope::view, zoom},
        {"pan", "DX DY", 2, 2, Scope::view, pan},
        {"look", "X Y", 2, 2, Scope::view,
         [](W w, C c) { frame(w.view_, w.view_.zoom, offset_of_place(*w.view_.plane, c[1], c[2])); }},
        {"fit", "", 0, 0, Scope::view, fit_view},
        {"aspect", "auto|equal|stretch", 1, 1, Scope::anywhere,
         [](W w, C c) {
           w.view_.aspect = static_cast<Aspect>(parse_choice("the aspect", c[1], kAspectNames));
         }},
        {"theme", "dark|light|toggle", 1, 1, Scope::anywhere, theme},
        {"show", join(kLayerNames, "|") + " [on|off|toggle]", 1, 2, Scope::anywhere, show},
        {"truth", "[COLUMN]", 0, 1, Scope::run, truth},
        {"colour", join(kColouringNames, "|") + " [on|off|toggle]", 1, 2, Scope::run, colour},
        {"select", "CLUSTER|next|previous|none", 1, 1, Scope::run, select},
        {"solo", "[CLUSTER]", 0, 1, Scope::run, solo},
        {"hide", "[CLUSTER|none]", 0, 1, Scope::run, hide},
        {"rows", "[on|off|toggle]", 0, 1, Scope::run, rows},
        {"event", "HALF-STEP [CLUSTER]", 1, 2, Scope::run, event},
        {"probe", "ROW|none", 1, 1, Scope::run, probe},
        {"pick", "X Y [X-RADIUS Y-RADIUS]", 2, 4, Scope::run,
         [](W w, C c) { w.pick_ = aim_of(w.view_, c, true); }},
        {"hover", "[X Y [X-RADIUS Y-RADIUS]]", 0, 4, Scope::view, hover},
    };
  }
};

std::vector<CommandSpec> view_commands() { return ViewCommands::table(); }

}  // namespace kstep
