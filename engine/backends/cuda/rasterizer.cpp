// The CUDA rasterizer. Its pictures stay in GPU memory, and only a histogram of densities comes back to the
// host. CountingRasterizer says what each pass does.
#include <atomic>
#include <numeric>

#include "engine/backends/cuda/model_slots.h"
#include "engine/backends/cuda/points.h"
#include "engine/raster/counting_rasterizer.h"

namespace kstep::cuda {
namespace {

// Lends out GPU memory for pictures, and reuses it once a picture is dropped, which any thread may do.
class PicturePool {
 public:
  std::shared_ptr<void> borrow(size_t bytes) {
    auto idle = std::find_if(slots_.begin(), slots_.end(), [](const auto& slot) { return !slot->lent; });
    if (idle == slots_.end()) idle = slots_.insert(idle, std::make_shared<Slot>());
    constexpr size_t kGranule = size_t{4} << 20;  // so that resizing a window seldom reallocates
    char* memory = (*idle)->memory.reserve((bytes / kGranule + 1) * kGranule);
    (*idle)->lent = true;
    return {memory, [slot = *idle](void*) { slot->lent = false; }};
  }

 private:
  struct Slot {
    DeviceArray<char> memory;
    std::atomic<bool> lent = false;
  };

  std::vector<std::shared_ptr<Slot>> slots_;
};

// A viewport's transform, with the GPU memory that it points to.
class DeviceTransform {
 public:
  const BinTransform& load(const Viewport& viewport, const Points& points, const Stream& stream) {
    const std::array<PointValues, 2> coordinates = viewport.plane->unfitted_coordinates(points.data);
    unfitted_ = {points.unfitted_columns.copy_of(coordinates[0], stream),
                 points.unfitted_columns.copy_of(coordinates[1], stream)};
    const auto first_of = [](const Column& column) { return column ? column->values.get() : nullptr; };
    view_ = viewport.bin_transform(weights_.upload(viewport.weights(), stream),
                                   {first_of(unfitted_[0]), first_of(unfitted_[1])});
    return view_;
  }

  const BinTransform& view() const { return view_; }
  // Tiles can be culled only in the plane of their own two columns.
  TilesView tiles_of(const Points& points) const {
    return view_.shows_columns() ? points.tiles() : TilesView();
  }

 private:
  using Column = std::shared_ptr<const SharedCopies<float>::Copy>;

  DeviceArray<float> weights_;
  std::array<Column, 2> unfitted_;
  BinTransform view_{};
};

class CudaRasterizer final : public CountingRasterizer {
 public:
  CudaRasterizer(std::shared_ptr<const Points> points, int block_size)
      : CountingRasterizer(points->data, points->tiled(), true),
        points_(std::move(points)),
        stream_(block_size) {}

 private:
  Histogram count(const Viewport& viewport, bool by_position, const Filter& filter) override {
    transform_.load(viewport, *points_, stream_);
    representatives_ =
        by_position ? nullptr : representative_memory_.fill_bytes(viewport.bins(), 0xFF, stream_);
    count_bins(stream_, points_->view(), transform_.tiles_of(*points_), transform_.view(), upload(filter),
               counts_.fill_bytes(viewport.bins(), 0, stream_), representatives_);
    count_levels(stream_, counts_.get(), viewport.bins(), levels_.fill_bytes(kDensityLevels, 0, stream_));
    const std::vector<unsigned long long> levels = levels_.download(kDensityLevels, stream_);
    Histogram histogram{levels[0]};
    std::copy(levels.begin() + 1, levels.end(), histogram.bins.begin() + 1);
    occupied_count_ = std::accumulate(levels.begin() + 1, levels.end(), size_t{0});
    if (!by_position) {
      list_occupied(stream_, counts_.get(), viewport.bins(), next_.fill_bytes(1, 0, stream_),
                    occupied_.reserve(viewport.bins()));
    }
    return histogram;
  }

  void collect_sprites(uint32_t visible, const Filter& filter) override {
    for (DeviceArray<uint32_t>* array :
         {&order_.keys, &order_.values, &order_.alternate_keys, &order_.alternate_values}) {
      array->reserve(kMaxSprites);
    }
    list_visible(stream_, points_->view(), transform_.tiles_of(*points_), transform_.view(), upload(filter),
                 next_.fill_bytes(1, 0, stream_), order_.keys.get(), order_.values.get());
    sort_by_key(stream_, order_, visible);
    sprite_count_ = visible;
  }

