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

inline bool same_bits(const std::vector<double> &a, const std::vector<double> &b) {
  return a.empty() || !memcmp(a.data(), b.data(), a.size() * sizeof(double));
}

#endif
