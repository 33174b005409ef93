// Internal: where a matrix_adder keeps an element's values, and its loop on the CPU.
#ifndef COLORSCHED_DETAIL_MATRIX_ELEMENT_HPP
#define COLORSCHED_DETAIL_MATRIX_ELEMENT_HPP

#include "../launch_bounds.hpp"
#include "../slips.hpp"
#include "layout.h"

#ifdef __CUDACC__
#include "../scalars.cuh"
#endif

#include <exception>
#include <mutex>

namespace colorsched::detail {

// The type of a scalar's parts. Complex types have a value_type, except CUDA's own.
template <class T> typename T::value_type part_of(int preferred);
template <class T>
std::enable_if_t<sizeof(T) == 2 * sizeof(T::y), decltype(T::x)> part_of(long second);
template <class T> T part_of(...);

template <class T> struct matrix_scalar {
  using part = decltype(part_of<T>(0));
  static constexpr int parts = std::is_class_v<T> ? 2 : 1;
  static_assert((std::is_same_v<part, double> || std::is_same_v<part, float>) &&
                    sizeof(T) == parts * sizeof(part),
                "a matrix holds double, float, or complex numbers of either");
  static constexpr colorsched_type type =
      sizeof(part) == 8 ? (parts == 1 ? COLORSCHED_F64 : COLORSCHED_COMPLEX_F64)
                        : (parts == 1 ? COLORSCHED_F32 : COLORSCHED_COMPLEX_F32);
};

// Past this, a thread's own copy of its element would take a GPU too much local memory.
constexpr int most_held_bytes = 2304;

// The rows or the columns that element code has added to. Constants leave nothing of this.
template <int Size> struct used_numbers {
  unsigned highest = 0; // a negative number counts as higher than all
  bool has_any = false;

  // Returns a number that there is room for. If it is another, the call fails anyway.
  COLORSCHED_DETAIL_BOTH int note(unsigned number) {
    highest = number > highest ? number : highest;
    has_any = true;
    return static_cast<int>(number < Size ? number : Size - 1);
  }
  COLORSCHED_DETAIL_BOTH bool are_within(const colorsched_detail_side &side, int element) const {
    return !has_any || highest < static_cast<unsigned>(colorsched_detail_size_of(&side, element));
  }
};

// The rows of an element matrix, and then its vector, part by part. They start as -0, which
// changes no sum.
template <class T, int Rows, int Columns, int TeamSize> struct element_values {
  using part = typename matrix_scalar<T>::part;
  static constexpr int parts = matrix_scalar<T>::parts;
  static constexpr int n_matrix = Rows * Columns * parts;
  static constexpr int n_vector = Rows * parts;
  static constexpr bool is_held =
      TeamSize == 1 && (n_matrix + n_vector) * sizeof(part) <= most_held_bytes;

  part held[is_held ? n_matrix + n_vector : 1];
  part *matrix = nullptr; // where they are stored, if not held
  part *vector = nullptr;
  used_numbers<Rows> rows;
  used_numbers<Columns> columns;

  COLORSCHED_DETAIL_BOTH element_values() {
    if constexpr (is_held) {
      COLORSCHED_DETAIL_UNROLL
      for (int i = 0; i < n_matrix + n_vector; i++)
        held[i] = -0.0;
    }
  }

  // Among those held. The vector is column -1.
  COLORSCHED_DETAIL_BOTH static constexpr int place_of(int row, int column) {
    return column < 0 ? n_matrix + row * parts : (row * Columns + column) * parts;
  }

  COLORSCHED_DETAIL_BOTH void add(int row, int column, T value) {
    add_at(matrix, 0, (rows.note(row) * Columns + columns.note(column)) * parts, value);
  }

  COLORSCHED_DETAIL_BOTH void add(int row, T value) {
    int at = rows.note(row) * parts;
    if (is_held || vector)
      add_at(vector, n_matrix, at, value);
  }

  COLORSCHED_DETAIL_BOTH void check(const colorsched_detail_assembly &job, int element) const {
    if (rows.are_within(job.matrix.rows, element) &&
        columns.are_within(job.matrix.columns, element))
      return;
    int row = static_cast<int>(rows.highest);
    int column = static_cast<int>(columns.highest);
#ifdef __CUDA_ARCH__
    if (!job.slip)
      return fail_assertion("colorsched: " COLORSCHED_DETAIL_MATRIX_SLIP_WORDS "\n", element, row,
                            column);
#endif
    slip_target{element, job.slip}.note(row, column);
  }

private:
  COLORSCHED_DETAIL_BOTH void add_at(part *stored, int first_held, int at, T value) {
    part given[parts];
    memcpy(given, &value, sizeof given);
    COLORSCHED_DETAIL_UNROLL
    for (int p = 0; p < parts; p++) {
      if constexpr (is_held)
        held[first_held + at + p] += given[p];
      else
        add_stored(stored + at + p, given[p]);
    }
  }

  // A GPU's atomic needs no load, and loses nothing if two threads of a team meet.
  COLORSCHED_DETAIL_BOTH static void add_stored(part *cell, part value) {
#ifdef __CUDA_ARCH__
    add_exactly(cell, value);
#else
    *cell += value;
#endif
  }
};

template <class Code, int Block> struct rerunnable {
  Code code;
};

// Undoes may_rerun.
template <class Code> struct matrix_code {
  using type = Code;
  static constexpr int rerun_block = 0;
  static const Code *of(const Code *code) { return code; }
};
template <class Code, int Block> struct matrix_code<rerunnable<Code, Block>> {
  using type = Code;
  static constexpr int rerun_block = Block;
  static const Code *of(const rerunnable<Code, Block> *wrapped) { return &wrapped->code; }
};

// Plain pointers are replaced, and their type is checked too.
struct assembly_argument : colorsched_assembly {
  assembly_argument(const colorsched_assembly &given) : colorsched_assembly(given) {}
  template <class T>
  assembly_argument(T *its_values, std::common_type_t<T> *its_rhs = nullptr)
      : colorsched_assembly(colorsched_assembly_into(matrix_scalar<T>::type, its_values, its_rhs)) {
  }
};

// Runs the element at this place of the batch, and stores its values unless they are held. Returns
// its number.
COLORSCHED_DETAIL_CALLS_EITHER
template <class Adder, class Code>
COLORSCHED_DETAIL_BOTH int run_element(const colorsched_detail_assembly &job, int place,
                                       const Code &code, Adder &add) {
  auto &mine = access::cells(add);
  using values = std::decay_t<decltype(mine)>;
  using part = typename values::part;
  int64_t number = place - job.batch.first;
  mine.matrix = static_cast<part *>(job.batch.matrices) + number * values::n_matrix;
  mine.vector =
      job.rhs ? static_cast<part *>(job.batch.vectors) + number * values::n_vector : nullptr;
  if constexpr (!values::is_held) {
    add.share(values::n_matrix, [&](int i) { mine.matrix[i] = -0.0; });
    add.share(job.rhs ? values::n_vector : 0, [&](int i) { mine.vector[i] = -0.0; });
    add.sync();
  }
  int element = job.chosen ? job.chosen[place] : place;
  code(int{element}, add);
  return element;
}

// An exception must not leave an OpenMP region, so the first one is kept until the run has ended.
template <class Code> struct code_on_cpu {
  const Code &code;
  mutable std::mutex guard{};
  mutable std::exception_ptr failure = nullptr;

  // With all of the code inlined, the adder stays in registers and its checks fold away.
  __attribute__((flatten)) void run(const colorsched_detail_assembly &job, int32_t first,
                                    int32_t end) const {
    for (int32_t place = first; place < end; place++) {
      view_of<Code> add;
      auto &mine = access::cells(add);
      mine.check(job, run_element(job, place, code, add));
      if constexpr (std::decay_t<decltype(mine)>::is_held) {
        memcpy(mine.matrix, mine.held, mine.n_matrix * sizeof *mine.held);
        if (mine.vector)
          memcpy(mine.vector, mine.held + mine.n_matrix, mine.n_vector * sizeof *mine.held);
      }
    }
  }

  static colorsched_status store(const void *context, const colorsched_detail_assembly *job,
                                 int32_t first, int32_t end, void * /*stream*/,
                                 colorsched_error * /*error*/) {
    const auto &self = *static_cast<const code_on_cpu *>(context);
#ifdef __cpp_exceptions
    try {
      self.run(*job, first, end);
    } catch (...) {
      std::lock_guard<std::mutex> lock(self.guard);
      self.failure = self.failure ? self.failure : std::current_exception();
      return COLORSCHED_ERROR_CALLBACK;
    }
#else
    self.run(*job, first, end);
#endif
    return COLORSCHED_OK;
  }
};

template <class Code>
colorsched_status assemble_matrix_on_cpu(colorsched_matrix *matrix, const colorsched_assembly &into,
                                         const Code &code, int rerun_block,
                                         colorsched_error *error) {
  using Adder = view_of<Code>;
  code_on_cpu<Code> own{code};
  colorsched_detail_matrix_code described{
      &own,        COLORSCHED_CPU, matrix_scalar<typename Adder::scalar>::type,
      Adder::rows, Adder::columns, rerun_block,
      own.store,   nullptr};
  colorsched_status status = colorsched_detail_assemble(COLORSCHED_DETAIL_VERSION, matrix, &into,
                                                        &described, nullptr, error);
  if (own.failure)
    std::rethrow_exception(own.failure);
  return status;
}

} // namespace colorsched::detail

#endif
