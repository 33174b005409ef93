// A seeded matrix with its element values, and the serial loop that assembles them. The loop builds
// its own pattern, and shares nothing with the library.
#ifndef TESTS_ASSEMBLY_PROBLEM_HPP
#define TESTS_ASSEMBLY_PROBLEM_HPP

#include "support/owners.hpp"
#include "support/placed.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>

// One side of the element matrices, as the serial loop reads it.
struct plain_side {
  std::vector<int32_t> start{0};
  std::vector<int32_t> indices;
  int32_t n_indices = 0;
  int block = 1;

  int size(int element) const { return (start[element + 1] - start[element]) * block; }
  int64_t dof(int element, int i) const {
    int64_t index = indices[start[element] + i / block];
    return index < 0 ? -1 : index * block + i % block;
  }
  colorsched_sets sets() const {
    return colorsched_sets_mixed_i32(static_cast<int64_t>(start.size()) - 1, start.data(),
                                     indices.data(), n_indices);
  }
};

// It keeps at most `most_arity` indices of each of the first elements.
inline plain_side side_of(sample made, int64_t n_elements, int block, int64_t most_arity) {
  plain_side side;
  side.block = block;
  side.n_indices = static_cast<int32_t>(made.sets.n_rows);
  for (int64_t e = 0; e < n_elements; e++) {
    for (int64_t i = made.start[e]; i < std::min(made.start[e + 1], made.start[e] + most_arity);
         i++)
      side.indices.push_back(static_cast<int32_t>(made.row[i]));
    side.start.push_back(static_cast<int32_t>(side.indices.size()));
  }
  sample_free(&made);
  return side;
}

struct matrix_shape {
  plain_side rows, columns;

  int n_elements() const { return static_cast<int>(rows.start.size()) - 1; }
};

// Elements of up to this many rows and columns.
inline matrix_shape random_shape(uint64_t seed, int most_rows, int most_columns,
                                 int row_block = 0) {
  uint64_t state = seed;
  auto draw = [&](uint64_t own) {
    return seed % 7 == 3 ? sample_grid(3, 7, seed % 2) : sample_lists(own);
  };
  auto block = [&](int most) {
    return seed % 2 ? 1 : std::min(most, 1 + static_cast<int>(random_below(&state, 4)));
  };
  sample rows = draw(seed);
  sample columns = draw(seed % 3 ? seed : seed + 1000);
  int64_t n =
      std::min({rows.sets.n_elements, columns.sets.n_elements, int64_t{seed % 2 ? 2000 : 400}});
  int down = row_block ? row_block : block(most_rows);
  int across = block(most_columns);
  return {side_of(rows, n, down, most_rows / down),
          side_of(columns, n, across, most_columns / across)};
}

template <class T> constexpr colorsched_type matrix_type_of() {
  if constexpr (std::is_floating_point_v<T>)
    return sizeof(T) == 8 ? COLORSCHED_F64 : COLORSCHED_F32;
  else
    return sizeof(T) == 16 ? COLORSCHED_COMPLEX_F64 : COLORSCHED_COMPLEX_F32;
}

// Whole numbers sum alike in any order. The others span many magnitudes, with zeros of both signs
// and subnormals among them.
template <class T> std::vector<T> random_scalars(uint64_t &state, int64_t n, bool whole) {
  using part = decltype(std::real(T{}));
  std::vector<T> made(n);
  auto *parts = reinterpret_cast<part *>(made.data());
  for (size_t i = 0; i < made.size() * sizeof(T) / sizeof(part); i++) {
    auto number = static_cast<part>(random_below(&state, 2001) - 1000);
    int64_t kind = random_below(&state, 40);
    parts[i] = whole       ? number
               : kind == 0 ? number * 0
               : kind == 1 ? number * std::numeric_limits<part>::denorm_min()
                           : std::ldexp(number / 7, static_cast<int>(kind) - 20);
  }
  return made;
}

