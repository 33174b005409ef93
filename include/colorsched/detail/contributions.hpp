// Internal: where an adder keeps what the element code gives it.
#ifndef COLORSCHED_DETAIL_CONTRIBUTIONS_HPP
#define COLORSCHED_DETAIL_CONTRIBUTIONS_HPP

#include "slips.hpp"
#include "tiles/layout.h"

namespace colorsched::detail {

template <class T> COLORSCHED_DETAIL_BOTH T *component(const colorsched_array &array, int w) {
  return array.data ? static_cast<T *>(array.data) + w * array.component_stride
                    : static_cast<T *>(array.separate[w]);
}

// An element's K positions or local rows, of 16 bits each. They stay packed until they are used,
// since unpacking them at once would stall the thread until the load is complete.
template <int K> struct alignas(K % 8 == 0 ? 16 : K % 4 == 0 ? 8 : K % 2 == 0 ? 4 : 2) corners {
  static constexpr int per_word = K % 2 ? 1 : 2;
  std::conditional_t<K % 2 == 1, uint16_t, uint32_t> words[K / per_word];

  COLORSCHED_DETAIL_BOTH int operator[](int corner) const {
    return static_cast<int>(words[corner / per_word] >> 16 * (corner % per_word) & 0xffff);
  }
};

// An adder of more bytes cannot stay in a thread's 255 registers beside the element code. On an
// H100, sending 3x3 blocks straight to their positions takes 13 to 25% less time than spilling
// them.
constexpr int most_adder_bytes = 768;

template <class T, int Arity, int Width>
constexpr bool outgrows_registers = sizeof(T) * Arity * Width > most_adder_bytes;

template <class Op, int Arity, int Width,
          bool Large = outgrows_registers<typename Op::scalar, Arity, Width>>
struct contributions {
  using T = typename Op::scalar;
  T held[Arity][Width];

  COLORSCHED_DETAIL_BOTH contributions() {
    COLORSCHED_DETAIL_UNROLL
    for (int i = 0; i < Arity * Width; i++)
      held[i / Width][i % Width] = Op::identity();
  }

  COLORSCHED_DETAIL_BOTH void add(int corner, int w, T value) {
    held[corner][w] = Op::combine(held[corner][w], value);
  }
};

// A large adder writes straight to its destination. A bit per value records whether it was written,
// so the first add stores and later ones combine. Where the element's loops unroll, the compiler
// works those bits out.
template <class Op, int Arity, int Width> struct contributions<Op, Arity, Width, true> {
  using T = typename Op::scalar;
  T *rows = nullptr;
  const corners<Arity> *row_of = nullptr; // NULL if each corner has the row of its own number
  unsigned *filled = nullptr;

  COLORSCHED_DETAIL_BOTH void add(int corner, int w, T value) const {
    unsigned i = corner * Width + w;
    int row = row_of ? (*row_of)[corner] : corner;
    if (!rows || row == COLORSCHED_DETAIL_SKIP)
      return;
    T &cell = rows[row * Width + w];
    cell = filled[i / 32] >> i % 32 & 1 ? Op::combine(cell, value) : value;
    filled[i / 32] |= 1U << i % 32;
  }
};

// Calls `run(adder)`, and leaves each corner's values in row row_of[corner] of `rows`, unless that
// is SKIP. If `row_of` is NULL, the row is the corner.
COLORSCHED_DETAIL_CALLS_EITHER
template <class Adder, class T, class Run>
COLORSCHED_DETAIL_BOTH void run_adder(T *rows, const corners<Adder::arity> *row_of,
                                      slip_target slips, Run run) {
  constexpr int K = Adder::arity;
  constexpr int W = Adder::width;
  constexpr bool large = outgrows_registers<T, K, W>;
  Adder add;
  auto &given = access::cells(add);
  [[maybe_unused]] unsigned filled[(K * W + 31) / 32] = {};
  if constexpr (large)
    given = {rows, row_of, filled};
  run(add);
  if (held_slip slip = access::slip(add); !is_within<K, W>(slip.corner, slip.component))
    slips.note(slip.corner, slip.component);
  COLORSCHED_DETAIL_UNROLL
  for (int corner = 0; corner < K; corner++) {
    int row = row_of ? (*row_of)[corner] : corner;
    if (row != COLORSCHED_DETAIL_SKIP) {
      COLORSCHED_DETAIL_UNROLL
      for (int w = 0, i = corner * W; w < W; w++, i++)
        if constexpr (!large)
          rows[row * W + w] = given.held[corner][w];
        else if (!(filled[i / 32] >> i % 32 & 1))
          rows[row * W + w] = operation_on<T, Adder::op>::identity();
    }
  }
}

} // namespace colorsched::detail

#endif
