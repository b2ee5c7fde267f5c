// Puts points and models into the layouts of a pass in double precision.
#include "engine/backends/float64/layouts.h"

namespace kstep::float64 {

void write_blocks(const Dataset& data, size_t first, size_t count, double* out, Progress& progress) {
  const uint64_t base = first * kBlockPoints;
  const uint64_t points = std::min<uint64_t>(count * kBlockPoints, data.n() - base);
  Slices(points, 4096, 1024).run([&](size_t, size_t begin, size_t end) {
    data.walk(data.row_of(base + begin), data.row_of(base + end - 1) + 1, progress,
              [&](const RowPiece& piece) {
                for (size_t j = 0; j < data.d(); ++j) {
                  for (size_t i = 0; i < piece.count; ++i)
                    out[offset_of(begin + i, data.d()) + j * kBlockPoints] =
                        data.features()[j].to_stored(piece.column(j)[i]);
                }
                begin += piece.count;
              });
  });
}

PackedModel::PackedModel(const Model& model)
    : shape_{.k = static_cast<uint32_t>(model.k()),
             .d = static_cast<uint32_t>(model.d),
             .is_mixture = model.is_mixture(),
             .diagonal = model.diagonal},
      values_(model.means) {
  if (!model.is_mixture()) return;
  std::vector<Whitening> whitenings(model.k());
  for_components(model.k(), model.d, [&](size_t c) { whitenings[c] = whitening_of(model, c); });
  for (size_t c = 0; c < model.k(); ++c) {
    values_.push_back(model.log_weight(c) + whitenings[c].log_determinant -
                      static_cast<double>(model.d) * kLogTwoPi / 2);
  }
  for (const Whitening& whitening : whitenings)
    values_.insert(values_.end(), whitening.matrix.begin(), whitening.matrix.end());
}

ModelView PackedModel::view_at(const double* copy) const {
  ModelView view = shape_;
  view.values = copy;
  return view;
}

}  // namespace kstep::float64
