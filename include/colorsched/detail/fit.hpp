// Internal: holds the caller's arrays against the counts of a plan or a matrix, and works out their
// strides. Each function throws unless they fit.
#ifndef COLORSCHED_DETAIL_FIT_HPP
#define COLORSCHED_DETAIL_FIT_HPP

#include "../error.hpp"
#include "operand.hpp"
#include "request.h"

#include <algorithm>
#include <string>

namespace colorsched::detail {

inline const char *name_of_type(int type) {
  constexpr const char *names[] = {"f64", "f32",  "i32",         "i64",
                                   "f16", "bf16", "complex f64", "complex f32"};
  return type >= 0 && type <= COLORSCHED_COMPLEX_F32 ? names[type] : "no type that we can combine";
}

inline void check_same_type(const operand &array, const char *name, int type, const char *other) {
  if (array.type != type || type == no_type)
    throw_invalid("`%s` holds %s, but %s %s", name, name_of_type(array.type), other,
                  name_of_type(type));
}

[[noreturn]] inline void throw_misfit(const operand &array, const char *name, long long n_items,
                                      const char *items, long long width) {
  std::string extents;
  for (int i = 0; i < array.n_axes; i++)
    extents += (i ? " x " : "") +
               (array.axes[i].extent < 0 ? std::string("n") : std::to_string(array.axes[i].extent));
  throw_invalid("`%s` has %s scalars, which as they lie are not %lld %s of width %lld", name,
                array.n_axes ? extents.c_str() : "1", n_items, items, width);
}

// The axes from `first` on as one. Its extent is unknown if they are not evenly spaced.
inline axis merge_axes(const operand &array, int first) {
  axis all{1, 1};
  for (int i = array.n_axes - 1; i >= first; i--) {
    axis one = array.axes[i];
    if (!one.extent || !all.extent)
      return {0, 1};
    if (one.extent < 0 ||
        (one.extent > 1 && all.extent > 1 && one.stride != all.extent * all.stride))
      return {unknown, 1};
    all = {all.extent * one.extent, all.extent > 1 || one.extent == 1 ? all.stride : one.stride};
  }
  return all;
}

// What an array of `n_rows` rows says of their width; 0 for a plain pointer.
inline long long width_of(const operand &array, long long n_rows) {
  if (array.n_axes != 1) {
    long long width = 1;
    for (int i = 1; i < array.n_axes; i++)
      width *= array.axes[i].extent;
    return std::max(width, 1LL);
  }
  long long size = array.axes[0].extent;
  return size < 0 || !n_rows ? 0 : std::max(size / n_rows, 1LL);
}

// In a colorsched_array, 0 would mean packed.
inline int64_t stride_of(axis along) {
  return along.stride ? along.stride : along.extent == 1 ? 1 : COLORSCHED_BROADCAST;
}

// Whether the axes from `first` on are `n` items of `width`, either flat or an item to a place.
inline bool fit_items(const operand &array, int first, long long n, long long width,
                      colorsched_array &layout) {
  axis items = first < array.n_axes ? array.axes[first] : axis{1, 1};
  axis components = merge_axes(array, first + 1);
  if (array.n_axes <= first + 1 && (items.extent < 0 || items.extent == n * width)) {
    components = {width, items.stride};
    items = {n, width * items.stride};
  }
  // An empty view may have any strides.
  layout.stride = n ? stride_of(items) : 0;
  layout.component_stride = n ? stride_of(components) : 0;
  return (items.extent < 0 || items.extent == n) && components.extent == width;
}

inline colorsched_array fit_rows(const operand &array, long long n_rows, long long width) {
  colorsched_array layout = array.place;
  if (!fit_items(array, 0, n_rows, width, layout))
    throw_misfit(array, "out", n_rows, "rows", width);
  bool overlaps = false;
  if (layout.data && n_rows > 1 && width > 1 && layout.stride != COLORSCHED_BROADCAST &&
      layout.component_stride != COLORSCHED_BROADCAST)
    overlaps = std::llabs(layout.stride) < width * std::llabs(layout.component_stride) &&
               std::llabs(layout.component_stride) < n_rows * std::llabs(layout.stride);
  for (int i = 0; n_rows && i < COLORSCHED_MAX_SEPARATE && layout.separate[i]; i++)
    overlaps |= std::count(layout.separate, layout.separate + i, layout.separate[i]) > 0;
  if (overlaps)
    throw_invalid("the %lld rows of `out` overlap in memory", n_rows);
  return layout;
}

// Values or indices may also have an axis for the elements, and then one for the corners.
inline colorsched_array fit_entries(const operand &array, const char *name,
                                    const colorsched_shape &counts, long long width) {
  colorsched_array layout = array.place;
  if (fit_items(array, 0, counts.n_entries, width, layout))
    return layout;
  axis elements = array.axes[0];
  if (array.n_axes < 2 || (elements.extent >= 0 && elements.extent != counts.n_elements) ||
      counts.arity < 0 || !fit_items(array, 1, counts.arity, width, layout))
    throw_misfit(array, name, counts.n_entries, "listed entries", width);
  layout.element_stride = stride_of(elements);
  return layout;
}

// For an array that has no strides in the C interface. `n` may be unknown. NULL if it is absent.
inline void *fit_packed(const operand &array, const char *name, long long n) {
  operand sized = array;
  bool is_sized = !array.n_axes || array.axes[0].extent >= 0;
  sized.axes[0].extent = is_sized ? array.axes[0].extent : 2;
  axis all = merge_axes(sized, 0);
  if (all.extent < 0 || all.stride != 1 || array.place.separate[0])
    throw_invalid("`%s` must lie packed, with its last index the fastest", name);
  if (array.n_axes && is_sized && n >= 0 && all.extent != n)
    throw_invalid("`%s` has %lld scalars, but needs %lld", name, all.extent, n);
  return array.place.data;
}

inline colorsched_type index_type_of(const operand &array, const char *name) {
  if (array.index_type == no_type)
    throw_invalid("`%s` must hold integers of 32 or 64 bits", name);
  return static_cast<colorsched_type>(array.index_type);
}

inline colorsched_device device_of_memory(const void *data) {
  colorsched_array array = colorsched_array_strided(data, 0, 0);
  colorsched_device device = COLORSCHED_CPU;
  call_or_throw(colorsched_detail_locate, COLORSCHED_DETAIL_ON_EITHER, &array, nullptr, &device);
  return device;
}

// The last of `n` + 1 offsets less the first. On a GPU it waits for `stream`.
inline int64_t count_listed(const void *offsets, colorsched_type type, int64_t n, void *stream) {
  colorsched_device device = device_of_memory(offsets);
  auto offset = [&](int64_t place, auto value) -> int64_t {
    call_or_throw(colorsched_device_copy, device, &value,
                  static_cast<const decltype(value) *>(offsets) + place, sizeof value, stream);
    return value;
  };
  n = std::max<int64_t>(n, 0);
  return type == COLORSCHED_I64 ? offset(n, int64_t{}) - offset(0, int64_t{})
                                : offset(n, int32_t{}) - offset(0, int32_t{});
}

// For the array that such offsets cut into pieces.
inline void *fit_listed(const operand &array, const char *name, const void *offsets,
                        colorsched_type type, int64_t n, void *stream) {
  if (!offsets)
    throw_invalid("`%s` is NULL", "offsets");
  bool is_sized = array.axes[0].extent >= 0;
  return fit_packed(array, name, is_sized ? count_listed(offsets, type, n, stream) : unknown);
}

inline void check_is_single(const in_array &arrays, const char *name) {
  if (arrays.second.n_axes)
    throw_invalid("`%s` is a pair of arrays, which only a matrix takes", name);
}

inline colorsched_output fit_output(const out_array &out, long long n_rows, long long width,
                                    colorsched_op op) {
  check_is_single(out, "out");
  colorsched_output fitted =
      colorsched_output_of(static_cast<colorsched_type>(out.first.type), nullptr, width);
  fitted.rows = fit_rows(out.first, n_rows, width);
  fitted.op = op;
  fitted.replace = out.mode == out_array::replaces;
  fitted.engine = out.engine;
  return fitted;
}

// Element code sees a complex number as two reals.
inline colorsched_output fit_output(const out_array &out, long long n_rows, view_facts code) {
  int complex_type = code.type == COLORSCHED_F64   ? COLORSCHED_COMPLEX_F64
                     : code.type == COLORSCHED_F32 ? COLORSCHED_COMPLEX_F32
                                                   : code.type;
  bool is_complex =
      out.first.type == complex_type && complex_type != code.type && !(code.width % 2);
  if (!is_complex)
    check_same_type(out.first, "out", code.type, "the element code works in");
  return fit_output(out, n_rows, code.width / (is_complex ? 2 : 1),
                    static_cast<colorsched_op>(std::max(code.op, 0)));
}

// For values in memory.
struct fitted_scatter {
  colorsched_output out;
  colorsched_array values;

  fitted_scatter(const colorsched_shape &counts, const in_array &its_values,
                 const out_array &its_out, colorsched_op op) {
    check_is_single(its_values, "values");
    check_same_type(its_values.first, "values", its_out.first.type, "`out` holds");
    long long width = width_of(its_out.first, counts.n_rows);
    if (!width && !counts.n_rows)
      width = width_of(its_values.first, counts.n_entries);
    out = fit_output(its_out, counts.n_rows, std::max(width, 1LL), op);
    // Values of n x 3 would otherwise pass for the corners of n triangles.
    const operand &given = its_values.first;
    bool is_in_doubt =
        given.names_width || (!width && given.n_axes > 1 && given.axes[0].extent < 0);
    if (is_in_doubt && width_of(given, 0) != out.width)
      throw_invalid("`values` has width %lld, but `out` has %lld: give a pointer its width with "
                    "colorsched::rows_of",
                    width_of(given, 0), static_cast<long long>(out.width));
    values = fit_entries(its_values.first, "values", counts, out.width);
  }
};

} // namespace colorsched::detail

#endif
