// Paints pictures into device memory. Nothing but a histogram of densities comes back to the host.
#include <atomic>

#include "engine/backends/cuda/points.h"

namespace kstep::cuda {
namespace {

// Lends out device memory for pictures, and uses it again once a picture is dropped, on whichever thread.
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
    Array<char> memory;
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
    lens_ = viewport.lens(weights_.upload(viewport.weights(), stream_));
    stand_ins_ =
        points_->tiled() && !classes ? nullptr : stand_in_memory_.fill_bytes(viewport.bins(), 0xFF, stream_);
    count_bins(stream_, points_->view(), points_->tiles(), lens_, upload(0, hidden_filter),
               counts_.fill_bytes(viewport.bins(), 0, stream_), stand_ins_);
    count_levels(stream_, counts_.get(), viewport.bins(), levels_.fill_bytes(kLevels, 0, stream_));
    const std::vector<unsigned long long> levels = levels_.download(kLevels, stream_);
    Histogram histogram{levels[0]};
    std::copy(levels.begin() + 1, levels.end(), histogram.bins.begin() + 1);
    return histogram;
  }

  void collect_sprites(uint32_t visible, const PackedShadeParams& hidden_filter) override {
    for (Array<uint32_t>* array : {&order_.keys, &order_.values, &order_.spare_keys, &order_.spare_values}) {
      array->reserve(kMaxSprites);
    }
    list_visible(stream_, points_->view(), points_->tiles(), lens_, upload(0, hidden_filter),
                 next_.fill_bytes(1, 0, stream_), order_.keys.get(), order_.values.get());
    sort_by_key(stream_, order_, visible);
    sprite_count_ = visible;
  }

  std::shared_ptr<const void> mark_sprites(const PackedShadeParams& now,
                                           const PackedShadeParams& before) override {
    const std::shared_ptr<void> memory = pool_.borrow(sprite_count_ * sizeof(Sprite));
    cuda::mark_sprites(stream_, points_->view(), lens_, order_.values.get(), sprite_count_,
                       colouring(now, before), static_cast<Sprite*>(memory.get()));
    stream_.wait();
    return memory;
  }

  std::shared_ptr<const void> mark_bins(const PackedShadeParams& now,
                                        const PackedShadeParams& before) override {
    const std::shared_ptr<void> memory = pool_.borrow(size_t{lens_.width} * lens_.height * sizeof(Bin));
    cuda::mark_bins(stream_, points_->view(), lens_, counts_.get(), stand_ins_, colouring(now, before),
                    static_cast<Bin*>(memory.get()));
    stream_.wait();
    return memory;
  }

  uint64_t best_pick(const Viewport& window, const PackedShadeParams& hidden_filter) override {
    const BinTransform lens = window.lens(pick_weights_.upload(window.weights(), stream_));
    pick_point(stream_, points_->view(), points_->tiles(), lens, upload(0, hidden_filter),
               {picked_.fill_bytes(1, 0xFF, stream_), 1});
    return picked_.download(1, stream_)[0];
  }

  Colouring colouring(const PackedShadeParams& now, const PackedShadeParams& before) {
    return {classes_ ? device_classes_.get() : nullptr, upload(0, now), upload(1, before)};
  }

  ShadeParams upload(int slot, const PackedShadeParams& dye) {
    return dye.at(models_.upload(slot, dye.model(), stream_), codes_[slot].upload(dye.codes(), stream_));
  }

  std::shared_ptr<const Points> points_;
  Stream stream_;
  ModelSlots models_;
  Array<uint16_t> codes_[2];
  Array<float> pick_weights_;
  Array<unsigned long long> picked_;
  PicturePool pool_;
  Array<unsigned long long> levels_;
  Array<uint32_t> next_;

  // Of the latest viewport.
  Array<float> weights_;
  BinTransform lens_{};
  Array<uint32_t> counts_;
  Array<uint32_t> stand_in_memory_;
  uint32_t* stand_ins_ = nullptr;
  Classes classes_;
  Array<uint16_t> device_classes_;
  KeyedValues order_;
  uint32_t sprite_count_ = 0;
};

}  // namespace

std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points, int block_size) {
  return std::make_unique<CudaRasterizer>(std::move(points), block_size);
}

}  // namespace kstep::cuda
