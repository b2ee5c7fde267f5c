// The CUDA rasterizer. Its pictures stay in GPU memory, and only a histogram of densities comes back to the
// host. CountingRasterizer says what each pass does.
#include <atomic>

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

class CudaRasterizer final : public CountingRasterizer {
 public:
  CudaRasterizer(std::shared_ptr<const Points> points, int block_size)
      : CountingRasterizer(points->data, points->tiled(), true),
        points_(std::move(points)),
        stream_(block_size) {}

 private:
  Histogram count(const Viewport& viewport, const Classes& classes,
                  const PackedShadeParams& hidden_filter) override {
    if (classes && classes != classes_) device_classes_.upload(*classes, stream_);
    classes_ = classes;
    transform_ = viewport.bin_transform(weights_.upload(viewport.weights(), stream_));
    representatives_ = points_->tiled() && !classes
                           ? nullptr
                           : representative_memory_.fill_bytes(viewport.bins(), 0xFF, stream_);
    count_bins(stream_, points_->view(), points_->tiles(), transform_, upload(0, hidden_filter),
               counts_.fill_bytes(viewport.bins(), 0, stream_), representatives_);
    count_levels(stream_, counts_.get(), viewport.bins(), levels_.fill_bytes(kDensityLevels, 0, stream_));
    const std::vector<unsigned long long> levels = levels_.download(kDensityLevels, stream_);
    Histogram histogram{levels[0]};
    std::copy(levels.begin() + 1, levels.end(), histogram.bins.begin() + 1);
    return histogram;
  }

  void collect_sprites(uint32_t visible, const PackedShadeParams& hidden_filter) override {
    for (DeviceArray<uint32_t>* array :
         {&order_.keys, &order_.values, &order_.alternate_keys, &order_.alternate_values}) {
      array->reserve(kMaxSprites);
    }
    list_visible(stream_, points_->view(), points_->tiles(), transform_, upload(0, hidden_filter),
                 next_.fill_bytes(1, 0, stream_), order_.keys.get(), order_.values.get());
    sort_by_key(stream_, order_, visible);
    sprite_count_ = visible;
  }

  std::shared_ptr<const void> mark_sprites(const PackedShadeParams& now,
                                           const PackedShadeParams& before) override {
    const std::shared_ptr<void> memory = pool_.borrow(sprite_count_ * sizeof(Sprite));
    cuda::mark_sprites(stream_, points_->view(), transform_, order_.values.get(), sprite_count_,
                       marking(now, before), static_cast<Sprite*>(memory.get()));
    stream_.wait();
    return memory;
  }

  std::shared_ptr<const void> mark_bins(const PackedShadeParams& now,
                                        const PackedShadeParams& before) override {
    const std::shared_ptr<void> memory =
        pool_.borrow(size_t{transform_.width} * transform_.height * sizeof(Bin));
    cuda::mark_bins(stream_, points_->view(), transform_, counts_.get(), representatives_,
                    marking(now, before), static_cast<Bin*>(memory.get()));
    stream_.wait();
    return memory;
  }

  uint64_t lowest_pick_key(const Viewport& window, const PackedShadeParams& hidden_filter) override {
    const BinTransform transform = window.bin_transform(pick_weights_.upload(window.weights(), stream_));
    pick_point(stream_, points_->view(), points_->tiles(), transform, upload(0, hidden_filter),
               {picked_.fill_bytes(1, 0xFF, stream_), 1});
    return picked_.download(1, stream_)[0];
  }

  MarkParams marking(const PackedShadeParams& now, const PackedShadeParams& before) {
    return {classes_ ? device_classes_.get() : nullptr, upload(0, now), upload(1, before)};
  }

  ShadeParams upload(int slot, const PackedShadeParams& params) {
    return params.view_at(models_.upload(slot, params.model(), stream_),
                          codes_[slot].upload(params.codes(), stream_));
  }

  std::shared_ptr<const Points> points_;
  Stream stream_;
  ModelSlots models_;
  DeviceArray<uint16_t> codes_[2];
  DeviceArray<float> pick_weights_;
  DeviceArray<unsigned long long> picked_;
  PicturePool pool_;
  DeviceArray<unsigned long long> levels_;
  DeviceArray<uint32_t> next_;  // the counter that list_visible appends by

  // Of the latest viewport.
  DeviceArray<float> weights_;
  BinTransform transform_{};
  DeviceArray<uint32_t> counts_;
  DeviceArray<uint32_t> representative_memory_;
  uint32_t* representatives_ = nullptr;  // null where a bin's position decides its colour
  Classes classes_;
  DeviceArray<uint16_t> device_classes_;
  SortBuffers order_;  // its values are the sprites' positions, in drawing order
  uint32_t sprite_count_ = 0;
};

}  // namespace

std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points, int block_size) {
  return std::make_unique<CudaRasterizer>(std::move(points), block_size);
}

}  // namespace kstep::cuda
