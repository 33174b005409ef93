// Bounded sums on either device, judged against integer arithmetic.
#ifndef TESTS_BOUNDED_CASE_HPP
#define TESTS_BOUNDED_CASE_HPP

#include "colorsched/views.hpp"
#include "support/owners.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

struct owned_bound : colorsched_bound {
  owned_bound(colorsched_device on, double most, int64_t n) : colorsched_bound() {
    ASSERT_OK(colorsched_bound_create(on, most, n, this, &error));
  }
  owned_bound(const owned_bound &) = delete;
  ~owned_bound() { colorsched_bound_destroy(this); }
};

// Each entry adds two values to each of its Width components. Both kinds of call take this code.
template <int Width> struct two_values_each {
  const int64_t *start;
  const double *values;

  template <class Add> COLORSCHED_DETAIL_BOTH void each(int element, Add &&add) const {
    const double *next = values + start[element] * Width;
    for (int corner = 0; corner < start[element + 1] - start[element]; corner++)
      for (int w = 0; w < Width; w++, next++) {
        add(corner, w, *next);
        add(corner, w, *next / 3);
      }
  }

  COLORSCHED_DETAIL_BOTH void operator()(int element,
                                         colorsched::adder<double, 8, Width> &add) const {
    each(element, add);
  }
};

// Values of many sizes up to the bound, in rows that start off the ticks.
template <int Width> struct bounded_case {
  const sample &sets;
  double largest;
  int64_t count = 2;
  std::vector<double> values;
  std::vector<double> before;

  bounded_case(const sample &given, uint64_t seed)
      : sets(given), largest(std::ldexp(1 + static_cast<double>(seed % 4) / 4,
                                        static_cast<int>(random_below(&seed, 1900)) - 950)),
        values(sets.n_entries * Width), before(sets.sets.n_rows * Width) {
    std::vector<int64_t> degree(sets.sets.n_rows);
    for (int64_t i = 0; i < sets.n_entries; i++)
      if (sets.row[i] >= 0)
        count = std::max(count, degree[sets.row[i]] += 2);
    auto up_to = [&](double most) {
      double fraction = static_cast<double>(random_next(&seed) >> 11) * 0x1p-52 - 1;
      return most * (random_below(&seed, 4)
                         ? std::ldexp(fraction, -static_cast<int>(random_below(&seed, 60)))
                         : 1);
    };
    for (double &value : values)
      value = up_to(largest);
    for (double &value : before)
      value = up_to(largest * static_cast<double>(count));
  }

  std::vector<double> expected(double tick, bool replace) const {
    std::vector<double> sums = before;
    std::vector<int64_t> ticks(sums.size());
    for (size_t cell = 0; cell < sums.size() && !replace; cell++)
      ticks[cell] = std::llrint(before[cell] / tick);
    for (int64_t i = 0; i < sets.n_entries * Width; i++)
      if (int64_t row = sets.row[i / Width], cell = row * Width + i % Width; row >= 0) {
        ticks[cell] += std::llrint(values[i] / tick) + std::llrint(values[i] / 3 / tick);
        sums[cell] = static_cast<double>(ticks[cell]) * tick;
      }
    return sums;
  }
};

// For a bound of 1 and no count. Many sums leave the exact range, and with signs some come back.
struct crowded_case {
  const sample &sets;
  std::vector<double> values;

  crowded_case(const sample &given, uint64_t seed) : sets(given), values(sets.n_entries) {
    double scale = seed % 3 ? 1 : 0x1p-14;
    bool has_signs = seed % 2;
    for (double &value : values)
      value =
          scale * (static_cast<double>(random_next(&seed) >> 11) * 0x1p-53 - (has_signs ? 0.4 : 0));
  }

  // Each sum is exact or NaN. It is exact if no order leaves the range, and NaN if all do. Returns
  // the bound's status.
  colorsched_status judge(const colorsched_bound &bound, const std::vector<double> &out) const {
    std::vector<__int128> ticks(out.size());
    std::vector<__int128> sizes(out.size());
    for (int64_t i = 0; i < sets.n_entries; i++)
      for (double value : {values[i], values[i] / 3})
        if (sets.row[i] >= 0) {
          ticks[sets.row[i]] += std::llrint(value / bound.tick);
          sizes[sets.row[i]] += std::llabs(std::llrint(value / bound.tick));
        }
    const __int128 range = __int128{1} << 53;
    bool has_nan = false;
    bool is_right = true;
    double largest = 0;
    for (size_t row = 0; row < out.size(); row++) {
      bool is_nan = colorsched_detail_magnitude(out[row]) > colorsched_detail_magnitude(HUGE_VAL);
      has_nan |= is_nan;
      is_right &= is_nan ? sizes[row] >= range
                         : ticks[row] < range && ticks[row] > -range &&
                               out[row] == static_cast<double>(ticks[row]) * bound.tick;
      largest = is_nan ? largest : std::max(largest, std::fabs(out[row]));
    }
    ck_assert(is_right);
    colorsched_bound_usage used;
    ASSERT_OK(colorsched_bound_used(&bound, &used, nullptr, &error));
    ck_assert(used.sum >= largest && used.value <= 1 && used.share >= used.sum);
    colorsched_status status = colorsched_bound_status(&bound, nullptr, nullptr, nullptr);
    ck_assert_int_eq(status, has_nan ? COLORSCHED_ERROR_LIMIT : COLORSCHED_OK);
    return status;
  }
};

inline bool same_bits(const std::vector<double> &a, const std::vector<double> &b) {
  return a.empty() || !memcmp(a.data(), b.data(), a.size() * sizeof(double));
}

#endif
