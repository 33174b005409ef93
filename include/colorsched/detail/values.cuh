// Internal: where the values of a scatter come from.
//
// The values of boxes come from a Source. It has `item`, what a box's cells have in common;
// `fetch(box)`, which loads the item; and `value(item, cell)`.
#ifndef COLORSCHED_DETAIL_VALUES_CUH
#define COLORSCHED_DETAIL_VALUES_CUH

#include "arrays.cuh"

namespace colorsched {

// A cell of a box, counted from the box's first cell.
struct box_cell {
  int box;
  int x, y, z;
  int component;
};

namespace detail {

// Values in memory, by element, corner and component.
template <class T> struct stored_lists {
  colorsched_array values;
  colorsched_detail_sets sets;

  __device__ T operator()(int element, int corner, int w) const {
    int64_t first = values.element_stride ? element * colorsched_detail_element_step(&values)
                                          : colorsched_detail_first(&sets, element) * values.stride;
    return component<T>(values, w)[first + corner * values.stride];
  }
};

template <class T, class Item, class Code> struct computed_cells {
  static_assert(std::is_trivially_copyable_v<Item> && sizeof(Item) <= 256 && alignof(Item) <= 16,
                "an item must be plain data of at most 256 bytes");
  using item = Item;
  const Item *items;
  Code code;

  __device__ Item fetch(int box) const { return items[box]; }
  __device__ T value(const Item &mine, box_cell cell) const { return code(mine, cell); }
};

// A Source, addressed as stored_lists is.
template <class Source> struct listed_cells {
  Source source;
  int extent_x;
  int extent_y;

  listed_cells(const Source &cells, const colorsched_detail_boxes &boxes)
      : source(cells), extent_x(boxes.extent[0]), extent_y(boxes.extent[1]) {}

  __device__ auto operator()(int box, int corner, int w) const {
    int line = corner / extent_x;
    return source.value(source.fetch(box),
                        box_cell{box, corner % extent_x, line % extent_y, line / extent_y, w});
  }
};

} // namespace detail
} // namespace colorsched

#endif
