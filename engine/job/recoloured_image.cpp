// An image in its centroids' colours: whole for a file, and scaled down for the screen.
#include "engine/job/recoloured_image.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "engine/backends/cpu/block_marker.h"
#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr uint16_t kNotFitted = 0xFFFF;  // in place of a pixel's label
constexpr int kHiddenFading = 8;         // a hidden cluster's alpha is divided by this

uint8_t byte_of(double level, const SourceImage& image) {
  if (std::isnan(level)) return 0;
  return static_cast<uint8_t>(std::lround(std::clamp(level * 255 / image.full_level, 0.0, 255.0)));
}

// The pixel of the source that lies under the middle of a scaled one, along one axis.
uint64_t source_place(uint64_t place, uint32_t scaled_length, uint32_t source_length) {
  return (2 * place + 1) * source_length / (2 * uint64_t{scaled_length});
}

RgbaImage original_image(const Table& table, ImageSize size, Progress& progress) {
  const SourceImage& image = *table.image;
  const uint32_t width = image.size.width;
  RgbaImage scaled{size, std::vector<Rgba>(size.pixels())};
  std::vector<size_t> columns(image.channels());
  std::iota(columns.begin(), columns.end(), 0);
  parallel_for(size.height, [&](size_t y) {
    std::vector<double> levels(columns.size() * width);
    table.read(columns, source_place(y, size.height, image.size.height) * width, width, levels.data());
    for (size_t x = 0; x < size.width; ++x) {
      const double* first = &levels[source_place(x, size.width, width)];
      const auto channel = [&](size_t column) { return byte_of(first[column * width], image); };
      const size_t stride = image.colour_channels == 1 ? 0 : 1;  // grey stands for all three
      scaled.pixels[y * size.width + x] = {
          .r = channel(0),
          .g = channel(stride),
          .b = channel(2 * stride),
          .a = image.has_alpha ? channel(image.colour_channels) : uint8_t{255}};
    }
    progress.check();
  });
  return scaled;
}

// For red, green and blue, the fitted column whose centroid gives that channel, if there is one.
std::array<std::optional<size_t>, 3> features_of_channels(const Dataset& data) {
  std::array<std::optional<size_t>, 3> features;
  if (data.view().unit_rows) return features;  // the centroids are then directions
  for (size_t channel = 0; channel < features.size(); ++channel) {
    const auto found = std::ranges::find(data.columns(), channel % data.table().image->colour_channels);
    if (found != data.columns().end()) features[channel] = found - data.columns().begin();
  }
  return features;
}

// Each cluster's mean of red, green and blue. One with no pixel is grey.
std::vector<std::array<uint8_t, 3>> mean_colours(const RgbaImage& image, std::span<const uint16_t> labels,
                                                 size_t k) {
  std::vector<std::array<uint64_t, 3>> sums(k);
  std::vector<uint64_t> counts(k);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == kNotFitted) continue;
    ++counts[labels[i]];
    sums[labels[i]][0] += image.pixels[i].r;
    sums[labels[i]][1] += image.pixels[i].g;
    sums[labels[i]][2] += image.pixels[i].b;
  }
  std::vector<std::array<uint8_t, 3>> means(k, {128, 128, 128});
  for (size_t c = 0; c < k; ++c) {
    for (size_t channel = 0; counts[c] > 0 && channel < 3; ++channel)
      means[c][channel] = static_cast<uint8_t>((sums[c][channel] + counts[c] / 2) / counts[c]);
  }
  return means;
}

// A channel that is fitted comes from the centroid, with its scale and transform undone. Any other is the
// mean of the cluster's pixels. `labels` has a cluster of `labelling` for each pixel of `original`.
std::vector<Rgba> colours_of(const Model& model, const Dataset& data, const RgbaImage& original,
                             const Model& labelling, std::span<const uint16_t> labels) {
  const std::array<std::optional<size_t>, 3> features = features_of_channels(data);
  const bool needs_means = std::ranges::count(features, std::optional<size_t>()) > 0;
  // The last entry, which has no pixel, serves for a cluster that was added after the labelling.
  const auto means = mean_colours(original, labels.first(needs_means ? labels.size() : 0), labelling.k() + 1);
  std::vector<Rgba> colours;
  for (size_t c = 0; c < model.k(); ++c) {
    const auto channel = [&](size_t index) {
      const std::optional<size_t> j = features[index];
      if (!j) return means[labelling.index_of(model.id(c)).value_or(labelling.k())][index];
      const Feature& feature = data.features()[*j];
      return byte_of(feature.to_cell(feature.to_file(model.mean(c)[*j])), *data.table().image);
    };
    colours.push_back({channel(0), channel(1), channel(2), 255});
  }
  return colours;
}

