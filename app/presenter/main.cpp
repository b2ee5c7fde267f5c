// kstep-presenter: the canvas in a bare GLFW window, or on all of a monitor.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "app/canvas/canvas.h"
#include "app/canvas/self_test.h"
#include "app/workspace/actions.h"
#include "app/workspace/launch.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// At this height the type has its usual size, which makes the smallest 24 px at 1080p.
constexpr float kDesignHeight = 620;

std::span<GLFWmonitor*> monitors() {
  int count = 0;
  GLFWmonitor** first = glfwGetMonitors(&count);
  return {first, static_cast<size_t>(count)};
}

// The number of the monitor that has this place from the left, or of the last if there are fewer.
size_t monitor_from_left(size_t place) {
  std::vector<std::tuple<int, int, size_t>> corners;
  for (GLFWmonitor* monitor : monitors()) {
    auto& [x, y, number] = corners.emplace_back(0, 0, corners.size());
    glfwGetMonitorPos(monitor, &x, &y);
  }
  std::ranges::sort(corners);
  return corners.empty() ? 0 : std::get<2>(corners[std::min(place, corners.size()) - 1]);
}

// By its name, by its number, or by its place, as in "from-left:2". Both count from 1.
size_t monitor_named(const std::string& wanted) {
  if (constexpr std::string_view kPlace = "from-left:"; wanted.starts_with(kPlace))
    return monitor_from_left(parse_count("--monitor from-left", wanted.substr(kPlace.size()), 1, 99));
  std::vector<std::string> names;
  for (GLFWmonitor* monitor : monitors()) {
    const std::string number = std::to_string(names.size() + 1);
    if (wanted == number || wanted == glfwGetMonitorName(monitor)) return names.size();
    names.push_back(number + " (" + glfwGetMonitorName(monitor) + ")");
  }
  throw InputError(fmt::format("there is no monitor {}. Choose from: {}.", quote(wanted), join(names, ", ")));
}

struct Host {
  Workspace workspace{glfwPostEmptyEvent};
  std::optional<Canvas> canvas;

  size_t monitor = 0;
  int blank_frames = 0;  // that are still to be shown before it fills that monitor
  int requests_to_close = 0;
  std::array<int, 4> windowed{};  // where the window was, and its size

  static Host& of(GLFWwindow* window) { return *static_cast<Host*>(glfwGetWindowUserPointer(window)); }

  // Of the latest key.
  int modifiers = 0;
  bool awaits_character = true;

  void press(const std::string& key, bool shift_counts) {
    if (key == "Esc" && std::exchange(requests_to_close, 0) > 0)
      return workspace.execute(cmd::Say{"Staying open"});
    std::string name = (modifiers & GLFW_MOD_CONTROL) != 0 ? "Ctrl+" : "";
    if (shift_counts && (modifiers & GLFW_MOD_SHIFT) != 0) name += "Shift+";
    if (const std::optional<Command> command =
            clicker_command(key.empty() ? key : name + key, workspace.view()))
      return workspace.execute(*command);
    if (const Action* action = action_for_key(name + key)) workspace.execute(action->command);
    for (const Action& action : file_actions(workspace)) {
      if (std::ranges::count(action.keys, name + key) > 0) workspace.execute(action.command);
    }
  }

  // The first request waits for a file that is being written, and the second gives that file up.
  void ask_to_close() {
    if (++requests_to_close > 1) {
      workspace.execute(cmd::Cancel{});
    } else if (is_writing()) {
      workspace.execute(
          cmd::Say{"Closing once the file is written. Esc stays, and Ctrl+Q again gives it up"});
    }
  }
  bool is_writing() const { return workspace.tasks().exporting() || workspace.tasks().busy(TaskKind::save); }
  // It has no dialog in which to ask about unsaved work, so `quit` sets that aside for the next start to
  // offer.
  std::optional<int> exit_status() {
    if (requests_to_close > 0 && !is_writing()) workspace.execute(cmd::Quit{});
    return is_writing() ? std::nullopt : canvas->script_runner().exit_status();
  }

  // Some compositors fill only the monitor on which a window was last drawn, and do not move one that is full
  // screen. So the window first goes there, too small to be maximised, and `show_blank_frame` does the rest.
  void fill(GLFWwindow* window, size_t number) {
    if (glfwGetWindowMonitor(window) == nullptr && blank_frames == 0) {
      glfwGetWindowPos(window, &windowed[0], &windowed[1]);
      glfwGetWindowSize(window, &windowed[2], &windowed[3]);
    }
    const std::span<GLFWmonitor*> all = monitors();
    if (all.empty()) return;
    monitor = number % all.size();
    if (all.size() == 1) return enter_full_screen(window);
    constexpr int kInsetPx = 40;
    glfwGetMonitorPos(all[monitor], &windowed[0], &windowed[1]);
    windowed[0] += kInsetPx;
    windowed[1] += kInsetPx;
    glfwSetWindowMonitor(window, nullptr, windowed[0], windowed[1], 480, 270, 0);
    glfwSetWindowPos(window, windowed[0], windowed[1]);  // only this places a window that is still hidden
    blank_frames = 3;
  }

