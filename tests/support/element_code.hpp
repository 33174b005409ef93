// Element code that the tests run on both devices.
#ifndef TESTS_ELEMENT_CODE_HPP
#define TESTS_ELEMENT_CODE_HPP

#include "colorsched/views.hpp"
#include "support/replay.h"

#include <vector>

// Adds the values that lie in memory, in two halves, and nothing for an empty element.
template <class T, int Arity, int Width, colorsched_op Op = COLORSCHED_ADD> struct add_stored {
  const int64_t *start;
  const T *values;

  COLORSCHED_DETAIL_BOTH void operator()(int element,
                                         colorsched::adder<T, Arity, Width, Op> &add) const {
    const T *next = values + start[element] * Width;
    for (int corner = 0; corner < start[element + 1] - start[element]; corner++)
      for (int w = 0; w < Width; w++, next++) {
        add(corner, w, Op == COLORSCHED_ADD ? *next * 2 : *next);
        add(corner, w, Op == COLORSCHED_ADD ? -*next : *next);
      }
  }
};

// Each row has `cells` sums, which a lost update spoils, and a history, which any other order
// changes. Elements go through their corners none, one or two times, so a warp's lanes part ways.
template <int Arity, class Team> struct assemble_counts {
  static constexpr int cells = 3;
  const int64_t *start;
  const int64_t *row;
  int64_t *sums;
  int64_t *history;

  COLORSCHED_DETAIL_BOTH void operator()(int element,
                                         colorsched::assembler<Arity, Team> &mine) const {
    for (int pass = 0; pass < passes(element); pass++)
      mine.each_corner([&](int corner) {
        int64_t own = row[start[element] + corner];
        mine.share(cells, [&](int cell) {
          if (cell)
            sums[own * cells + cell] += element + cell;
          else
            mine.add(sums[own * cells], element);
        });
        int64_t carry = element + 1;
        if (mine.rank() == 0)
          history[own] = stir(history[own], &carry);
      });
  }

  COLORSCHED_DETAIL_BOTH static int passes(int element) { return element % 5 % 3; }

  static std::vector<int64_t> serial_sums(const sample &sets) {
    std::vector<int64_t> expected(sets.sets.n_rows * cells);
    for (int element = 0; element < sets.sets.n_elements; element++)
      for (int64_t i = sets.start[element]; i < sets.start[element + 1]; i++)
        for (int cell = 0; cell < cells && sets.row[i] >= 0; cell++)
          expected[sets.row[i] * cells + cell] += passes(element) * (element + cell);
    return expected;
  }
};

#endif
