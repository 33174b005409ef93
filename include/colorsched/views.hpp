// What element code is handed, the same on both devices. Include colorsched.hpp.
#ifndef COLORSCHED_VIEWS_HPP
#define COLORSCHED_VIEWS_HPP

#include "detail/contributions.hpp"
#include "detail/launch_bounds.hpp"
#include "detail/matrix/element.hpp"
#include "detail/strands/turns.hpp"

#ifdef __CUDACC__
#include "detail/strands/turns.cuh"
#endif

namespace colorsched {

// Takes one element's contributions. T, Width and Op must be the runner's, and no element may list
// more than Arity rows; Width is at most 128. A corner never added to holds the identity, and a
// second call accumulates. What goes to a skipped corner, or to one that a shorter element lacks,
// is dropped. A corner past Arity or a component past Width fails the call, and on a GPU asserts.
//
// Index it with constants, or in loops that unroll: it then stays in registers, and costs no check.
// One of over 768 bytes writes straight to shared memory, so call it as each value is ready.
template <class T, int Arity, int Width = 1, colorsched_op Op = COLORSCHED_ADD> class adder {
public:
  using scalar = T;
  static constexpr int arity = Arity;
  static constexpr int width = Width;
  static constexpr colorsched_op op = Op;

  COLORSCHED_DETAIL_BOTH adder() {}
  adder(const adder &) = delete; // a copy would swallow the contributions

  COLORSCHED_DETAIL_BOTH void operator()(int corner, int component, T value) {
    if (!detail::is_within<Arity, Width>(corner, component)) {
      slip_ = {corner, component};
      return;
    }
    if constexpr (std::is_same_v<T, double> && Op == COLORSCHED_ADD)
      if (state_.bound)
        value = state_.stretched(value);
    cells_.add(corner, component, value);
  }

  COLORSCHED_DETAIL_BOTH void operator()(int corner, T value) {
    static_assert(Width == 1, "name the component too");
    (*this)(corner, 0, value);
  }

private:
  friend detail::access;
  static constexpr detail::view_kind kind_ = detail::view_kind::adder;
  detail::contributions<detail::operation_on<T, Op>, Arity, Width> cells_;
  detail::bounding state_;
  detail::held_slip slip_;
};

// One element's rows, to read and rewrite. Corners that name one row are the same memory. Skipped
// corners, and those that the element lacks, share a spare row that starts as zero. A corner
// past Arity or a component past Width fails the call, as in an adder.
template <class T, int Arity, int Width = 1> class rows {
public:
  using scalar = T;
  static constexpr int arity = Arity;
  static constexpr int width = Width;

  COLORSCHED_DETAIL_BOTH T &operator()(int corner, int component) const {
    return checks(corner, component) ? *cells_[corner][component] : *cells_[0][0];
  }

  COLORSCHED_DETAIL_BOTH T &operator()(int corner) const {
    static_assert(Width == 1, "name the component too");
    return (*this)(corner, 0);
  }

  COLORSCHED_DETAIL_BOTH bool skipped(int corner) const {
    return !checks(corner, 0) || skipped_[corner];
  }

private:
  COLORSCHED_DETAIL_BOTH bool checks(int corner, int component) const {
    bool is_good = detail::is_within<Arity, Width>(corner, component);
    if (!is_good)
      slip_.note(corner, component);
    return is_good;
  }

  friend detail::access;
  static constexpr detail::view_kind kind_ = detail::view_kind::rows;
  T *cells_[Arity][Width];
  bool skipped_[Arity];
  detail::slip_target slip_;
};

// The threads that share an element in for_each or either assemble: 1, a warp, or a block that is
// whole warps. All of a team must reach each sync() and broadcast(). On the CPU it is one thread.
template <int Size> struct team {
  static_assert(Size == 1 || (Size > 0 && Size % 32 == 0 && Size <= 1024),
                "a team is one thread, or up to 32 whole warps");

  COLORSCHED_DETAIL_BOTH static constexpr int size() { return Size; }

  COLORSCHED_DETAIL_BOTH static int rank() {
#ifdef __CUDA_ARCH__
    return static_cast<int>(threadIdx.x) % Size;
#else
    return 0;
#endif
  }

  // Shares out the numbers from 0 to before `count`, and calls `visit(int number)` for this
  // thread's. Unlike a loop in steps of size(), this is right on the CPU too.
  COLORSCHED_DETAIL_CALLS_EITHER
  template <class Visit> COLORSCHED_DETAIL_BOTH static void share(int count, const Visit &visit) {
#ifdef __CUDA_ARCH__
    for (int number = rank(); number < count; number += Size)
#else
    for (int number = 0; number < count; number++)
#endif
      visit(number);
  }

  // Waits for the team, whose earlier writes are then visible to all of it.
  COLORSCHED_DETAIL_BOTH static void sync() {
#ifdef __CUDA_ARCH__
    if constexpr (Size > 1)
      detail::sync_threads<Size>();
#endif
  }

  // Waits as sync() does, and returns the value of the leader, whose rank is 0.
  template <class T> COLORSCHED_DETAIL_BOTH static T broadcast(T value) {
    static_assert(std::is_trivially_copyable_v<T>, "a broadcast copies bytes");
#ifdef __CUDA_ARCH__
    if constexpr (Size > 1) {
      __shared__ unsigned char mail[Size == 32 ? detail::block_threads / 32 : 1][sizeof(T)];
      if (rank() == 0)
        memcpy(mail[threadIdx.x / Size], &value, sizeof value);
      sync();
      memcpy(&value, mail[threadIdx.x / Size], sizeof value);
      sync();
    }
#endif
    return value;
  }
};

using thread_team = team<1>;
using warp_team = team<32>;
template <int Size> using block_team = team<Size>;

// Takes one element's matrix and vector, by the element's own numbers: with a `row_block` of 3,
// row 3 * corner + component. No element may have more than Rows rows or Columns columns, and a row
// or column that the element lacks fails the call, and on a GPU asserts. T is double, float, or a
// complex type of either.
//
// Several adds to one entry are summed first, in their order. So two threads of a team that add to
// the same one need a sync() between them, or the bits vary.
template <class T, int Rows, int Columns = Rows, class Team = thread_team>
class matrix_adder : public Team {
public:
  static_assert(Rows > 0 && Columns > 0, "an element matrix has rows and columns");
  using scalar = T;
  using team = Team;
  using values = detail::element_values<T, Rows, Columns, Team::size()>;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr colorsched_type type = detail::matrix_scalar<T>::type;