  std::shared_ptr<const void> mark_sprites(const PackedShadeParams& now, const PackedShadeParams& before,
                                           const Classes& classes) override {
    const std::shared_ptr<void> memory = pool_.borrow(sprite_count_ * sizeof(Sprite));
    cuda::mark_sprites(stream_, points_->view(), transform_.view(), order_.values.get(), sprite_count_,
                       marking(now, before, classes), static_cast<Sprite*>(memory.get()));
    stream_.wait();
    return memory;
  }

  std::shared_ptr<const void> mark_bins(const PackedShadeParams& now, const PackedShadeParams& before,
                                        const Classes& classes) override {
    const size_t bytes = size_t{transform_.view().width} * transform_.view().height * sizeof(Bin);
    const std::shared_ptr<void> memory = pool_.borrow(bytes);
    auto* bins = static_cast<Bin*>(memory.get());
    if (representatives_ == nullptr) {
      mark_middles(stream_, transform_.view(), counts_.get(), marking(now, before, classes), bins);
    } else {
      check(cudaMemsetAsync(bins, 0, bytes, stream_.get()), "clearing a picture");
      mark_representatives(stream_, points_->view(),
                           {occupied_.get(), occupied_count_, counts_.get(), representatives_},
                           marking(now, before, classes), bins);
    }
    stream_.wait();
    return memory;
  }

  uint64_t lowest_pick_key(const Viewport& window, const Filter& filter) override {
    window_.load(window, *points_, stream_);
    pick_point(stream_, points_->view(), window_.tiles_of(*points_), window_.view(), upload(filter),
               {picked_.fill_bytes(1, 0xFF, stream_), 1});
    return picked_.download(1, stream_)[0];
  }

  std::vector<uint64_t> points_within(const Outline& outline, const Filter& filter) override {
    const size_t words = RowSet::words_for(points_->data.n());
    window_.load(outline.window, *points_, stream_);
    // The GPU is little-endian, so two of its 32-bit words read as one of 64.
    flag_within(stream_, points_->view(), window_.tiles_of(*points_), window_.view(), upload(filter),
                {edges_.upload(outline.edges, stream_), band_starts_.upload(outline.band_starts, stream_)},
                reinterpret_cast<uint32_t*>(within_.fill_bytes(words, 0, stream_)));
    return within_.download(words, stream_);
  }

  MarkParams marking(const PackedShadeParams& now, const PackedShadeParams& before, const Classes& classes) {
    classes_ = points_->classes.copy_of(classes, stream_);
    return {classes_ ? classes_->values.get() : nullptr, upload(0, now), upload(1, before)};
  }

  PointFilter upload(const Filter& filter) {
    if (!filter.only_points) return {upload(0, filter.hiding), {}};
    const std::span<const uint64_t> words = filter.only_points->words();
    if (*filter.only_points != masked_points_) {
      masked_points_ = {};  // in case the copy fails
      mask_.upload(words, stream_);
      masked_points_ = *filter.only_points;
    }
    return {upload(0, filter.hiding), {.holds_all = false, .words = mask_.get(), .word_count = words.size()}};
  }

  ShadeParams upload(int slot, const PackedShadeParams& params) {
    return params.view_at(models_.upload(slot, params.model(), stream_),
                          codes_[slot].upload(params.codes(), stream_));
  }

  std::shared_ptr<const Points> points_;
  Stream stream_;
  ModelSlots models_;
  DeviceArray<uint16_t> codes_[2];
  std::shared_ptr<const SharedCopies<uint16_t>::Copy> classes_;
  RowSet masked_points_;  // those that `mask_` holds
  DeviceArray<uint64_t> mask_;
  DeviceTransform window_;  // of a pick or a lasso
  DeviceArray<OutlineEdge> edges_;
  DeviceArray<uint32_t> band_starts_;
  DeviceArray<uint64_t> within_;
  DeviceArray<unsigned long long> picked_;
  PicturePool pool_;
  DeviceArray<unsigned long long> levels_;
  DeviceArray<uint32_t> next_;  // the length of a list that a kernel appends to

  // Of the latest viewport.
  DeviceTransform transform_;
  DeviceArray<uint32_t> counts_;
  DeviceArray<uint32_t> representative_memory_;
  uint32_t* representatives_ = nullptr;  // null where a bin's position decides its colour
  DeviceArray<uint32_t> occupied_;       // the bins that have a point; listed only with representatives
  size_t occupied_count_ = 0;
  SortBuffers order_;  // its values are the sprites' positions, in drawing order
  uint32_t sprite_count_ = 0;
};

}  // namespace

std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points, int block_size) {
  return std::make_unique<CudaRasterizer>(std::move(points), block_size);
}

}  // namespace kstep::cuda
