// Draws a scene with OpenGL 3.3, one pass for each kind of thing in it.
#include "app/render/renderer.h"

#include <fmt/format.h>

#include "app/render/image.h"
#include "app/render/picture_buffer.h"
#include "engine/base/errors.h"

#include <deque>
#include <utility>

namespace kstep {
namespace {

// OpenGL 3.3 promises only 65,536 texels in a buffer, and would silently draw nothing for those beyond its
// limit.
void require_room_for_bins(const Viewport& viewport) {
  GLint most = 0;
  glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
  if (uint64_t{viewport.width} * viewport.height <= static_cast<uint64_t>(most)) return;
  throw MachineError(
      fmt::format("this OpenGL can shade up to {} pixels by the density of points, and the plot has {} × {}. "
                  "Choose a smaller size.",
                  most, viewport.width, viewport.height));
}

// The part of a picture of bins that holds points, with their rims: left, bottom, right and top, in bins.
// Software OpenGL spends most of a frame on empty bins otherwise. A picture on the GPU is not searched.
std::array<uint32_t, 4> occupied_bounds(const Picture& picture) {
  const Viewport& viewport = picture.request.viewport;
  if (picture.on_device) return {0, 0, viewport.width, viewport.height};
  std::array<uint32_t, 4> bounds{viewport.width, viewport.height, 0, 0};
  const auto is_occupied = [](const Bin& bin) { return bin.now >> kLevelShift != 0; };
  for (uint32_t y = 0; y < viewport.height; ++y) {
    const std::span row(static_cast<const Bin*>(picture.data.get()) + size_t{y} * viewport.width,
                        viewport.width);
    const auto first = static_cast<uint32_t>(std::find_if(row.begin(), row.end(), is_occupied) - row.begin());
    if (first == viewport.width) continue;
    const auto end = static_cast<uint32_t>(row.rend() - std::find_if(row.rbegin(), row.rend(), is_occupied));
    bounds = {std::min(bounds[0], std::max(first, 1U) - 1), std::min(bounds[1], std::max(y, 1U) - 1),
              std::max(bounds[2], end + 1), y + 2};
  }
  return bounds;
}

}  // namespace

class Renderer::Passes {
 public:
  // Each layer of points in each pane has a buffer of its own, so that a picture is brought in only once.
  struct LayerBuffers {
    LayerBuffers() { gl::describe_records(sprites, picture.name(), {{2}, {2, GL_UNSIGNED_INT}}, false); }

    PictureBuffer picture;
    std::weak_ptr<const Picture> measured;  // the one that `bounds` is of
    std::array<uint32_t, 4> bounds{};
    gl::Object sprites{glGenVertexArrays, glDeleteVertexArrays};
  };
  using PaneBuffers = std::array<LayerBuffers, Scene::kPointLayers>;

  void draw(const Surface& surface, const Scene& scene, PaneBuffers& pane) {
    open(surface, scene);
    begin(fill_);
    glDrawArrays(GL_TRIANGLES, 0, fills_.load(scene.fills));
    draw_strokes(scene.grid, false);
    for (size_t layer = 0; layer < pane.size(); ++layer)
      draw_points(*scene.point_layers()[layer], pane[layer]);
    draw_strokes(scene.borders, false);
    if (scene.ellipses) draw_ellipses();
    draw_strokes(scene.trails, true);
    begin(disc_);
    disc_.set("radius_px", scene.disc_radius_px);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, glyphs_.load(scene.glyphs));
    close();
  }