  void show_blank_frame(GLFWwindow* window, const Surface& surface) {
    Renderer::clear(surface, theme_of(workspace.view().theme));
    glfwSwapBuffers(window);
    if (--blank_frames == 0) enter_full_screen(window);
    glfwPollEvents();
  }

  void enter_full_screen(GLFWwindow* window) const {
    const std::span<GLFWmonitor*> all = monitors();
    if (monitor >= all.size()) return;  // it has been unplugged
    const GLFWvidmode* mode = glfwGetVideoMode(all[monitor]);
    glfwSetWindowMonitor(window, all[monitor], 0, 0, mode->width, mode->height, GLFW_DONT_CARE);
  }

  void toggle_full_screen(GLFWwindow* window) {
    if (glfwGetWindowMonitor(window) == nullptr) return fill(window, monitor);
    glfwSetWindowMonitor(window, nullptr, windowed[0], windowed[1], windowed[2], windowed[3], 0);
  }
};

// Keys that type no character, by their names in the table of actions.
std::string name_of_key(int key) {
  switch (key) {
    case GLFW_KEY_RIGHT: return "Right";
    case GLFW_KEY_LEFT: return "Left";
    case GLFW_KEY_UP: return "Up";
    case GLFW_KEY_DOWN: return "Down";
    case GLFW_KEY_DELETE: return "Del";
    case GLFW_KEY_PAGE_DOWN: return "PgDown";
    case GLFW_KEY_PAGE_UP: return "PgUp";
    case GLFW_KEY_HOME: return "Home";
    case GLFW_KEY_END: return "End";
    case GLFW_KEY_ESCAPE: return "Esc";
    case GLFW_KEY_F1: return "F1";
    case GLFW_KEY_F2: return "F2";
    default: return "";
  }
}

std::string upper(char c) { return {c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c}; }

struct Character {
  std::string name;  // empty unless it is one of ASCII
  bool is_by_place = false;
};

// What a key types on the present layout. One that types a letter of another script, as on a Russian layout,
// counts as the key in its place on a US keyboard, by which GLFW numbers the keys.
Character character_of_key(int key, int scancode) {
  constexpr unsigned char kFirstByteOfGreek = 0xCD;  // in UTF-8; the Latin letters come before it
  const char* typed = glfwGetKeyName(key, scancode);
  const auto first_byte = static_cast<unsigned char>(typed != nullptr ? *typed : 0);
  if (first_byte >= kFirstByteOfGreek && key > GLFW_KEY_SPACE && key <= GLFW_KEY_GRAVE_ACCENT)
    return {{static_cast<char>(key)}, true};
  return {first_byte > ' ' && first_byte < 0x80 ? upper(*typed) : ""};
}

// Most keys act by the character that they then type, which depends on Shift and AltGr. With Ctrl there is
// none.
void on_key(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
  if (action == GLFW_RELEASE) return;
  Host& host = Host::of(window);
  const bool has_control = (modifiers & GLFW_MOD_CONTROL) != 0;
  const Character character = character_of_key(key, scancode);
  host.modifiers = modifiers;
  host.awaits_character = character.name.empty() || !(has_control || character.is_by_place);
  const std::string name = host.awaits_character ? name_of_key(key) : character.name;
  host.press(name, true);
  if (action != GLFW_PRESS) return;
  if (key == GLFW_KEY_F5 || key == GLFW_KEY_F11) host.toggle_full_screen(window);
  if (key == GLFW_KEY_F6) host.fill(window, host.monitor + 1);
  if (has_control && name == "Q") host.ask_to_close();
}

void listen(GLFWwindow* window) {
  glfwSetKeyCallback(window, on_key);
  glfwSetWindowCloseCallback(window, [](GLFWwindow* w) { Host::of(w).ask_to_close(); });
  glfwSetCharCallback(window, [](GLFWwindow* w, unsigned int code) {
    const auto character = static_cast<char>(code);
    if (code < 128 && Host::of(w).awaits_character)
      Host::of(w).press(code == ' ' ? "Space" : upper(character), std::isalpha(character) != 0);
  });
  glfwSetCursorPosCallback(window, [](GLFWwindow* w, double x, double y) {
    int width = 0;
    int width_px = 0;
    glfwGetWindowSize(w, &width, nullptr);
    glfwGetFramebufferSize(w, &width_px, nullptr);
    Host::of(w).canvas->move_pointer(Vec2{x, y} * (static_cast<double>(width_px) / std::max(width, 1)));
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int held) {
    if (button != GLFW_MOUSE_BUTTON_LEFT) return;
    Host::of(w).canvas->set_button(action == GLFW_PRESS, {.shift = (held & GLFW_MOD_SHIFT) != 0,
                                                          .control = (held & GLFW_MOD_CONTROL) != 0});
  });
  glfwSetScrollCallback(window, [](GLFWwindow* w, double, double notches) {
    Host::of(w).canvas->turn_wheel(static_cast<float>(notches));
  });
  glfwSetDropCallback(window, [](GLFWwindow* w, int, const char** paths) {
    Host::of(w).workspace.execute(cmd::Open{paths[0]});
  });
}

