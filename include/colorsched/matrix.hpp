// A sparse matrix in C++. Include colorsched.hpp.
#ifndef COLORSCHED_MATRIX_HPP
#define COLORSCHED_MATRIX_HPP

#include "arrays.hpp"
#include "detail/reach.hpp"

#include <memory>
#include <vector>

namespace colorsched {

// A view of a square CSR pattern of your own, from 0, on either device. matrix.h has its fields.
inline colorsched_csr csr(const detail::in_array &offsets, const detail::in_array &columns,
                          int64_t n_rows) {
  colorsched_csr pattern = colorsched_csr_defaults();
  pattern.n_rows = pattern.n_columns = n_rows;
  pattern.offset_type = detail::index_type_of(offsets.first, "offsets");
  pattern.column_type = detail::index_type_of(columns.first, "columns");
  pattern.offsets = detail::fit_packed(offsets.first, "offsets", n_rows + 1);
  pattern.columns = detail::fit_listed(columns.first, "columns", pattern.offsets,
                                       pattern.offset_type, n_rows, nullptr);
  pattern.device = detail::device_of_memory(pattern.offsets);
  return pattern;
}

// Owns a colorsched_matrix: a pattern, and what assembles into it with the bits of the serial loop.
// The values stay yours. Its calls run where those lie, take element code as a plan's do, and throw
// colorsched::error.
class matrix {
public:
  matrix() = default;

  // Each element couples the `arity` indices that it lists. An index stands for `block` rows and
  // columns. The dofs are copied; on a GPU they are read in `stream`.
  matrix(const detail::in_array &dofs, int64_t n_elements, int64_t arity, int64_t n_indices,
         int block = 1, stream_t stream = nullptr)
      : matrix(fixed_sets(dofs, n_elements, arity, n_indices, stream), block) {}

  explicit matrix(const colorsched_sets &dofs, int block = 1) { make_square(dofs, nullptr, block); }

  // Both on a pattern of your own, in scalars. Such a matrix serves one device: the GPU, if the
  // dofs or the pattern lie there.
  matrix(const detail::in_array &dofs, int64_t n_elements, int64_t arity,
         const colorsched_csr &pattern, int block = 1, stream_t stream = nullptr)
      : matrix(fixed_sets(dofs, n_elements, arity, pattern.n_rows / std::max(block, 1), stream),
               pattern, block) {}

  matrix(const colorsched_sets &dofs, const colorsched_csr &pattern, int block = 1) {
    make_square(dofs, &pattern, block);
  }

  matrix(const colorsched_sets &dofs, const colorsched_matrix_options &options) {
    make(dofs, nullptr, options);
  }

  matrix(const colorsched_sets &rows, const colorsched_sets &columns,
         const colorsched_matrix_options &options = colorsched_matrix_options_defaults()) {
    make(rows, &columns, options);
  }

  // For the C interface.
  colorsched_matrix *get() const { return own_.get(); }

  // All three count scalars.
  int64_t n_rows() const { return info_.n_rows; }
  int64_t n_columns() const { return info_.n_columns; }
  int64_t n_values() const { return info_.n_values; }

  // Copies of the pattern that was built, on the host. Row r has the slots from offsets[r] to
  // before offsets[r + 1], with ascending columns.
  struct host_pattern {
    std::vector<int32_t> offsets;
    std::vector<int32_t> columns;
  };

  host_pattern copy_pattern() const {
    colorsched_csr lent;
    detail::call_or_throw(colorsched_matrix_pattern, get(), &lent);
    auto copy = [&](const void *from, int64_t n) {
      std::vector<int32_t> to(static_cast<size_t>(n));
      detail::call_or_throw(colorsched_device_copy, lent.device, to.data(), from,
                            to.size() * sizeof(int32_t), nullptr);
      return to;
    };
    host_pattern both{copy(lent.offsets, lent.n_rows + 1), {}};
    both.columns = copy(lent.columns, both.offsets.back());
    return both;
  }

  // Lends that pattern on a device, as for a solver there. It lasts as long as the matrix.
  colorsched_csr pattern(colorsched_device device) const {
    colorsched_csr lent;
    detail::call_or_throw(colorsched_matrix_pattern, on(device), &lent);
    return lent;
  }