// Gives each pixel the colour of its label, and keeps its alpha as far as that colour is opaque.
void recolour(RgbaImage& image, std::span<const uint16_t> labels, const std::vector<Rgba>& colours) {
  Slices(labels.size(), 65536, 64).run([&](size_t, size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      Rgba colour = labels[i] == kNotFitted ? Rgba() : colours[labels[i]];
      colour.a = std::min(colour.a, image.pixels[i].a);
      image.pixels[i] = colour;
    }
  });
}

}  // namespace

const SourceImage& require_image(const Table& table) {
  if (table.image) return *table.image;
  if (table.format == kPaintedFormat)
    throw InputError(
        "painted points are not the pixels of an image. Undo the painting, or open the image again.");
  throw InputError(fmt::format(
      "{} is not an image, so there is none to write in the centroids' colours. Open a PNG or JPEG file.",
      quote(table.name)));
}

RgbaImage recoloured_image(const Dataset& data, const Model& model, std::span<const uint16_t> labels,
                           Progress& progress) {
  const ImageSize size = require_image(data.table()).size;
  // The pixels, their labels, and then their PNG file.
  require_memory(size.pixels() * (2 * sizeof(Rgba) + sizeof(uint16_t)), "writing the image");
  progress.begin("Writing the image");
  RgbaImage image = original_image(data.table(), size, progress);
  std::vector<uint16_t> pixel_labels(size.pixels());
  for (size_t row = 0, point = 0; row < pixel_labels.size(); ++row)
    pixel_labels[row] = data.skipped_rows().contains(row) ? kNotFitted : labels[point++];
  recolour(image, pixel_labels, colours_of(model, data, image, model, pixel_labels));
  return image;
}

ScaledImage::ScaledImage(const Dataset& data, ImageSize size, Progress& progress)
    : data_(data),
      original_(std::make_shared<RgbaImage>(original_image(data.table(), size, progress))),
      points_(blocks_for(size.pixels()) * kBlockPoints * data.d()),
      fitted_(size.pixels()) {
  const ImageSize source = data.table().image->size;
  parallel_for(size.height, [&](size_t y) {
    const uint64_t first_row = source_place(y, size.height, source.height) * source.width;
    for (size_t x = 0; x < size.width; ++x) {
      const auto point = data.point_of(first_row + source_place(x, size.width, source.width));
      if (!point) continue;
      const size_t pixel = y * size.width + x;
      const std::vector<float> values = data.float_point(*point);
      fitted_[pixel] = 1;
      for (size_t j = 0; j < values.size(); ++j)
        points_[offset_of(pixel, values.size()) + j * kBlockPoints] = values[j];
    }
    progress.check();
  });
}

void ScaledImage::label(const ModelPtr& model) {
  if (model == labelled_by_) return;
  ClusterColours indices{model, std::vector<uint16_t>(model->k())};
  std::iota(indices.codes.begin(), indices.codes.end(), 0);
  const PackedShadeParams params(indices, {}, data_);
  labels_.resize(fitted_.size());
  Slices(blocks_for(labels_.size()), 64, 64).run([&](size_t, size_t begin, size_t end) {
    cpu::BlockMarker marker(params);
    for (size_t block = begin; block < end; ++block) {
      const size_t first = block * kBlockPoints;
      const cpu::BlockMarks marks = marker.mark(&points_[first * data_.d()]);
      for (size_t i = 0; i < piece_length(labels_.size(), block, kBlockPoints); ++i)
        labels_[first + i] = fitted_[first + i] != 0 ? marks[i] & ((1U << kShadeShift) - 1) : kNotFitted;
    }
  });
  labelled_by_ = model;
}

ShownImage ScaledImage::shown(const Model& model, const ModelPtr& labelling,
                              const std::vector<bool>& hidden) {
  // Before the first assignment, a cluster's pixels are those nearest to it.
  label(labelling ? labelling : std::make_shared<Model>(model));
  ShownImage shown{original_, nullptr, colours_of(model, data_, *original_, *labelled_by_, labels_)};
  if (!labelling) return shown;

  // The pixels of a cluster that an edit has just removed keep its colour until they are assigned again.
  std::vector<Rgba> by_label = colours_of(*labelling, data_, *original_, *labelling, labels_);
  for (size_t c = 0; c < by_label.size(); ++c) {
    if (const std::optional<size_t> now = model.index_of(labelling->id(c))) by_label[c] = shown.colours[*now];
    if (hidden[c]) by_label[c].a /= kHiddenFading;
  }
  const auto recoloured = std::make_shared<RgbaImage>(*original_);
  recolour(*recoloured, labels_, by_label);
  shown.recoloured = recoloured;
  return shown;
}

}  // namespace kstep
