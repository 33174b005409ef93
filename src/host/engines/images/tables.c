/* Each strand's image: its rows, and which of them each entry goes to. */
#include "engines/images/images.h"
#include "plan/digest.h"
#include "sets/grid.h"
#include "support/numbers.h"
#include "support/threads.h"
#include "tables/local_rows.h"

#include <omp.h>

typedef struct work_space {
  row_sorter sorter;
  uint16_t local_row[COLORSCHED_MAX_TILE_ENTRIES];
  uint8_t n_taken[MOST_IMAGE_ROWS];
  int64_t n_late; /* entries that wait for two others or more */
} work_space;

typedef struct builder {
  const lists *sets;
  const grouping *strands;
  int64_t round_size; /* in entries */
  uint16_t *entries;
  int32_t *targets;
  int32_t n_rounds;
  int32_t n_targets;
} builder;

static uint16_t *entries_of(const builder *build, const colorsched_detail_image *image) {
  return build->entries + image->first_round * build->round_size;
}

static size_t entry_bytes(const builder *build, const colorsched_detail_image *image) {
  return divide_up(image->n_elements, ROUND_ELEMENTS) * build->round_size * sizeof(uint16_t);
}

static int32_t padded_rows(int32_t n_rows) { return (n_rows + 3) / 4 * 4; }

/* Gives the image the next room in the tables. */
static void append(builder *build, colorsched_detail_image *image) {
  image->first_round = build->n_rounds;
  image->first_target = build->n_targets;
  build->n_rounds += (int32_t)divide_up(image->n_elements, ROUND_ELEMENTS);
  build->n_targets += padded_rows(image->n_rows);
}

/* Adds each lane's turn to one corner's local rows. Returns whether that changed nothing, and
 * none is skipped. */
static bool add_turns(uint16_t *lanes, work_space *space) {
  uint8_t *n_taken = space->n_taken;
  int all = 0;
  for (int lane = 0; lane < ROUND_ELEMENTS; lane++) {
    if (lanes[lane] != SKIP) {
      int turn = n_taken[lanes[lane]]++;
      space->n_late += turn > 1;
      lanes[lane] |= (uint16_t)(turn << COLORSCHED_DETAIL_IMAGE_ROW_BITS);
    }
    all |= lanes[lane];
  }
  for (int lane = 0; lane < ROUND_ELEMENTS; lane++)
    if (lanes[lane] != SKIP)
      n_taken[lanes[lane] & MOST_IMAGE_ROWS] = 0;
  return all <= MOST_IMAGE_ROWS;
}

/* Returns a hash of the image's tables. */
static uint64_t fill_image(const builder *build, colorsched_detail_image *image,
                           work_space *space) {
  const lists *sets = build->sets;
  for (int32_t i = 0; i < image->n_elements; i++) {
    row_span span = listed_rows(sets, member_at(build->strands, image->first + i));
    row_sorter_add(&space->sorter, span.rows, span.n);
  }
  int32_t *targets = build->targets + image->first_target;
  row_sorter_number(&space->sorter, space->local_row, targets, NULL);
  image->first_row = image->n_rows ? lists_caller_row(sets, targets[0]) : 0;
  for (int32_t row = 0; row < padded_rows(image->n_rows); row++)
    targets[row] =
        row < image->n_rows ? lists_caller_row(sets, targets[row]) - image->first_row : 0;

  uint16_t *entries = entries_of(build, image);
  size_t bytes = entry_bytes(build, image);
  memset(entries, 0xff, bytes);
  const uint16_t *next = space->local_row;
  for (int32_t i = 0; i < image->n_elements; i++) {
    uint16_t *mine = entries + i / ROUND_ELEMENTS * build->round_size + i % ROUND_ELEMENTS;
    for (int32_t left = lists_arity(sets, member_at(build->strands, image->first + i)); left;
         left--, mine += ROUND_ELEMENTS)
      *mine = *next++;
  }
  image->regular_rounds = UINT32_MAX;
  for (size_t first = 0; first < bytes / sizeof *entries; first += ROUND_ELEMENTS)
    if (!add_turns(entries + first, space))
      image->regular_rounds &= ~(1U << first / build->round_size);
  return digest_bytes(
      (const unsigned char *)entries, bytes,
      digest_bytes((const unsigned char *)targets, image->n_rows * sizeof *targets, 0));
}

