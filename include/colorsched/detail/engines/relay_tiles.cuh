// Internal: the relay-tiles engine, which runs the kernels of tile-colors on the tiles for sums.
#ifndef COLORSCHED_DETAIL_ENGINES_RELAY_TILES_CUH
#define COLORSCHED_DETAIL_ENGINES_RELAY_TILES_CUH

#include "tile_colors.cuh"

namespace colorsched::detail {

struct relay_tiles_engine : tile_colors_engine {};

} // namespace colorsched::detail

#endif
