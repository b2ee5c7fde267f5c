// Turns the points in a viewport into a picture: sprites when they are few, bins when they are many.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "engine/backends/float32/packed_model.h"
#include "engine/cluster/model.h"
#include "engine/raster/bin_transform.h"
#include "engine/raster/marks.h"
#include "engine/raster/outline.h"

namespace kstep {

// A grid of bins laid over part of a plane.
struct Viewport {
  std::shared_ptr<const Plane> plane;
  std::array<float, 2> origin{};  // the bottom left corner, in the plane
  std::array<float, 2> bins_per_unit{};
  uint32_t width = 0;
  uint32_t height = 0;

  size_t bins() const { return size_t{width} * height; }
  // The weights of the x axis, then those of the y axis.
  std::vector<float> weights() const;
  // The arguments are copies of those weights and of the plane's unfitted coordinates, in memory that the
  // kernel can read. They must outlive the result.
  BinTransform bin_transform(const float* weights_copy, std::array<const float*, 2> unfitted_copies) const;
  bool operator==(const Viewport&) const = default;
};

// A lasso, prepared for OutlineView. Its window covers it, and has a row of bins for each band.
struct Outline {
  // The last corner is joined to the first.
  Outline(std::shared_ptr<const Plane> plane, const std::vector<PlanePoint>& corners);

  Viewport window;
  std::vector<OutlineEdge> edges;  // in the window's bins
  std::vector<uint32_t> band_starts;
};

// A colour code for each point, in the dataset's order: such as its known class plus one, or 0 for none.
using Classes = std::shared_ptr<const std::vector<uint16_t>>;

// A model, and the colour code (see Mark) of each of its clusters.
struct ClusterColours {
  ModelPtr model;  // null leaves the points grey
  std::vector<uint16_t> codes;

  // Gives each cluster the colour of its id.
  static ClusterColours of(ModelPtr model);
  bool hides_any() const { return std::find(codes.begin(), codes.end(), kHiddenCode) != codes.end(); }
  bool operator==(const ClusterColours&) const = default;
};

// What the shades of a picture measure. ShadeParams explains the fields.
struct Shading {
  Shade shade = Shade::confidence;
  uint32_t focus = 0;
  float reach = 1;

  bool operator==(const Shading&) const = default;
};

struct RasterRequest {
  Viewport viewport;
  Classes classes;  // if set, these colour the points, and `now` only hides some
  ClusterColours now;
  ClusterColours before;            // what their colours fade from, or are compared with
  Shading shading;                  // applies to `now`; a blend also applies to `before`
  std::optional<RowSet> only_rows;  // if set, the picture leaves out all other rows

  bool operator==(const RasterRequest&) const = default;
};

// Owns the packed model and the colour codes that a ShadeParams points to.
class PackedShadeParams {
 public:
  PackedShadeParams() = default;  // marks nothing and hides nothing
  PackedShadeParams(const ClusterColours& colours, const Shading& shading, const Dataset& data)
      : model_(colours.model ? PackedModel(*colours.model, data) : PackedModel()),
        codes_(colours.codes),
        shading_(shading) {}

  const PackedModel& model() const { return model_; }
  const std::vector<uint16_t>& codes() const { return codes_; }
  ShadeParams view() const { return view_at(model_.view(), codes_.data()); }
  // The same view, of copies that lie in device memory.
  ShadeParams view_at(const ModelView& model_copy, const uint16_t* codes_copy) const {
    return {.model = model_copy,
            .codes = codes_copy,
            .shade = shading_.shade,
            .focus = shading_.focus,
            .reach = shading_.reach};
  }

 private:
  PackedModel model_;
  std::vector<uint16_t> codes_;
  Shading shading_;
};

// How many points are in view, and how crowded they are.
struct PointCounts {
  uint64_t visible = 0;
  uint32_t dense_level = 1;  // the density level of the 99.5th percentile of the occupied bins

  bool as_sprites() const { return visible <= kMaxSprites; }
};

// Immutable, and complete when it is returned.
struct Picture {
  RasterRequest request;
  PointCounts counts;
  std::shared_ptr<const void> data;  // a Sprite for each visible point, or a Bin for each bin
  bool on_device = false;            // whether `data` is in GPU memory

  size_t bytes() const {
    return counts.as_sprites() ? counts.visible * sizeof(Sprite) : request.viewport.bins() * sizeof(Bin);
  }
};

using PicturePtr = std::shared_ptr<const Picture>;

// Used by one thread at a time, which need not be the back end's.
class PointRasterizer {
 public:
  virtual ~PointRasterizer() = default;

  virtual PicturePtr rasterize(const RasterRequest& request) = 0;

  // Of the points in `window` that `colours` does not hide, the one nearest to its middle.
  virtual std::optional<uint32_t> pick(const Viewport& window, const ClusterColours& colours) = 0;
  // The rows of the points inside a lasso, apart from those that `colours` hides.
  virtual RowSet rows_within(const Outline& outline, const ClusterColours& colours) = 0;
};

}  // namespace kstep