  // Calls `code(int element, matrix_adder<T, Rows> &add)` per element, and replaces `into` by the
  // sums. That is the values, or {values, rhs}; add_to(...) adds to them.
  template <class Code, class = std::enable_if_t<!detail::is_array<const Code>>,
            int Reach = detail::reach_of<Code>>
  void assemble(const detail::out_array &into, const Code &code, stream_t stream = nullptr) const {
    run<Reach>(false, into, code, stream);
  }

  // The same from the element matrices, or {matrices, vectors}: one after another, each row by row.
  void assemble(const detail::out_array &into, const detail::in_array &elements,
                stream_t stream = nullptr) const {
    colorsched_assembly assembly = fit(into);
    detail::check_same_type(elements.first, "element_matrices", assembly.type, "`values` holds");
    if (elements.second.n_axes)
      detail::check_same_type(elements.second, "element_vectors", assembly.type, "`values` holds");
    detail::call_or_throw(
        colorsched_matrix_assemble, get(), &assembly,
        detail::fit_packed(elements.first, "element_matrices", info_.element_matrix_values),
        detail::fit_packed(elements.second, "element_vectors", info_.element_vector_values),
        stream);
  }

  // Checks the element code, as colorsched_verify_matrix_code does. It waits, leaves the arrays as
  // they were, and throws on a fault.
  template <class Code, int Reach = detail::reach_of<Code>>
  void verify(const detail::out_array &into, const Code &code, stream_t stream = nullptr) const {
    run<Reach>(true, into, code, stream);
  }

private:
  struct destroy {
    void operator()(colorsched_matrix *made) const { colorsched_matrix_destroy(made); }
  };

  void make(const colorsched_sets &rows, const colorsched_sets *columns,
            const colorsched_matrix_options &options) {
    colorsched_matrix *made = nullptr;
    detail::call_or_throw(colorsched_matrix_create, &rows, columns, &options, &made);
    own_.reset(made);
    detail::call_or_throw(colorsched_matrix_describe, made, &info_);
  }

  void make_square(const colorsched_sets &dofs, const colorsched_csr *pattern, int block) {
    colorsched_matrix_options options = colorsched_matrix_options_defaults();
    options.row_block = options.column_block = block;
    options.pattern = pattern;
    options.on_gpu = pattern && pattern->device == COLORSCHED_CUDA;
    make(dofs, nullptr, options);
  }

  colorsched_matrix *on(colorsched_device device) const {
    colorsched_matrix *same = nullptr;
    detail::call_or_throw(colorsched_matrix_on, get(), device, &same);
    return same;
  }

  colorsched_assembly fit(const detail::out_array &into) const {
    if (into.first.type == detail::no_type)
      detail::throw_invalid("`values` holds %s", detail::name_of_type(into.first.type));
    if (into.second.n_axes)
      detail::check_same_type(into.second, "rhs", into.first.type, "`values` holds");
    colorsched_assembly assembly =
        colorsched_assembly_into(static_cast<colorsched_type>(into.first.type),
                                 detail::fit_packed(into.first, "values", info_.n_values),
                                 detail::fit_packed(into.second, "rhs", info_.n_rows));
    assembly.add = into.mode == detail::out_array::adds;
    assembly.engine = into.engine;
    return assembly;
  }

  template <int Reach, class Code>
  void run(bool verifies, const detail::out_array &into, const Code &code, stream_t stream) const {
    using Own = detail::own_of<Code>;
    constexpr bool well_formed =
        detail::is_placeholder<Own> || detail::takes<Own, detail::view_kind::matrix_adder>;
    COLORSCHED_DETAIL_ASSERT_MATRIX(well_formed);
    if constexpr (well_formed) {
      colorsched_device device = detail::device_of<Reach>(
          (into.first.place.data ? into.first : into.second).place, stream);
      colorsched_assembly assembly = fit(into);
      auto call = [&](colorsched_error *cause) {
        return detail::on_device<Reach>(device, [&](auto there) {
          return there.assemble(stream, cause, get(), assembly, code);
        });
      };
      if (!verifies)
        return detail::call_or_throw(call);
      colorsched_matrix *same = on(device);
      detail::call_or_throw([&](colorsched_error *cause) {
        return detail::call_guarded(call, [&](colorsched_call_fn *make_call, void *context) {
          return colorsched_verify_matrix_code(same, nullptr, nullptr, nullptr, 0, make_call,
                                               context, stream, cause);
        });
      });
    }
  }

  std::unique_ptr<colorsched_matrix, destroy> own_;
  colorsched_matrix_info info_{};
};

} // namespace colorsched

#endif