  PointsDrawn draw_alone(const Surface& surface, const Scene& scene, const PointLayer& layer,
                         LayerBuffers& held, uint64_t most_points) {
    if (!layer.picture) return {};
    if (const PointCounts& counts = layer.picture->counts; counts.visible <= most_points) {
      std::vector<Sprite> sprites(counts.visible);
      held.picture.load(layer.picture);
      glBindBuffer(GL_ARRAY_BUFFER, held.picture.name());
      glGetBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(sprites.size() * sizeof(Sprite)),
                         sprites.data());
      return {std::move(sprites)};
    }
    clear(surface, *scene.theme);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    open(surface, scene);
    draw_points(layer, held);
    close();
    return {{}, png_of(read_layer(surface, scene.camera.plot_px))};
  }

  PaneBuffers& buffers_of(size_t pane) {
    while (panes_.size() <= pane) panes_.emplace_back();
    return panes_[pane];
  }

  // That of the fitted points in the first pane, which are always drawn.
  const Route& route() const { return panes_[0][1].picture.route(); }

 private:
  void open(const Surface& surface, const Scene& scene) {
    surface_ = surface;
    scene_ = &scene;
    const Rect& plot = scene.camera.plot_px;
    glEnable(GL_SCISSOR_TEST);
    glScissor(static_cast<int>(plot.left), surface.height_px - static_cast<int>(plot.bottom),
              static_cast<int>(plot.width()), static_cast<int>(plot.height()));
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  }

  static void close() {
    glBindVertexArray(0);
    glUseProgram(0);
    glDisable(GL_SCISSOR_TEST);
  }

  void begin(const gl::Program& program) const {
    program.use();
    program.set("canvas_px",
                Vec2{static_cast<double>(surface_.width_px), static_cast<double>(surface_.height_px)});
    program.set("canvas_colour", scene_->theme->canvas);
    program.set("text_colour", scene_->theme->text);
    program.set("scale", scene_->scale);
    program.set("tween", scene_->tween);
  }

  void draw_strokes(const std::vector<Stroke>& strokes, bool cased) const {
    begin(stroke_);
    const GLsizei count = strokes_.load(strokes);
    for (int casing = cased ? 1 : 0; casing >= 0; --casing) {
      stroke_.set("casing_px", 1.2F * static_cast<float>(casing) * scene_->scale);
      glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
    }
  }

  void draw_ellipses() const {
    begin(ellipse_);
    const GLsizei count = glyphs_.load(scene_->glyphs);
    const int segments = count <= 64 ? 256 : 48;
    ellipse_.set("segments", segments);
    for (const float casing : {1.2F, 0.0F}) {
      ellipse_.set("casing_px", casing * scene_->scale);
      for (const auto& [radius, width] : scene_->ellipse_levels) {
        ellipse_.set("mahalanobis", radius);
        ellipse_.set("width_px", width * scene_->scale);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 2 * segments + 2, count);
      }
    }
  }

  void draw_points(const PointLayer& layer, LayerBuffers& held) {
    if (!layer.picture) return;
    held.picture.load(layer.picture);
    const PointCounts& counts = layer.picture->counts;
    const gl::Program& program = counts.as_sprites() ? sprite_ : bins_;
    begin(program);
    bind_palette();
    program.set("palette", 0);
    program.set("unassigned_colour", scene_->theme->unassigned);
    program.set("look", static_cast<int>(layer.look));
    program.set("dimming", layer.dimming);
    program.set("ramp_low", scene_->theme->ramp[0]);
    program.set("ramp_middle", scene_->theme->ramp[1]);
    program.set("ramp_high", scene_->theme->ramp[2]);
    program.set("fade", layer.fade);
    program.set("ring_changed", layer.ring_changed ? 1 : 0);
    program.set("dims_unchanged", layer.dims_unchanged ? 1 : 0);
    program.set("shapes", layer.shapes ? 1 : 0);
    program.set("origin_px", layer.origin_px);
    program.set("px_per_bin", layer.px_per_bin);
    glBindVertexArray(held.sprites.name());
    if (counts.as_sprites()) {
      glEnable(GL_PROGRAM_POINT_SIZE);
      program.set("radius_px", layer.radius_px);
      program.set("opacity", layer.opacity);
      for (int changed = 0; changed < (layer.ring_changed ? 2 : 1); ++changed) {
        program.set("changed_pass", changed);
        glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(counts.visible));
      }
      return;
    }
    const Viewport& viewport = layer.picture->request.viewport;
    require_room_for_bins(viewport);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_BUFFER, bin_texture_.name());
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RG32UI, held.picture.name());
    glActiveTexture(GL_TEXTURE0);
    if (std::exchange(held.measured, layer.picture).lock() != layer.picture)
      held.bounds = occupied_bounds(*layer.picture);
    const auto corner_px = [&](uint32_t x, uint32_t y) {
      return layer.origin_px + Vec2{x * layer.px_per_bin.x, -(y * layer.px_per_bin.y)};
    };
    program.set("from_px", corner_px(held.bounds[0], held.bounds[1]));
    program.set("to_px", corner_px(held.bounds[2], held.bounds[3]));
    program.set("bins", 1);
    program.set("size_bins", static_cast<int>(viewport.width), static_cast<int>(viewport.height));
    program.set("dense_level", counts.dense_level);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  }

  void bind_palette() {
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, palette_.name());
    if (std::exchange(palette_theme_, scene_->theme) == scene_->theme) return;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    std::vector<Colour> rows = scene_->theme->palette;
    const size_t width = rows.size();
    for (size_t level = 0; level < width; ++level) rows.push_back(scene_->theme->class_colour(level));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(width), 2, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 rows.data());
  }

  static constexpr gl::Attribute kColour{4, GL_UNSIGNED_BYTE};

  gl::Program fill_{"fill"};
  gl::Program stroke_{"stroke"};
  gl::Program sprite_{"sprite", "marks.glsl"};
  gl::Program bins_{"bins", nullptr, "marks.glsl"};
  gl::Program ellipse_{"ellipse", "glyph.glsl"};
  gl::Program disc_{"disc", "glyph.glsl"};
  gl::Records fills_{{{2}, kColour}, false};
  gl::Records strokes_{{{2}, {4}, {1}, kColour}, true};
  gl::Records glyphs_{{{2}, {3}, {2}, {3}, {1}, kColour}, true};
  gl::Object bin_texture_{glGenTextures, glDeleteTextures};
  gl::Object palette_{glGenTextures, glDeleteTextures};
  std::shared_ptr<const Theme> palette_theme_;
  std::deque<PaneBuffers> panes_ = std::deque<PaneBuffers>(1);

  // The arguments of the `draw` that is under way.
  Surface surface_;
  const Scene* scene_ = nullptr;
};

