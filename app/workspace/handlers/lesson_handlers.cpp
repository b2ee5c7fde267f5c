// The commands that turn a lesson's pages, and the giving of the pages' own commands.
#include <fmt/format.h>

#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

void turn_to(Workspace& workspace, size_t page) {
  LessonPlayer& lesson = *workspace.lesson();
  workspace.stop_computing();
  workspace.notifications().clear_problem();
  if (page > 0) workspace.autosaver().withdraw_offer();
  const View before = workspace.view();
  View& view = workspace.view_state().view();
  if (const Snapshot* state = lesson.turn_to(page)) {
    workspace.restore(copy_of(*state));
  } else {
    view = View();
    view.panes[0].plane = before.main_pane().plane;
    if (workspace.job() != nullptr) workspace.compare_with(nullptr);
    workspace.document().set_breakpoints(kUsualBreakpoints);
    workspace.player().set_speed(kUsualSpeed);
  }
  // The theme and the controls are chosen for the room, so they last from page to page.
  view.theme = before.theme;
  for (const Layer layer : {Layer::controls, Layer::labels}) view.show(layer, before.shows(layer));
  const Lesson& text = lesson.lesson();
  view.slide = std::make_shared<Slide>(Slide{.title = text.title,
                                             .heading = text.pages[page].heading,
                                             .text = text.pages[page].text,
                                             .has_markup = text.has_markup,
                                             .page = page,
                                             .pages = text.pages.size()});
}

// Once a page is complete, its own commands cannot be undone. Only the user's changes from before the turn
// can.
void restart_history(Workspace& workspace) {
  if (workspace.lesson()->busy()) return;
  workspace.document().restart_history(workspace.lesson()->take_kept_for_undo());
  if (workspace.document().can_undo()) workspace.notifications().say("Ctrl+Z brings back your changes");
}

// A page starts from where the one before it ended. What the user has made since is left to undo, and is
// also set aside, because the next turn empties the undo history.
void turn_from_users_changes(Workspace& workspace, size_t page) {
  LessonPlayer& lesson = *workspace.lesson();
  if (!lesson.busy() && workspace.document().needs_save_prompt()) {
    lesson.keep_for_undo(workspace.player().selection());
    workspace.set_aside(workspace.command_source());
  }
  turn_to(workspace, page);
  restart_history(workspace);
}

void end_page(Workspace& workspace, size_t page) {
  LessonPlayer& lesson = *workspace.lesson();
  Document& document = workspace.document();
  lesson.end_page(page, workspace.snapshot());
  document.mark_saved(document.version(), "");  // the lesson can make it all again
  const std::vector<Lesson::Page>& pages = lesson.lesson().pages;
  if (const std::optional<Lesson::Mistake>& mistake = pages[page].mistake) {
    lesson.interrupt();
    workspace.notifications().report(
        std::make_exception_ptr(InputError(mistake->place + ": " + mistake->message)));
  }
  restart_history(workspace);
  // The author should learn of a mistake on the first page, and not in front of a class.
  const auto faulty =
      std::ranges::find_if(pages, [](const Lesson::Page& each) { return each.mistake.has_value(); });
  if (page == 0 && faulty != pages.end()) {
    workspace.notifications().say(fmt::format("Page {} has a mistake: {}", faulty - pages.begin() + 1,
                                              as_flags(faulty->mistake->message)));
  }
}

// The position in the gallery of the lesson that follows one that has been read to its end.
std::optional<size_t> following_lesson(const Workspace& workspace) {
  const std::optional<LessonPlayer>& lesson = workspace.lesson();
  if (!lesson || lesson->page() + 1 < lesson->lesson().pages.size()) return std::nullopt;
  const auto finished = std::ranges::find(gallery(), lesson->lesson().location, &GalleryEntry::location);
  if (finished == gallery().end()) return std::nullopt;  // it is the lecturer's own
  return static_cast<size_t>(finished - gallery().begin() + 1) % gallery().size();
}

void go_forward(Workspace& workspace) {
  View& view = workspace.view_state().view();
  const std::optional<LessonPlayer>& lesson = workspace.lesson();
  if (view.shows(Layer::lessons)) {
    workspace.execute(cmd::Open{gallery()[view.offered_lesson].location()}, workspace.command_source());
  } else if (!lesson) {
    workspace.execute(cmd::StepBy{1}, workspace.command_source());
  } else if (const std::optional<size_t> following = following_lesson(workspace)) {
    view.offered_lesson = *following;
    view.show(Layer::lessons, true);
  } else if (lesson->page() + 1 < lesson->lesson().pages.size()) {
    turn_from_users_changes(workspace, lesson->page() + 1);
  }
}

void go_back(Workspace& workspace) {
  View& view = workspace.view_state().view();
  if (view.shows(Layer::lessons) && following_lesson(workspace) == view.offered_lesson) {
    view.show(Layer::lessons, false);
  } else if (view.shows(Layer::lessons)) {
    view.offered_lesson = (view.offered_lesson + gallery().size() - 1) % gallery().size();
  } else if (!workspace.lesson()) {
    workspace.execute(cmd::StepBy{-1}, workspace.command_source());
  } else {
    turn_from_users_changes(workspace, std::max<size_t>(workspace.lesson()->page(), 1) - 1);
  }
}

// All that a clicker needs: pages in a lesson, half-steps outside one, and a way through the gallery.
void apply(Workspace& workspace, const cmd::TurnPage& turn) {
  turn.direction == cmd::Direction::next ? go_forward(workspace) : go_back(workspace);
}

void apply(Workspace& workspace, const cmd::GoToPage& go) {
  if (!workspace.lesson()) throw InputError("no lesson is open. Press F2 for the gallery.");
  const size_t count = workspace.lesson()->lesson().pages.size();
  if (go.number > count)
    throw InputError(fmt::format("there is no page {}. Choose from 1 to {}, or end.", *go.number, count));
  turn_from_users_changes(workspace, go.number.value_or(count) - 1);
  workspace.lesson()->skip_playing();
}

void apply(Workspace& workspace, const cmd::LeaveLesson& /*command*/) { workspace.leave_lesson(); }

}  // namespace

void handle(Workspace& workspace, const LessonCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

void start_lesson(Workspace& workspace, Lesson lesson) {
  workspace.lesson().emplace(std::move(lesson));
  turn_to(workspace, 0);
}

void advance_lesson(Workspace& workspace) {
  std::optional<LessonPlayer>& lesson = workspace.lesson();
  while (lesson && lesson->busy()) {
    if (workspace.notifications().problem()) {
      workspace.notifications().locate_problem(lesson->place());
      // The page ends at its mistake, so that the pages after it still work.
      if (workspace.job() != nullptr) lesson->end_page(lesson->page_under_way(), workspace.snapshot());
      return lesson->interrupt();
    }
    if (workspace.is_computing() || workspace.findings().pending() || workspace.player().playing()) return;
    const LessonPlayer::Item item = lesson->take_item();
    if (!item.line) {
      end_page(workspace, item.page);
      continue;
    }
    workspace.execute(item.line->command, CommandSource::lesson);
    if (item.skips_playing && workspace.player().playing()) workspace.player().skip_playing();
    if (workspace.job() != nullptr) workspace.follow_cursor();
  }
}

}  // namespace kstep
