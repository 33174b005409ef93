/* The builder of the images engine. */
#ifndef COLORSCHED_ENGINES_IMAGES_IMAGES_H
#define COLORSCHED_ENGINES_IMAGES_IMAGES_H

#include "colorsched/detail/engines/images.h"
#include "relay/relay.h"

enum { MOST_IMAGE_ROWS = (1 << COLORSCHED_DETAIL_IMAGE_ROW_BITS) - 1 };

/* No strand may have over 32 rounds, or more entries than a tile. Returns false if memory ran out.
 */
bool build_images(const lists *sets, const colored_tiles *strands, int32_t lag, table_store *store,
                  pool *work, colorsched_detail_images *out);

#endif