  COLORSCHED_DETAIL_BOTH matrix_adder() {}
  matrix_adder(const matrix_adder &) = delete; // a copy would swallow the values

  COLORSCHED_DETAIL_BOTH void operator()(int row, int column, T value) {
    cells_.add(row, column, value);
  }

  // To the right-hand side, if the call has one.
  COLORSCHED_DETAIL_BOTH void operator()(int row, T value) { cells_.add(row, value); }

private:
  friend detail::access;
  static constexpr detail::view_kind kind_ = detail::view_kind::matrix_adder;
  values cells_;
};

// Says that a matrix's element code writes nothing but through its adder, and so may run any number
// of times for an element. A GPU then runs light code once for each corner, and stores nothing.
// RowBlock must be the matrix's `row_block`. With launch_bounds, this goes outside.
//
// Code still runs once if it has a team, over 8 corners, an adder of over 2,304 bytes or over 128
// registers, and where very long rows hold much of the matrix. The matrix's info tells which.
template <int RowBlock = 1, class Code>
detail::rerunnable<Code, RowBlock> may_rerun(const Code &code) {
  static_assert(RowBlock > 0, "a block has rows");
  return {code};
}

// Lends an element the memory that hangs on its nodes, one corner at a time: matrix rows, entries
// of a right-hand side, or anything else. No element may list more than Arity nodes. The order on a
// node is fixed for one device and size of team. An element that lists a node twice has some places
// twice, which two threads of its team must not write at once.
template <int Arity, class Team = thread_team> class assembler : public Team {
public:
  using team = Team;
  static constexpr int arity = Arity;

  COLORSCHED_DETAIL_BOTH assembler() {}
  assembler(const assembler &) = delete;

  // Calls `write(int corner)` for each corner that the element has and does not skip, in order.
  // During that call the team has the corner's node to itself, and outside it no node. The loop is
  // unrolled, so `corner` can index arrays in registers. It may be called any number of times, by
  // all of a team alike; `write` must not use the warp's own synchronizing functions.
  COLORSCHED_DETAIL_CALLS_EITHER
  template <class Write> COLORSCHED_DETAIL_BOTH void each_corner(const Write &write) {
#ifdef __CUDA_ARCH__
    detail::take_turns<Arity, Team::size()>(state_, true, write);
#else
    COLORSCHED_DETAIL_UNROLL
    for (int corner = 0; corner < Arity; corner++)
      if (state_.turn(corner) != COLORSCHED_DETAIL_NO_TURN)
        write(corner);
#endif
  }

  // `cell += value` within `write`, for global memory. It has the same bits, but a GPU need not
  // wait for a load.
  template <class T> COLORSCHED_DETAIL_BOTH static void add(T &cell, std::common_type_t<T> value) {
    using sum = detail::operation_on<T, COLORSCHED_ADD>;
#ifdef __CUDA_ARCH__
    detail::combine_alone<sum, T>(&cell, value);
#else
    cell = sum::combine(cell, value);
#endif
  }

private:
  friend detail::access;
  static constexpr detail::view_kind kind_ = detail::view_kind::assembler;
  detail::assembly state_;
};

// Wraps element code for any call, as __launch_bounds__(Threads, Blocks) would a kernel of yours.
// Our kernels have block sizes of their own, so what counts is the product: the code is held to the
// registers with which that many threads share a multiprocessor. The CPU has no use for it.
template <int Threads, int Blocks = 1, class Code>
detail::with_launch_bounds<Code, Threads * Blocks> launch_bounds(const Code &code) {
  static_assert(Threads > 0 && Blocks > 0, "launch bounds are positive");
  return {code};
}

} // namespace colorsched

#endif
