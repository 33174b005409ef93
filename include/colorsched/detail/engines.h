/* Internal: the list of engines. X(name) stands for the record name_engine in
 * src/host/engines/name/, and for the struct name_engine in engines/name.cuh.
 *
 * A call runs on the first engine of its family that takes it, so each family ends in its most
 * general one. */
#ifndef COLORSCHED_DETAIL_ENGINES_H
#define COLORSCHED_DETAIL_ENGINES_H

#define COLORSCHED_DETAIL_ENGINES(X)                                                               \
  X(quick_tiles)                                                                                   \
  X(bricks)                                                                                        \
  X(relay_tiles)                                                                                   \
  X(seam_tiles)                                                                                    \
  X(tiles)                                                                                         \
  X(panels)                                                                                        \
  X(gather)                                                                                        \
  X(levels)                                                                                        \
  X(tile_colors)                                                                                   \
  X(staged)                                                                                        \
  X(colors)                                                                                        \
  X(images)                                                                                        \
  X(strands)                                                                                       \
  X(atomic)

#define COLORSCHED_DETAIL_ENGINE_NUMBER(name) COLORSCHED_DETAIL_ENGINE_##name,
typedef enum colorsched_detail_engine {
  COLORSCHED_DETAIL_ENGINES(COLORSCHED_DETAIL_ENGINE_NUMBER)
} colorsched_detail_engine;

#endif
