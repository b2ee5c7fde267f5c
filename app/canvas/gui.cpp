// Dear ImGui's context, fonts and input.
#include "app/canvas/gui.h"

#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "assets/embedded.h"
#include "engine/base/errors.h"

namespace kstep {

Gui::Gui() : context_(ImGui::CreateContext()) {
  ImGui::SetCurrentContext(context_);
  ImGui::GetIO().IniFilename = nullptr;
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
  // A press or a release keeps the place where it happened; mere moves are merged.
  const size_t count = events_.size();
  if (count >= 2 && events_[count - 1].down == events_[count - 2].down) events_.pop_back();
  events_.push_back(pointer_);
}

void Gui::set_button(bool down) {
  pointer_.down = down;
  events_.push_back(pointer_);
}

void Gui::load_fonts(float scale) {
  // Latin, Greek, Cyrillic, punctuation, super- and subscripts, currencies, letter-like signs, arrows and
  // maths.
  static const ImWchar kText[] = {0x20,   0x24F,  0x370,  0x4FF,  0x1E00, 0x1EFF,
                                  0x2010, 0x2193, 0x2202, 0x2265, 0};
  static const ImWchar kBasic[] = {0x20, 0xFF, 0x2026, 0x2026, 0x2212, 0x2212, 0};
  struct Face {
    const char* name;
    float size;
    const ImWchar* ranges;
  };
  const Face faces[] = {{"fonts/text", 14, kText},
                        {"fonts/text", 16, kText},
                        {"fonts/strong", 21, kBasic},
                        {"fonts/numbers", 15, kBasic},
                        {"fonts/strong", 15, kBasic}};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  for (size_t i = 0; i < fonts_.size(); ++i) {
    const std::string_view bytes = embedded(faces[i].name);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = scale < 2 ? 2 : 1;
    config.RasterizerMultiply = 1.1F;
    fonts_[i] = atlas.AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                           std::round(faces[i].size * scale), &config, faces[i].ranges);
  }
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
  ImGui_ImplOpenGL3_CreateDeviceObjects();
  font_scale_ = scale;
}

void Gui::begin_frame(const Surface& surface, float scale, double now_s) {
  ImGui::SetCurrentContext(context_);
  if (scale != font_scale_) load_fonts(scale);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(surface.width_px), static_cast<float>(surface.height_px)};
  io.DeltaTime = static_cast<float>(std::clamp(now_s - std::exchange(last_frame_s_, now_s), 1e-4, 1.0));
  frames_owed_ = events_.empty() && wheel_ == 0 ? 0 : 1;
  // A move that has a later event after it need not have a frame of its own.
  while (events_.size() > 2 && events_[0].down == io.MouseDown[0] && events_[1].down == io.MouseDown[0])
    events_.pop_front();
  if (!events_.empty()) {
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
}

void Gui::end_frame() {
  ImGui::SetCurrentContext(context_);
  ImGui::End();
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace kstep
