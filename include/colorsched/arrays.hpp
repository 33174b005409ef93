// The arrays that a plan or a matrix takes. Include colorsched.hpp.
//
// These pass as they are, on either device:
// - a plain pointer, a thrust::device_ptr or a unique_ptr;
// - whatever else has data() and size(), as a flat array: such as a vector of std or Thrust, a span
// or a C array;
// - a Kokkos View or a matrix of Eigen, in any layout.
// Their items are scalars, complex numbers, or C arrays or std::arrays of those.
//
// What an array says of its shape must fit exactly, and gives the width. It is flat, or has an axis
// for the rows and one for their components. Values and indices may have one for the elements and
// one for their corners. A plain pointer to scalars has the width of the element code, or else 1.
// A matrix's arrays, a row of several axes and each of components() must lie packed.
#ifndef COLORSCHED_ARRAYS_HPP
#define COLORSCHED_ARRAYS_HPP

#include "detail/fit.hpp"

struct CUstream_st;

namespace colorsched {

// A cudaStream_t, also where CUDA's headers are lacking.
using stream_t = CUstream_st *;

// A pointer with its width, for rows or values. Strides count scalars, and 0 means packed: f[3][n]
// is rows_of(f, 3, 1, n).
template <class T>
auto rows_of(T *data, int64_t width, int64_t stride = 0, int64_t component_stride = 0) {
  component_stride = component_stride ? component_stride : 1;
  stride = stride ? stride : component_stride == 1 ? width : 1;
  auto rows = detail::operand_at(
      reinterpret_cast<typename detail::item<T>::scalar *>(data),
      std::array<detail::axis, 2>{{{detail::unknown, stride}, {width, component_stride}}});
  rows.names_width = true;
  return rows;
}

// The same for a type that standard C++ lacks, such as COLORSCHED_F16.
template <class T> auto rows_of(colorsched_type type, T *data, int64_t width) {
  auto rows = rows_of(data, width);
  rows.type = type;
  return rows;
}

// An array per component, such as fx, fy and fz.
template <class Array, class... Others> auto components(Array &&first, Others &&...others) {
  constexpr int width = 1 + sizeof...(Others);
  static_assert(width <= COLORSCHED_MAX_SEPARATE, "colorsched: too many components");
  static_assert((std::is_same_v<detail::described<Array>, detail::described<Others>> && ...),
                "colorsched: the components differ in type");
  auto all = detail::describe(first, detail::preference<3>{});
  const detail::in_array each[] = {first, others...};
  long long &size = all.axes[0].extent;
  for (const detail::in_array &one : each)
    size = size < 0 ? one.first.axes[0].extent : size;
  for (int i = 0; i < width; i++) {
    if (each[i].first.n_axes != 1)
      detail::throw_invalid("component %d has more than one dimension", i);
    all.place.separate[i] = detail::fit_packed(each[i].first, "components", size);
  }
  all.place.data = nullptr;
  all.names_width = true;
  all.axes[all.n_axes++] = {width, 1};
  return all;
}

// An output whose touched rows are replaced, as if they had held -0. A plan never writes a row
// that no element lists.
inline detail::out_array replace(detail::out_array out) {
  out.mode = detail::out_array::replaces;
  return out;
}

// An output that is added to. A plan does so by default, and a matrix replaces.
inline detail::out_array add_to(detail::out_array out) {
  out.mode = detail::out_array::adds;
  return out;
}

// An output that the same call writes with atomics, to compare with. Its bits vary.
inline detail::out_array atomically(detail::out_array out) {
  out.engine = COLORSCHED_ENGINE_ATOMIC;
  return out;
}

// Write sets in which each element lists `arity` rows. They point into `indices`, and sets.h has
// their other fields.
inline colorsched_sets fixed_sets(const detail::in_array &indices, int64_t n_elements,
                                  int64_t arity, int64_t n_rows, stream_t stream = nullptr) {
  colorsched_sets sets = colorsched_sets_fixed_i32(n_elements, arity, nullptr, n_rows);
  sets.indices = indices.first.place.data;
  sets.device = detail::device_of_memory(sets.indices);
  sets.stream = stream;
  sets.index_type = detail::index_type_of(indices.first, "indices");
  int64_t n_entries = 0;
  if (n_elements <= 0 || arity <= 0 || __builtin_mul_overflow(n_elements, arity, &n_entries))
    return sets; // they are empty, or the library refuses them
  colorsched_array layout =
      detail::fit_entries(indices.first, "indices", {n_elements, arity, n_entries, n_rows}, 1);
  sets.corner_stride = layout.stride;
  sets.element_stride = layout.element_stride ? layout.element_stride
                        : layout.stride > 0   ? arity * layout.stride
                                              : layout.stride;
  return sets;
}

// Write sets in which element e lists the indices from offsets[e] to before offsets[e + 1]. On a
// GPU they are read in `stream`.
inline colorsched_sets mixed_sets(const detail::in_array &offsets, const detail::in_array &indices,
                                  int64_t n_elements, int64_t n_rows, stream_t stream = nullptr) {
  colorsched_sets sets = colorsched_sets_fixed_i32(n_elements, 0, nullptr, n_rows);
  sets.offset_type = detail::index_type_of(offsets.first, "offsets");
  sets.index_type = detail::index_type_of(indices.first, "indices");
  sets.offsets = detail::fit_packed(offsets.first, "offsets", n_elements + 1);
  sets.indices = detail::fit_listed(indices.first, "indices", sets.offsets, sets.offset_type,
                                    n_elements, stream);
  sets.device = detail::device_of_memory(sets.offsets);
  sets.stream = stream;
  return sets;
}

} // namespace colorsched

#endif
