// The histogram of a dataset's only column.
#include "engine/explore/column_histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/base/parallel.h"

namespace kstep {
namespace {

// The numbers of bins in view, before their width is rounded.
constexpr double kFewestBins = 10;
constexpr double kUsualMostBins = 100;
constexpr double kMostBins = 200;  // for data with long tails, whose bulk would otherwise fill only a few

// The greatest interval that all differences between the values are multiples of, if they have at most six
// decimals. Otherwise, and if all are equal, it is 0.
double resolution_of(const std::vector<double>& sorted) {
  constexpr int kMostDecimals = 6;
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals) {
    const double factor = std::pow(10, decimals);
    const auto is_whole = [&](double value) {
      const double size = std::abs(value * factor);
      // The file may have held the value as float32.
      return size < 1e15 && std::abs(size - std::round(size)) <= std::min(0.01, 2e-7 * size);
    };
    if (!std::ranges::all_of(sorted, is_whole)) continue;
    long long divisor = 0;
    for (const double value : sorted)
      divisor = std::gcd(divisor, std::llround(value * factor) - std::llround(sorted[0] * factor));
    return static_cast<double>(divisor) / factor;
  }
  return 0;
}

// A close one of 1, 2 or 5 times a power of ten. It leans to the smaller, since wide bins hide narrow peaks.
double round_number_near(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  const double leading = value / power;
  return power * (leading < 1.4 ? 1 : leading < 4 ? 2 : leading < 8 ? 5 : 10);
}

void count_points(ColumnHistogram& histogram, const Dataset& data, Progress& progress) {
  const size_t bins = histogram.counts.size();
  const Slices slices(blocks_for(data.n()), 256, 256);
  std::vector<std::vector<uint64_t>> parts(slices.size(), histogram.counts);
  slices.run(
      [&, low = histogram.low, per_unit = 1 / histogram.width](size_t slice, size_t begin, size_t end) {
        progress.check();
        std::vector<float> spare;
        for (size_t block = begin; block < end; ++block) {
          for (const float value :
               std::span(data.blocks(block, 1, spare), piece_length(data.n(), block, kBlockPoints))) {
            const double bin = (value - low) * per_unit;
            if (bin >= 0 && bin < static_cast<double>(bins)) ++parts[slice][static_cast<uint32_t>(bin)];
          }
        }
      });
  for (const std::vector<uint64_t>& part : parts)
    std::ranges::transform(histogram.counts, part, histogram.counts.begin(), std::plus());
}

}  // namespace

HistogramCounter::HistogramCounter(const Dataset& data) : data_(data) {
  std::vector<double> sample;
  sample.reserve(data.sample().size());
  for (const uint32_t point : data.sample()) sample.push_back(data.file_point(point)[0]);
  std::ranges::sort(sample);
  resolution_ = resolution_of(sample);
  if (resolution_ > 0) an_edge_ = std::remainder(sample[0], resolution_) - resolution_ / 2;
  const double interquartile_range = sample[3 * sample.size() / 4] - sample[sample.size() / 4];
  widest_ =
      interquartile_range > 0 ? 2 * interquartile_range / std::cbrt(static_cast<double>(data.n())) : INFINITY;
}

// The square-root rule leads, since it shows separate modes, which Freedman and Diaconis smooth over. Rounded
// data gets the same number of possible values in each bin, or its bars would look like a comb.
double HistogramCounter::bin_width(double view_length) const {
  const double step = data_.features()[0].step;
  const double length = view_length * step;
  const double bins =
      std::clamp(1.5 * std::sqrt(static_cast<double>(data_.n())), kFewestBins, kUsualMostBins);
  const double width = std::max(std::min(length / bins, widest_), length / kMostBins);
  if (resolution_ == 0) return round_number_near(width) / step;
  return resolution_ * round_number_near(std::max(1.0, width / resolution_)) / step;
}

std::shared_ptr<const ColumnHistogram> HistogramCounter::covering(double middle, double length,
                                                                  Progress& progress) {
  const double width = bin_width(length);
  if (latest_ && latest_->width == width && latest_->low <= middle - 0.75 * length &&
      latest_->edge(latest_->counts.size()) >= middle + 0.75 * length)
    return latest_;
  const double an_edge = data_.features()[0].to_stored(an_edge_);
  // The bins reach as far again as the view is long, to either side.
  const double bins = std::fmin(std::ceil(3 * length / width) + 1, 6 * kMostBins);
  ColumnHistogram histogram{.low = an_edge + width * std::floor((middle - 1.5 * length - an_edge) / width),
                            .width = width,
                            .counts = std::vector<uint64_t>(static_cast<size_t>(bins)),
                            .total = data_.n()};
  count_points(histogram, data_, progress);
  latest_ = std::make_shared<ColumnHistogram>(std::move(histogram));
  return latest_;
}

}  // namespace kstep
