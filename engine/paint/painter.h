// Turns the points in a viewport into a picture: sprites when they are few, bins when they are many.
#pragma once

#include <array>
#include <memory>

#include "engine/cluster/model.h"
#include "engine/float32/packed_model.h"
#include "engine/paint/marks.h"

namespace kstep {

// A grid of bins laid over part of a plane.
struct Viewport {
  std::shared_ptr<const Plane> plane;
  std::array<float, 2> origin{};  // the bottom left corner, in the plane
  std::array<float, 2> bins_per_unit{};
  uint32_t width = 0;
  uint32_t height = 0;

  size_t bins() const { return size_t{width} * height; }
  std::vector<float> weights() const;
  Lens lens(const float* weights_copy) const;
  bool operator==(const Viewport&) const = default;
};

// For each point, in the dataset's order: its known class plus one, or 0 for none.
using Classes = std::shared_ptr<const std::vector<uint16_t>>;

struct PaintRequest {
  Viewport viewport;
  Classes classes;  // if set, these colour the points in place of the models
  ModelPtr now;     // null leaves the points grey
  ModelPtr before;  // what their colours fade from

  bool operator==(const PaintRequest&) const = default;
};

// What was in view, whatever the model.
struct Census {
  uint64_t visible = 0;
  uint32_t dense_level = 1;  // the density level of the 99.5th percentile of the occupied bins

  bool as_sprites() const { return visible <= kMaxSprites; }
};

// Immutable, and complete when it is returned.
struct Picture {
  PaintRequest request;
  Census census;
  std::shared_ptr<const void> data;  // a Sprite for each visible point, or a Bin for each bin
  bool on_device = false;

  size_t bytes() const {
    return census.as_sprites() ? census.visible * sizeof(Sprite) : request.viewport.bins() * sizeof(Bin);
  }
};

using PicturePtr = std::shared_ptr<const Picture>;

// Used by one thread at a time, which need not be the back end's.
class Painter {
 public:
  // `data` must outlive the painter.
  Painter(const Dataset& data, bool on_device) : data_(data), on_device_(on_device) {}
  virtual ~Painter() = default;

  // The points are visited only when the viewport changes. A new step then costs the same for any n.
  PicturePtr paint(const PaintRequest& request);

 protected:
  struct Histogram {
    uint64_t points = 0;
    std::array<uint64_t, kLevels> bins{};  // by density level; level 0 is not counted
  };

  virtual Histogram count(const Viewport& viewport, const Classes& classes) = 0;
  virtual void collect_sprites(uint32_t visible) = 0;
  virtual std::shared_ptr<const void> mark_sprites(const PackedModel& now, const PackedModel& before) = 0;
  virtual std::shared_ptr<const void> mark_bins(const PackedModel& now, const PackedModel& before) = 0;

 private:
  const Dataset& data_;
  bool on_device_;
  Viewport counted_;
  Classes counted_classes_;
  Census census_;
};

}  // namespace kstep
