// The commands that change the data. The fit goes on from the present model, as a new run.
#include <cmath>

#include "app/workspace/commands.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/formats/builtin/generators.h"

namespace kstep {
namespace {

using Place = BrushStroke::Place;

std::vector<Place> places_in(const Command& c, size_t first) {
  require_usage((c.size() - first) % 2 == 0, c);
  std::vector<Place> places;
  for (size_t at = first; at < c.size(); at += 2) {
    places.push_back({parse_number("a coordinate", c[at], -INFINITY, INFINITY),
                      parse_number("a coordinate", c[at + 1], -INFINITY, INFINITY)});
  }
  return places;
}

Place radii_in(const Command& c, size_t at) {
  return {parse_number("a radius", c[at], 1e-300, INFINITY),
          parse_number("a radius", c[at + 1], 1e-300, INFINITY)};
}

}  // namespace

// A struct only so that the workspace can let all of them in at once.
struct PaintCommands {
  static void paint(Workspace& w, BrushStroke stroke) {
    require_paintable(*w.job(), stroke.added.size());
    if (w.view_.blank == Blank::all && !stroke.erases) stroke.erases = [](const Place&) { return true; };
    const bool was_playing = w.player_.playing();
    w.player_.pause();
    w.loader_.submit([&w, job = w.player_.run().job, step = w.player_.step(), plane = w.view_.plane,
                      stroke = std::move(stroke), adapt = w.adapt_device,
                      was_playing](const Worker::Context& context) {
      context.reply([&w, step, was_playing,
                     run = painted_run(*job, *step->model, *plane, stroke, adapt, context.progress)] {
        if (!run) {
          w.notice_ = "There was no point there to erase";
          return;
        }
        const Tool tool = w.view_.tool;
        w.view_.probe.reset();
        w.change(with_painting(w.player_.selection(), *run));
        w.hand_made_ = true;
        w.use_tool(tool);
        if (step->labelling) w.player_.move(1);
        if (was_playing) w.player_.play();
      });
    });
  }

  static void spray(Workspace& w, const Command& c) {
    const uint64_t count = parse_count("the number of points", c[1], 1, 100000);
    const Place deviations = radii_in(c, 4);
    const Place middle = places_in({c[0], c[2], c[3]}, 1)[0];
    const Random random(w.job()->data().table().rows);
    BrushStroke stroke;
    for (uint64_t i = 0; i < count; ++i) {
      const Place z = normal_pair(random, i);
      stroke.added.push_back({middle[0] + z[0] * deviations[0], middle[1] + z[1] * deviations[1]});
    }
    paint(w, std::move(stroke));
  }

  static void erase(Workspace& w, const Command& c) {
    // Data of one column has no second coordinate, and is erased all the way up.
    paint(w,
          {{},
           [radii = radii_in(c, 1), path = places_in(c, 3), flat = w.job()->data().d() == 1](const Place& p) {
             return std::ranges::any_of(path, [&](const Place& q) {
               return std::hypot((p[0] - q[0]) / radii[0], flat ? 0 : (p[1] - q[1]) / radii[1]) <= 1;
             });
           }});
  }

  static std::vector<CommandSpec> table() {
    return {
        {"dot", "X Y [X Y …]", 2, SIZE_MAX, Scope::run,
         [](Workspace& w, const Command& c) { paint(w, {places_in(c, 1)}); }},
        {"spray", "COUNT X Y X-DEVIATION Y-DEVIATION", 5, 5, Scope::run, spray},
        {"erase", "X-RADIUS Y-RADIUS X Y [X Y …]", 4, SIZE_MAX, Scope::run, erase},
    };
  }
};

std::vector<CommandSpec> paint_commands() { return PaintCommands::table(); }

}  // namespace kstep