template <class T> class assembly_problem {
public:
  matrix_shape shape;
  colorsched_device device;
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  colorsched_assembly into = colorsched_assembly_into(matrix_type_of<T>(), nullptr, nullptr);
  bool has_rhs;
  std::vector<int64_t> matrix_start{0};
  std::vector<T> matrices, vectors;
  colorsched_matrix *matrix = nullptr;

  assembly_problem(matrix_shape its_shape, colorsched_device on, uint64_t seed,
                   int64_t most_bytes = 0)
      : shape(std::move(its_shape)), device(on), state_(seed) {
    options.row_block = shape.rows.block;
    options.column_block = shape.columns.block;
    options.storage = draw(2)   ? COLORSCHED_STORAGE_CSR
                      : draw(2) ? COLORSCHED_STORAGE_BSR
                                : COLORSCHED_STORAGE_BSR_BY_COLUMNS;
    options.full_diagonal = draw(3) == 0;
    options.threads = static_cast<int32_t>(draw(4));
    options.max_stored_bytes = most_bytes;
    into.add = static_cast<int32_t>(draw(2));
    into.engine = draw(6) ? COLORSCHED_ENGINE_AUTO : COLORSCHED_ENGINE_ATOMIC;
    has_rhs = draw(3);
    for (int e = 0; e < shape.n_elements(); e++)
      matrix_start.push_back(matrix_start.back() +
                             int64_t{shape.rows.size(e)} * shape.columns.size(e));
    matrices = scalars(matrix_start.back());
    vectors = scalars(static_cast<int64_t>(shape.rows.indices.size()) * shape.rows.block);
    list_pattern(draw(2));
    create();
  }
  assembly_problem(const assembly_problem &) = delete;
  ~assembly_problem() { colorsched_matrix_destroy(matrix); }

  int64_t draw(int64_t bound) { return random_below(&state_, bound); }

  colorsched_matrix_info info() const {
    colorsched_matrix_info now;
    ASSERT_OK(colorsched_matrix_describe(matrix, &now, &error));
    return now;
  }

  std::vector<T> by_columns() const {
    std::vector<T> turned;
    for (int e = 0; e < shape.n_elements(); e++)
      for (int j = 0; j < shape.columns.size(e); j++)
        for (int i = 0; i < shape.rows.size(e); i++)
          turned.push_back(matrices[matrix_start[e] + int64_t{i} * shape.columns.size(e) + j]);
    return turned;
  }

  // `assemble(into)` must leave the very bytes of the serial loop.
  template <class Assemble> void check(const Assemble &assemble) {
    std::vector<T> values = scalars(info().n_values);
    std::vector<T> rhs = scalars(int64_t{shape.rows.n_indices} * shape.rows.block);
    ck_assert_int_eq(info().n_values, static_cast<int64_t>(columns_.size()) * slot_size());
    ck_assert_int_eq(info().element_matrix_values, matrix_start.back());
    placed<T> its_values(values, device);
    placed<T> its_rhs(rhs, device);
    into.values = its_values.get();
    into.rhs = has_rhs ? its_rhs.get() : nullptr;
    assemble(into);
    ASSERT_OK(colorsched_device_synchronize(device, nullptr, &error));
    loop(values, rhs);
    its_values.assert_equals(values);
    has_rhs ? its_rhs.assert_equals(rhs) : its_rhs.assert_unchanged();
  }

private:
  std::vector<T> scalars(int64_t n) {
    return random_scalars<T>(state_, n, into.engine == COLORSCHED_ENGINE_ATOMIC);
  }
  int down() const { return options.storage ? shape.rows.block : 1; }
  int across() const { return options.storage ? shape.columns.block : 1; }
  int slot_size() const { return down() * across(); }

  template <class Visit> void each_entry(const Visit &visit) const {
    for (int e = 0; e < shape.n_elements(); e++)
      for (int i = 0; i < shape.rows.size(e); i++)
        for (int j = 0; j < shape.columns.size(e); j++)
          if (shape.rows.dof(e, i) >= 0 && shape.columns.dof(e, j) >= 0)
            visit(shape.rows.dof(e, i), shape.columns.dof(e, j),
                  matrices[matrix_start[e] + int64_t{i} * shape.columns.size(e) + j]);
  }

  void loop(std::vector<T> &values, std::vector<T> &rhs) const {
    if (!into.add) {
      std::fill(values.begin(), values.end(), T{});
      std::fill(rhs.begin(), rhs.end(), T{});
    }
    each_entry([&](int64_t row, int64_t column, T value) {
      int64_t a = row % down();
      int64_t b = column % across();
      int64_t within =
          options.storage == COLORSCHED_STORAGE_BSR ? a * across() + b : b * down() + a;
      values[slot_of_[row / down()].at(column / across()) * slot_size() + within] += value;
    });
    for (int e = 0; e < shape.n_elements(); e++)
      for (int i = 0; i < shape.rows.size(e); i++)
        if (shape.rows.dof(e, i) >= 0)
          rhs[shape.rows.dof(e, i)] += vectors[int64_t{shape.rows.start[e]} * shape.rows.block + i];
  }

  // The caller's own may be shuffled, list a column twice, and hold more than the elements need.
  void list_pattern(bool is_callers) {
    int64_t n_rows = int64_t{shape.rows.n_indices} * shape.rows.block / down();
    int64_t n_columns = int64_t{shape.columns.n_indices} * shape.columns.block / across();
    slot_of_.resize(n_rows);
    each_entry([&](int64_t row, int64_t column, T) { slot_of_[row / down()][column / across()]; });
    bool is_wild = is_callers && draw(3);
    for (int64_t row = 0; row < n_rows; row++) {
      if (options.full_diagonal && row < n_columns)
        slot_of_[row][row];
      int64_t first = offsets_.back();
      for (auto &known : slot_of_[row])
        columns_.push_back(known.first);
      for (int64_t more = is_wild && n_columns ? draw(3) : 0; more; more--)
        columns_.push_back(draw(n_columns));
      auto end = static_cast<int64_t>(columns_.size());
      for (int64_t slot = first; is_wild && slot < end; slot++)
        std::swap(columns_[slot], columns_[first + draw(slot - first + 1)]);
      for (int64_t slot = end - 1; slot >= first; slot--)
        slot_of_[row][columns_[slot]] = slot;
      offsets_.push_back(end);
    }
    pattern_ = {n_rows, n_columns, nullptr, nullptr, COLORSCHED_I32, COLORSCHED_I32, 0, device};
    options.pattern = is_callers ? &pattern_ : nullptr;
  }

  std::vector<int32_t> words(const std::vector<int64_t> &numbers, colorsched_type type) const {
    std::vector<int32_t> made;
    for (int64_t number : numbers) {
      made.push_back(static_cast<int32_t>(number + pattern_.base));
      made.resize(made.size() + (type == COLORSCHED_I64));
    }
    return made;
  }

  void create() {
    if (options.pattern) {
      pattern_.offset_type = draw(2) ? COLORSCHED_I32 : COLORSCHED_I64;
      pattern_.column_type = draw(2) ? COLORSCHED_I32 : COLORSCHED_I64;
      pattern_.base = draw(2);
      pattern_.device = draw(2) ? device : COLORSCHED_CPU;
    }
    std::vector<int32_t> offsets = words(offsets_, pattern_.offset_type);
    std::vector<int32_t> columns = words(columns_, pattern_.column_type);
    placed<int32_t> its_offsets(offsets, pattern_.device);
    placed<int32_t> its_columns(columns, pattern_.device);
    pattern_.offsets = its_offsets.get();
    pattern_.columns = its_columns.get();
    options.on_gpu = device != COLORSCHED_CPU && draw(2);
    colorsched_sets sides[2] = {shape.rows.sets(), shape.columns.sets()};
    for (colorsched_sets &side : sides)
      side = place_sets(&side, options.on_gpu ? COLORSCHED_CPU : device);
    ASSERT_OK(colorsched_matrix_create(sides, sides + 1, &options, &matrix, &error));
    for (colorsched_sets &side : sides)
      free_placed_sets(&side);
    if (options.pattern)
      return;
    ASSERT_OK(colorsched_matrix_pattern(matrix, &pattern_, &error));
    assert_holds(device, pattern_.offsets, offsets.data(), static_cast<int64_t>(offsets.size()));
    assert_holds(device, pattern_.columns, columns.data(), static_cast<int64_t>(columns.size()));
  }

  uint64_t state_;
  colorsched_csr pattern_{};
  std::vector<int64_t> offsets_{0};
  std::vector<int64_t> columns_;
  std::vector<std::map<int64_t, int64_t>> slot_of_;
};

#endif
