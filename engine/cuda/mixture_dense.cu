// The E-step in any dimension. One kernel finds each point's top score. In a second, a warp takes 32 points
// at a time: first a lane to a point, for its offsets; then a lane to an entry of the moments.
#include "engine/cuda/warp.cuh"

namespace kstep::cuda {
namespace {

// With z = (1, y), every moment is Σ r z[a] z[b].
struct Factors {
  uint32_t a, b;
};

__device__ Factors factors_of(uint32_t entry, const ModelView& model) {
  if (entry <= model.d) return {entry, 0};
  const uint32_t place = entry - model.d - 1;
  if (model.form == ModelView::Form::diagonal) return {place + 1, place + 1};
  auto row = static_cast<uint32_t>((sqrtf(8.0F * static_cast<float>(place) + 1) - 1) / 2);
  if (triangle(row) > place) --row;
  return {row + 1, place - triangle(row) + 1};
}

template <typename Sum>
__device__ void add_component(const float* z, float share, uint32_t sharing, const ModelView& model,
                              double* record) {
  const uint32_t entries = model.moments_size() - 1;
  for (uint32_t first = 0; first < entries; first += kLanes) {
    const Factors factors = factors_of(min(first + lane(), entries - 1), model);
    Sum sum = 0;
    for (uint32_t left = sharing; left != 0; left &= left - 1) {
      const int source = __ffs(left) - 1;
      const float* its = z + source * (model.d + 1);
      sum = fma(Sum{__shfl_sync(kAllLanes, share, source)} * its[factors.a], Sum{its[factors.b]}, sum);
    }
    if (first + lane() < entries) record[1 + first + lane()] += sum;
  }
}

__global__ void leads_kernel(PointsView points, ModelView model, Lead* leads) {
  const size_t i = thread_index();
  if (i >= points.blocks() * kBlockPoints) return;
  Lead lead{-INFINITY, 0, 0};
  for (uint32_t c = 0; c < model.k; ++c) {
    const float value = score(points.point(i), kBlockPoints, model, c);
    const float lesser = model.hard ? 0 : share_of(fminf(value, lead.top), fmaxf(value, lead.top), model);
    lead = value > lead.top ? Lead{value, fmaf(lead.total, lesser, 1), c}
                            : Lead{lead.top, lead.total + lesser, lead.cluster};
  }
  leads[i] = lead;
}

template <typename Sum>
__global__ void moments_kernel(PointsView points, ModelView model, DenseScratch scratch, Rows rows) {
  const WarpRow row(rows, points, warp_index() / scratch.warps_per_row);
  if (row.begin >= row.end) return;
  const uint32_t first_component = warp_index() % scratch.warps_per_row;
  float* z = scratch.offsets + warp_index() * kLanes * (model.d + 1);
  float* own = z + lane() * (model.d + 1);
  own[0] = 1;
  double tops = 0;
  double logs = 0;
  for (size_t first = row.begin * kBlockPoints; first < row.end * kBlockPoints && first < points.n;
       first += kLanes) {
    const float* point = points.point(first + lane());
    const bool real = first + lane() < points.n;
    const Lead lead = scratch.leads[first + lane()];
    tops += real ? lead.top : 0;
    logs += real ? logf(lead.total) : 0;

    for (uint32_t c = first_component; c < model.k; c += scratch.warps_per_row) {
      const uint32_t winners = __ballot_sync(kAllLanes, real && lead.cluster == c);
      if (model.hard && winners == 0) continue;
      float squares = 0;
      for (uint32_t i = 0; i < model.d; ++i) {
        const float y = whitened(point, kBlockPoints, model, c, i);
        own[1 + i] = y;
        squares = fmaf(y, y, squares);
      }
      const float value = fmaf(-0.5F, squares, model.log_norm(c));
      const float share =
          model.hard ? (lead.cluster == c ? 1.0F : 0.0F) : share_of(value, lead.top, model) / lead.total;
      const uint32_t sharing = __ballot_sync(kAllLanes, real && share > 0);
      if (sharing == 0) continue;
      double* record = row.values + size_t{c} * model.moments_size();
      if (lane() == 0) record[0] += __popc(winners);
      __syncwarp();
      add_component<Sum>(z, share, sharing, model, record);
      __syncwarp();
    }
  }
  tops = warp_sum(tops);
  logs = warp_sum(logs);
  if (first_component == 0 && lane() < 2) row.values[rows.size - 2 + lane()] += lane() == 0 ? tops : logs;
}

}  // namespace

void moments_dense(const Stream& stream, PointsView points, ModelView model, bool in_double,
                   const DenseScratch& scratch, const Rows& rows) {
  launch<leads_kernel>(stream, "scoring points", points.blocks() * kBlockPoints, points, model,
                       scratch.leads);
  const size_t threads = rows.count * scratch.warps_per_row * kLanes;
  if (in_double) {
    launch<moments_kernel<double>>(stream, "taking an E-step", threads, points, model, scratch, rows);
  } else {
    launch<moments_kernel<float>>(stream, "taking an E-step", threads, points, model, scratch, rows);
  }
}

}  // namespace kstep::cuda
