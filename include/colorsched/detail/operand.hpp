// Internal: what the caller's pointers, containers and views say of their type and shape.
#ifndef COLORSCHED_DETAIL_OPERAND_HPP
#define COLORSCHED_DETAIL_OPERAND_HPP

#include "matrix/element.hpp"

#include <array>
#include <iterator>

namespace colorsched::detail {

constexpr int no_type = -1;
constexpr long long unknown = -1;

struct axis {
  long long extent; // only the first may be unknown
  long long stride; // in scalars
};

struct operand {
  static constexpr int most_axes = 8;

  colorsched_array place{}; // its strides are not used
  int type = no_type;
  int index_type = no_type; // indices may be unsigned too
  bool names_width = false; // as its second axis
  int n_axes = 0;
  axis axes[most_axes]{};
};

// Scalar keeps its const, so that an output can be refused.
template <class Scalar> struct operand_of : operand {
  using scalar = Scalar;
};

template <class T> constexpr int type_of_scalar() {
  using part = decltype(part_of<T>(0));
  constexpr bool has_reals = std::is_same_v<part, double> || std::is_same_v<part, float>;
  if constexpr (std::is_class_v<T> && has_reals && sizeof(T) == 2 * sizeof(part))
    return matrix_scalar<T>::type;
  else if constexpr (std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8))
    return type_of<T>();
  else
    return no_type;
}

// An item that is itself an array adds its axes.
template <class T> struct item {
  using scalar = T;
  static constexpr int n_axes = 0;
  static constexpr long long n_scalars = 1;
  static void add_axes(operand & /*to*/) {}
};
template <class T, size_t N> struct item<T[N]> {
  using scalar = typename item<T>::scalar;
  static constexpr int n_axes = 1 + item<T>::n_axes;
  static constexpr long long n_scalars = static_cast<long long>(N) * item<T>::n_scalars;
  static void add_axes(operand &to) {
    to.axes[to.n_axes++] = {N, item<T>::n_scalars};
    item<T>::add_axes(to);
  }
};
template <class T, size_t N> struct item<std::array<T, N>> : item<T[N]> {};
template <class T, size_t N> struct item<const std::array<T, N>> : item<const T[N]> {};

// `axes` count in items of T.
template <class T, size_t N> auto operand_at(T *data, const std::array<axis, N> &axes) {
  static_assert(N + item<T>::n_axes <= operand::most_axes, "colorsched: too many dimensions");
  using scalar = std::remove_const_t<typename item<T>::scalar>;
  operand_of<typename item<T>::scalar> made;
  made.place = colorsched_array_strided(data, 0, 0);
  made.type = type_of_scalar<scalar>();
  if constexpr (std::is_integral_v<scalar> && sizeof(scalar) >= 4)
    made.index_type = type_of_scalar<std::make_signed_t<scalar>>();
  for (axis one : axes)
    made.axes[made.n_axes++] = {one.extent, one.stride * item<T>::n_scalars};
  item<T>::add_axes(made);
  return made;
}

// Thrust wraps its pointers.
template <class T> T *address_of(T *pointer) { return pointer; }
template <class Wrapped> auto address_of(const Wrapped &pointer) -> decltype(&*pointer.get()) {
  return pointer.get();
}

// A higher one is tried first.
template <int N> struct preference : preference<N - 1> {};
template <> struct preference<0> {};

template <class T> operand_of<T> describe(const operand_of<T> &given, preference<3> /*tag*/) {
  return given;
}

// A Kokkos View, whose default layout differs between the devices.
template <class View, class = typename View::array_layout>
auto describe(View &view, preference<2> /*tag*/) {
  std::array<axis, static_cast<size_t>(View::rank)> axes{};
  for (size_t i = 0; i != axes.size(); i++)
    axes[i] = {static_cast<long long>(view.extent(i)), static_cast<long long>(view.stride(i))};
  return operand_at(view.data(), axes);
}

// A matrix of Eigen, which by default lies column by column.
template <class Dense, std::enable_if_t<sizeof(std::declval<Dense &>().colStride()) != 0, int> = 0>
auto describe(Dense &dense, preference<2> /*tag*/) {
  auto made = operand_at(dense.data(), std::array<axis, 2>{{{dense.rows(), dense.rowStride()},
                                                            {dense.cols(), dense.colStride()}}});
  made.n_axes -= dense.cols() == 1;
  return made;
}

template <class Container, class = decltype(address_of(std::data(std::declval<Container &>())),
                                            std::size(std::declval<Container &>()))>
auto describe(Container &container, preference<1> /*tag*/) {
  return operand_at(address_of(std::data(container)),
                    std::array<axis, 1>{{{static_cast<long long>(std::size(container)), 1}}});
}

template <class Pointer, class = decltype(sizeof(*address_of(std::declval<Pointer &>())))>
auto describe(Pointer &pointer, preference<0> /*tag*/) {
  return operand_at(address_of(pointer), std::array<axis, 1>{{{unknown, 1}}});
}

// Only arrays have one.
template <class Array>
using described = decltype(describe(std::declval<Array &>(), preference<3>{}));

template <class Array, class = void> constexpr bool is_array = false;
template <class Array> constexpr bool is_array<Array, std::void_t<described<Array>>> = true;

// The calls take these two, so any array converts to them. The second of a pair is a matrix's
// right-hand side, or its element vectors.
struct in_array {
  operand first;
  operand second;

  template <class Array, class = std::enable_if_t<is_array<Array>>>
  in_array(Array &&array) : first(describe(array, preference<3>{})) {}
  template <class Array, class Other, class = described<Array>, class = described<Other>>
  in_array(Array &&array, Other &&other)
      : first(describe(array, preference<3>{})), second(describe(other, preference<3>{})) {}
};

struct out_array : in_array {
  enum { by_default, replaces, adds } mode = by_default;
  colorsched_engine engine = COLORSCHED_ENGINE_AUTO;

  template <class... Arrays, class = std::void_t<described<Arrays>...>>
  out_array(Arrays &&...arrays) : in_array(arrays...) {
    static_assert(!(std::is_const_v<typename described<Arrays>::scalar> || ...),
                  "colorsched: the output is const");
  }
};

} // namespace colorsched::detail

#endif
