// The commands for lessons, and those that show a start being made.
#include <fmt/format.h>

#include "app/workspace/commands.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {

void Workspace::begin_lesson(Lesson lesson) {
  lesson_player_.emplace(std::move(lesson));
  turn_to(0);
}

void Workspace::turn_to(size_t page) {
  drop_tasks();
  problem_.reset();
  if (page > 0 && save_manager_.has_abandoned()) save_manager_.autosave()->ignore_abandoned();
  const View shown = view_;
  if (const Snapshot* state = lesson_player_->turn_to(page)) {
    restore(copy_of(*state), "");
  } else {
    view_ = {shown.plane};
    player_.breakpoints = kUsualBreakpoints;
    player_.set_speed(kUsualSpeed);
  }
  // These suit the room, and not the page.
  view_.theme = shown.theme;
  for (const Layer layer : {Layer::controls, Layer::labels}) view_.show(layer, shown.shows(layer));
  const Lesson& lesson = lesson_player_->lesson();
  view_.slide =
      std::make_shared<Slide>(Slide{lesson.title, lesson.pages[page].text, page, lesson.pages.size()});
}

void Workspace::follow_lesson() {
  while (lesson_player_ && lesson_player_->busy() && (problem_ || (is_done() && !player_.playing()))) {
    if (problem_) {
      problem_->message = fmt::format("{}: {}", lesson_player_->place(), problem_->message);
      // The page ends at its mistake, so that those after it still work.
      if (job() != nullptr) lesson_player_->end_page(lesson_player_->page_under_way(), snapshot());
      lesson_player_->interrupt();
    } else if (const LessonPlayer::Cue cue = lesson_player_->take_cue(); cue.line.command.empty()) {
      lesson_player_->end_page(cue.page, snapshot());
      save_manager_.begin("", stamp());  // what a lesson does can be done again
      hand_made_ = false;
      undone_to_.clear();
    } else {
      perform(cue.line.command);
      if (cue.hurried && player_.playing()) player_.hurry();
      if (job() != nullptr) follow_step();
    }
    ++revision_;
  }
}

// A struct only so that the workspace can let all of them in at once.
struct TeachingCommands {
  // The lesson that follows one that has been read to its end. A lecturer's own has none.
  static std::optional<size_t> sequel(const Workspace& w) {
    if (!w.lesson_player_ || w.lesson_player_->page() + 1 < w.lesson_player_->lesson().pages.size())
      return std::nullopt;
    const auto names_it = [&](const GalleryEntry& entry) {
      return "lesson:" + entry.name == w.lesson_player_->lesson().location;
    };
    const auto finished = std::ranges::find_if(gallery(), names_it);
    if (finished == gallery().end()) return std::nullopt;
    return static_cast<size_t>(finished - gallery().begin() + 1) % gallery().size();
  }

  // All that a clicker needs: pages in a lesson, half-steps outside one, and a way through the gallery.
  static void next(Workspace& w, const Command& /*c*/) {
    if (w.view_.shows(Layer::lessons))
      return w.execute({"open", "lesson:" + gallery()[w.view_.offered_lesson].name});
    if (!w.lesson_player_) return w.perform({"step"});
    if (const std::optional<size_t> offered = sequel(w)) {
      w.view_.offered_lesson = *offered;
      w.view_.show(Layer::lessons, true);
    } else if (w.lesson_player_->page() + 1 < w.lesson_player_->lesson().pages.size()) {
      w.turn_to(w.lesson_player_->page() + 1);
    }
  }

  static void previous(Workspace& w, const Command& /*c*/) {
    if (w.view_.shows(Layer::lessons) && sequel(w) == w.view_.offered_lesson) {
      w.view_.show(Layer::lessons, false);
    } else if (w.view_.shows(Layer::lessons)) {
      w.view_.offered_lesson = (w.view_.offered_lesson + gallery().size() - 1) % gallery().size();
    } else if (!w.lesson_player_) {
      w.perform({"back"});
    } else {
      w.turn_to(std::max<size_t>(w.lesson_player_->page(), 1) - 1);
    }
  }

  static void page(Workspace& w, const Command& c) {
    if (!w.lesson_player_) throw InputError("no lesson is open. Press F2 for the gallery.");
    const size_t count = w.lesson_player_->lesson().pages.size();
    w.turn_to((c[1] == "end" ? count : parse_count("the page (or end)", c[1], 1, count)) - 1);
    w.lesson_player_->hurry();
  }

  static void leave(Workspace& w, const Command& /*c*/) {
    w.lesson_player_.reset();
    w.view_.slide.reset();
  }

  static void picks(Workspace& w, const Command& c) {
    const Run& run = w.player_.run();
    const size_t k = w.player_.step()->model->k();
    if (k == 1)
      throw InputError("one centre is picked at random, so there is nothing to show. Add another first.");
    const Step& start = *run.steps()[0];
    if (run.job->plan.starts[0].method != Start::Method::kmeans_plus_plus || !start.edit.empty() ||
        start.model->k() != k || (run.steps().size() == 1 && !run.repeatable)) {
      FitOptions options = run.job->spelled_out();
      std::tie(options.init, options.k, options.restarts) = std::tuple(kStartNames[0], k, 1);
      w.load(std::move(options), Workspace::Renewal::start);
      return w.perform(c);
    }
    w.player_.seek({0});
    w.use_tool(Tool::pointer);
    w.view_.picks = 1;
  }

  static void tool(Workspace& w, const Command& c) {
    auto chosen = static_cast<Tool>(parse_choice("the tool", c[1], kToolNames));
    if (!switched(c, 2, w.view_.tool == chosen)) chosen = Tool::pointer;
    if (chosen > Tool::place) require_paintable(*w.job(), 0);
    const bool stays_blank = w.view_.blank == Blank::all && chosen > Tool::place;
    w.use_tool(chosen);
    if (stays_blank) w.view_.blank = Blank::all;
    if (chosen != Tool::place) return;
    w.player_.seek({0});
    w.deselect();
    w.view_.picks = 0;
    w.view_.blank = Blank::centres;
  }

  static void sheet(Workspace& w, const Command& /*c*/) {
    tool(w, {"tool", "spray"});
    w.player_.pause();
    w.deselect();
    w.view_.probe.reset();
    w.view_.blank = Blank::all;
  }

  static std::vector<CommandSpec> table() {
    return {
        {"next", "", 0, 0, Scope::anywhere, next},
        {"previous", "", 0, 0, Scope::anywhere, previous},
        {"page", "N|end", 1, 1, Scope::anywhere, page},
        {"leave", "", 0, 0, Scope::anywhere, leave},
        {"picks", "", 0, 0, Scope::run, picks},
        {"tool", join(kToolNames, "|") + " [on|off|toggle]", 1, 2, Scope::run, tool},
        {"sheet", "", 0, 0, Scope::run, sheet},
    };
  }
};

std::vector<CommandSpec> teaching_commands() { return TeachingCommands::table(); }

}  // namespace kstep