Renderer::Renderer() {
  if (!epoxy_is_desktop_gl() || epoxy_gl_version() < 33) {
    throw MachineError(
        fmt::format("kstep needs OpenGL 3.3, and this machine offers {}. Update the graphics driver, or set "
                    "LIBGL_ALWAYS_SOFTWARE=1.",
                    describe_opengl()));
  }
  passes_ = std::make_unique<Passes>();
}

Renderer::~Renderer() = default;

void Renderer::clear(const Surface& surface, const Theme& theme) {
  const auto fraction = [](uint8_t channel) { return static_cast<float>(channel) / 255; };
  glBindFramebuffer(GL_FRAMEBUFFER, surface.framebuffer);
  glViewport(0, 0, surface.width_px, surface.height_px);
  glDisable(GL_SCISSOR_TEST);
  glDisable(GL_DEPTH_TEST);
  glClearColor(fraction(theme.canvas.r), fraction(theme.canvas.g), fraction(theme.canvas.b), 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Renderer::draw(const Surface& surface, const Scene& scene, size_t pane) {
  passes_->draw(surface, scene, passes_->buffers_of(pane));
}

std::array<PointsDrawn, Scene::kPointLayers> Renderer::draw_points_alone(const Surface& surface,
                                                                         const Scene& scene, size_t pane,
                                                                         uint64_t most_points) {
  std::array<PointsDrawn, Scene::kPointLayers> drawn;
  for (size_t layer = 0; layer < drawn.size(); ++layer)
    drawn[layer] = passes_->draw_alone(surface, scene, *scene.point_layers()[layer],
                                       passes_->buffers_of(pane)[layer], most_points);
  return drawn;
}

const Route& Renderer::route() const { return passes_->route(); }

std::string describe_opengl() {
  return fmt::format("{}, OpenGL {}", reinterpret_cast<const char*>(glGetString(GL_RENDERER)),
                     reinterpret_cast<const char*>(glGetString(GL_VERSION)));
}

}  // namespace kstep
