// An image in its centroids' colours: whole for a file, and scaled down for the screen.
//
// A pixel takes the colour of its cluster, which in a mixture is its likeliest component. A pixel that is not
// fitted is transparent.
#pragma once

#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"
#include "engine/formats/image/source_image.h"

namespace kstep {

// Throws an InputError unless the rows are the pixels of an image.
const SourceImage& require_image(const Table& table);

// `labels` has a cluster of `model` for each point.
RgbaImage recoloured_image(const Dataset& data, const Model& model, std::span<const uint16_t> labels,
                           Progress& progress);

// What the screen shows of one step.
struct ShownImage {
  std::shared_ptr<const RgbaImage> original;
  std::shared_ptr<const RgbaImage> recoloured;  // null before the first assignment
  std::vector<Rgba> colours;                    // of each cluster of the step's model
};

// An even grid of an image's pixels. Only these are labelled, on the CPU, so a step costs the same for an
// image of any size and on any back end. Used by one thread at a time.
class ScaledImage {
 public:
  // `data` must outlive it. `size` is at most the image's own.
  ScaledImage(const Dataset& data, ImageSize size, Progress& progress);

  ImageSize size() const { return original_->size; }

  // The pixels are labelled by `labelling`, which may be null, and take the colours that their clusters have
  // in `model`. `hidden` has a flag for each cluster of `labelling`, which makes its pixels faint.
  ShownImage shown(const Model& model, const ModelPtr& labelling, const std::vector<bool>& hidden);

 private:
  void label(const ModelPtr& model);

  const Dataset& data_;
  std::shared_ptr<const RgbaImage> original_;
  std::vector<float> points_;    // one for each pixel, in blocks
  std::vector<uint8_t> fitted_;  // for each pixel, whether it is a point of the dataset

  ModelPtr labelled_by_;
  std::vector<uint16_t> labels_;  // for each pixel
};

}  // namespace kstep