// The window is hidden at first.
GLFWwindow* open_window(Size size) {
  GLFWwindow* window = nullptr;
  if (glfwInit() == GLFW_TRUE) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // the lecturer may be typing on the other screen
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    // By these names a desktop finds kstep.desktop, and with it the icon.
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "kstep");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "kstep");
#ifdef GLFW_WAYLAND_APP_ID  // from GLFW 3.4 on
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "kstep");
#endif
    window = glfwCreateWindow(size.width, size.height, "kstep", nullptr, nullptr);
  }
  if (window == nullptr) {
    const char* cause = nullptr;
    glfwGetError(&cause);
    throw MachineError(fmt::format(
        "no window with OpenGL 3.3 could be opened ({}). Check DISPLAY, which under Wayland needs XWayland, "
        "update the graphics driver, or set LIBGL_ALWAYS_SOFTWARE=1 to draw with Mesa.",
        cause != nullptr ? cause : "?"));
  }
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  return window;
}

// Until version 3.4, GLFW is built for one window system, which its version names.
std::string window_system() {
#ifdef GLFW_PLATFORM_WAYLAND
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND ? "Wayland" : "X11";
#else
  return std::string_view(glfwGetVersionString()).find("X11") == std::string_view::npos ? "Wayland" : "X11";
#endif
}

int show(GLFWwindow* window, Script script, const Launch& launch) {
  Host host;
  launch.configure(host.workspace);
  if (!launch.monitor.empty() || launch.size.empty())
    host.fill(window, launch.monitor.empty() ? 0 : monitor_named(launch.monitor));
  glfwShowWindow(window);
  Canvas& canvas = host.canvas.emplace(host.workspace, std::move(script),
                                       CanvasStyle{kDesignHeight,
                                                   1,
                                                   {{"Ctrl+S", "Save the workspace"},
                                                    {"Ctrl+E", "Export a figure"},
                                                    {"Ctrl+P", "Export six steps as a PDF"},
                                                    {"Ctrl+H", "Export a web page"},
                                                    {"Ctrl+Shift+E", "Export a clip"},
                                                    {"F5 F11", "Full screen"},
                                                    {"F6", "Next monitor"},
                                                    {"Ctrl+Q", "Quit"}},
                                                   true});
  glfwSetWindowUserPointer(window, &host);
  listen(window);
  std::optional<int> status;
  while (!status) {
    Surface surface;
    glfwGetFramebufferSize(window, &surface.width_px, &surface.height_px);
    glfwGetWindowContentScale(window, &surface.pixel_ratio, nullptr);
    if (host.blank_frames > 0) {
      host.show_blank_frame(window, surface);
      continue;
    }
    const bool seen = glfwGetWindowAttrib(window, GLFW_ICONIFIED) == GLFW_FALSE;
    canvas.update();
    seen ? canvas.draw(surface) : canvas.draw_unseen(surface);
    if (seen) glfwSwapBuffers(window);
    const int pointer = canvas.shows_controls() ? GLFW_CURSOR_NORMAL : GLFW_CURSOR_HIDDEN;
    if (glfwGetInputMode(window, GLFW_CURSOR) != pointer) glfwSetInputMode(window, GLFW_CURSOR, pointer);
    status = host.exit_status();
    const std::optional<double> delay = status ? 0 : seen ? canvas.next_frame_in() : canvas.next_update_in();
    if (!delay) {
      glfwWaitEvents();
    } else if (*delay > 0) {
      glfwWaitEventsTimeout(*delay);
    } else {
      glfwPollEvents();
    }
  }
  if (const std::optional<Problem>& problem = host.workspace.notifications().problem();
      problem && host.requests_to_close > 0)
    fmt::print(stderr, "kstep: {}\n", as_flags(problem->message));
  return *status;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && arguments[0] == kSelfTestFlag) {
    open_window({64, 64});
    print_self_test(window_system());
    return 0;
  }
  Launch launch = Launch::from_arguments(arguments);
  if (launch.theme.empty()) launch.theme = "light";  // also for a workspace that was saved dark
  Script script = launch.script(ThemeKind::light);
  return show(open_window(launch.parsed_size().value_or(Size{1280, 720})), std::move(script), launch);
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  int status = 0;
  try {
    status = kstep::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    status = kstep::report_failure(error);
  }
  glfwTerminate();
  return status;
}