static bool are_alike(const builder *build, const colorsched_detail_image *one,
                      const colorsched_detail_image *other) {
  return one->n_elements == other->n_elements && one->n_rows == other->n_rows &&
         !memcmp(entries_of(build, one), entries_of(build, other), entry_bytes(build, one)) &&
         !memcmp(build->targets + one->first_target, build->targets + other->first_target,
                 one->n_rows * sizeof(int32_t));
}

/* Where a mesh is structured, strands are alike but for their first row. They then share tables,
 * which stay in the cache. The other tables move down to close the gaps. */
static bool share_tables(builder *build, colorsched_detail_image *images, const uint64_t *hashes,
                         pool *work) {
  int32_t n = build->strands->n;
  int32_t *latest = pool_filled(work, n, -1); /* by hash: an image with tables of its own */
  if (!latest)
    return false;
  build->n_rounds = build->n_targets = 0;
  for (int32_t i = 0; i < n; i++) {
    int32_t *twin = &latest[hashes[i] % (uint64_t)n];
    if (*twin >= 0 && are_alike(build, &images[*twin], &images[i])) {
      images[i].first_round = images[*twin].first_round;
      images[i].first_target = images[*twin].first_target;
      continue;
    }
    colorsched_detail_image old = images[i];
    append(build, &images[i]);
    memmove(entries_of(build, &images[i]), entries_of(build, &old), entry_bytes(build, &old));
    memmove(build->targets + images[i].first_target, build->targets + old.first_target,
            padded_rows(old.n_rows) * sizeof(int32_t));
    *twin = i;
  }
  return true;
}

bool build_images(const lists *sets, const colored_tiles *strands, int32_t lag, table_store *store,
                  pool *work, colorsched_detail_images *out) {
  int32_t n = strands->tiles.n;
  const int32_t *order = build_relay(strands, lag, store, work, &out->relay);
  colorsched_detail_image *images = STORE_TABLE(store, out->images, n);
  if (!order || !images)
    return false;
  builder build = {.sets = sets,
                   .strands = &strands->tiles,
                   .round_size = (int64_t)sets->max_arity * ROUND_ELEMENTS};
  for (int32_t i = 0; i < n; i++) {
    const int32_t *start = strands->tiles.start + order[i];
    images[i] = (colorsched_detail_image){.first = start[0],
                                          .n_elements = start[1] - start[0],
                                          .n_rows = lists_arity(&strands->rows, order[i])};
    append(&build, &images[i]);
  }
  out->max_rows = padded_rows(strands->rows.max_arity);
  int threads = (int)min64(store->threads, divide_up(n + 1LL, 16));
  work_space *spaces = pool_zeros(work, threads, sizeof *spaces);
  uint64_t *hashes = pool_array(work, n, sizeof *hashes);
  build.entries = pool_array(work, build.n_rounds * build.round_size, sizeof *build.entries);
  build.targets = pool_array(work, build.n_targets, sizeof *build.targets);
  if (work->failed)
    return false;
#pragma omp parallel for num_threads(usable_threads(threads)) schedule(dynamic, 16)
  for (int32_t i = 0; i < n; i++)
    hashes[i] = fill_image(&build, &images[i], &spaces[omp_get_thread_num()]);
  int64_t n_late = 0;
  for (int thread = 0; thread < threads; thread++)
    n_late += spaces[thread].n_late;
  colorsched_detail_grid for_bricks;
  out->suits_light_code =
      !strands->tiles.members && n_late < sets->n_entries / 100 && !find_grid(sets, &for_bricks);
  return share_tables(&build, images, hashes, work) &&
         STORE_COPY(store, out->entries, build.entries, build.n_rounds * build.round_size) &&
         STORE_COPY(store, out->targets, build.targets, build.n_targets) &&
         (!strands->tiles.members ||
          STORE_COPY(store, out->elements, strands->tiles.members, sets->n_elements));
}
