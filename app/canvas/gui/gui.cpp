// Dear ImGui's context and input.
#include "app/canvas/gui/gui.h"

#include <epoxy/gl.h>

#include <algorithm>
#include <utility>

#include "app/canvas/gui/imgui_versions.h"
#include "engine/base/errors.h"

namespace kstep {
namespace {

// The atlas has no padding along its own edges. A glyph that lies there would have its rim smeared, and so
// text would depend on the order in which glyphs were first drawn.
void clear_beyond_atlas(const ImDrawList* /*list*/, const ImDrawCmd* /*command*/) {
  glBindSampler(0, 0);
  glBindTexture(GL_TEXTURE_2D, imgui::texture_of(*ImGui::GetIO().Fonts));
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_BORDER);
}

}  // namespace

Gui::Gui() : context_(ImGui::CreateContext()) {
  ImGui::SetCurrentContext(context_);
  imgui::configure(ImGui::GetIO());
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().MouseDoubleClickTime = 0.4F;
  ImGui::GetStyle().WindowPadding = {0, 0};
  ImGui::GetStyle().WindowBorderSize = 0;
  ImGui::GetStyle().CircleTessellationMaxError = 0.1F;
  if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
    throw MachineError("Dear ImGui cannot load OpenGL. Install the package that has libGL.so.1 (libgl1).");
  }
}

Gui::~Gui() {
  ImGui::SetCurrentContext(context_);
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext(context_);
}

void Gui::move_pointer(Vec2 px) {
  pointer_.px = px;
  events_.push_back(pointer_);
}

void Gui::set_button(bool down, Modifiers modifiers) {
  pointer_.modifiers = modifiers;
  pointer_.down = down;
  events_.push_back(pointer_);
}

void Gui::begin_frame(const Surface& surface, float scale, double now_s) {
  ImGui::SetCurrentContext(context_);
  if (fonts.update(scale)) imgui::upload_fonts();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(surface.width_px), static_cast<float>(surface.height_px)};
  // A frame follows at once on one that had input, so the time between them is only that of drawing. On a
  // busy machine it must not turn a double click into two.
  const double longest_s = had_pointer_input_ ? 0.04 : 1.0;
  io.DeltaTime = static_cast<float>(std::clamp(now_s - std::exchange(last_frame_s_, now_s), 1e-4, longest_s));
  had_pointer_input_ = !events_.empty() || wheel_ != 0;
  frames_owed_ = had_pointer_input_ ? 1 : 0;
  path_px_.clear();
  // Consecutive moves of the pointer are merged into the last. A press or a release has a frame of its own.
  while (events_.size() > 1 && events_[0].down == io.MouseDown[0] && events_[1].down == io.MouseDown[0]) {
    path_px_.push_back(events_.front().px);
    events_.pop_front();
  }
  if (!events_.empty()) {
    path_px_.push_back(events_.front().px);
    modifiers_ = events_.front().modifiers;
    io.MousePos = {static_cast<float>(events_.front().px.x), static_cast<float>(events_.front().px.y)};
    io.MouseDown[0] = events_.front().down;
    events_.pop_front();
  }
  if (events_.empty()) io.MouseWheel = std::exchange(wheel_, 0);

  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(io.DisplaySize);
  ImGui::Begin("canvas", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoNav);
  ImGui::GetWindowDrawList()->AddCallback(clear_beyond_atlas, nullptr);
}

void Gui::end_frame() {
  ImGui::SetCurrentContext(context_);
  ImGui::End();
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace kstep
