// How a GPU's threads share the walk of an order-free scatter.
#ifndef COLORSCHED_DEVICE_BANDS_CUH
#define COLORSCHED_DEVICE_BANDS_CUH

#include "colorsched/detail/launch.cuh"
#include "order_free/jobs.h"
#include "order_free/ticks.h"

namespace colorsched::detail {

// Tuning, on an H200. A band of 8 fills a sector with 32-bit indices. With 64 corners, one of 4
// takes up to a quarter longer, and one of 16 half as long again.
constexpr int full_band_bits = 3;
constexpr int values_per_thread = 4;

// Entries that lie `step` apart along the walk. The last ones may lie past its end.
struct bundle {
  uint32_t first;
  uint32_t step;
  uint32_t across;

  __device__ uint32_t along(int j) const { return first + j * step; }
};

// A thread takes one component of a bundle, and so divides once for all its values. Neighboring
// bundles lie side by side in a band, and then across it. A step spans about a block's threads.
class bundles {
public:
  bundles() = default;

  bundles(const entry_walk &walk, uint32_t width)
      : n_across_(walk.across.count), across_bits_(length_in_bits(n_across_ - 1)),
        reciprocal_(static_cast<uint32_t>((uint64_t{1} << (32 + across_bits_)) / n_across_ + 1)),
        band_bits_(runs_across(&walk) ? 0 : full_band_bits), step_(1 << full_band_bits) {
    while (int64_t{n_across_} * width * 2 * step_ <= block_threads)
      step_ *= 2;
    count_ = blocks_for(walk.along.count, values_per_thread * static_cast<int>(step_)) * n_across_ *
             step_;
  }

  __host__ __device__ uint32_t count() const { return count_; }

  // Any past the count lies past the walk's end.
  __device__ bundle operator[](uint32_t i) const {
    uint32_t strip = i >> band_bits_;
    uint32_t band = (__umulhi(strip, reciprocal_) + strip) >> across_bits_; // strip / n_across_
    uint32_t place = band << band_bits_ | i % (1U << band_bits_);
    return {place + (place & ~(step_ - 1)) * (values_per_thread - 1), step_,
            strip - band * n_across_};
  }

private:
  uint32_t n_across_;
  int across_bits_;
  uint32_t reciprocal_; // less its leading bit
  int band_bits_;
  uint32_t step_;
  uint32_t count_;
};

} // namespace colorsched::detail

#endif
