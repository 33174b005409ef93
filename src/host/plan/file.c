/* Plan files: a plan's labels, and a fingerprint of its sets.
 *
 * Every later release opens each version of the format, and tests/fixtures/ keeps such files.
 *
 *   version   introduced by commit
 *   1         c7f04b87e0ee2fb6134df3aba7c10ff9cd6e313f
 *   2         557e3f92caec45cd36374787e8bdb731e55a208f
 *
 * Version 2 is written only for a tiled plan with flat colors, and adds the tiles of its sums.
 * All numbers are unsigned and little-endian, and n is the number of elements.
 *
 *   offset  bytes
 *   0       8      magic: 89 43 53 50 4C 41 4E 0A
 *   8       4      format version
 *   12      4      the version with every bit inverted, which tells damage from a later version
 *   16      8      method: 0 grow, 1 greedy, 2 metis, 3 ordered, 4 imported, 5 quick, 6 quick-flat
 *   24      8      1 if tiled, 0 if flat
 *   32      8      n
 *   40      8      the cap on a tile's entries; 0 if flat
 *   48      8      granule
 *   56      8      fingerprint of the sets
 *   64      8      header hash: XXH64 of bytes 0 to 63, with seed 0
 *   72      4n     each element's color; if tiled, its tile color
 *           4n     each element's tile, if tiled
 *           4n     each element's step, if tiled
 *           4n     in version 2, which is always tiled: each element's tile for sums
 *           8      label hash; the file ends here
 *
 * The first 16 bytes keep their meaning in every version. Anything that a release cannot read, a
 * new method included, takes a new version, so that it is refused as such. The one exception is
 * the methods 5 and 6, which release 1.0 calls damaged.
 *
 * Both long hashes are chains of XXH64 over blocks of 4,096 32-bit words. Each block is hashed
 * with the previous block's hash as its seed, and the last may be shorter. The label hash starts
 * from the header hash. Each array of labels begins a new block, and with no elements it equals
 * the header hash. The fingerprint starts from 0 and covers these words, in two's complement:
 *
 *   1. The number of elements, the number of rows, and the grid's axes (0 for lists).
 *   2. For lists, per element: the number of listed entries, then each entry's row from 0, or -1
 *      if it is skipped.
 *   3. For boxes, per each of three axes: grid, extent, and 1 if periodic (an unused axis is
 *      1, 1, 0). Then per box its first cell on the three axes, from 0: wrapped into the grid on
 *      a periodic axis, and clamped to between -extent and grid on the others.
 *
 * The hashes detect accidents, not forgery. So loading also runs the checker, and the sets
 * decide how much memory is taken, never a count in the file. */
#include "plan/build.h"
#include "plan/check.h"
#include "plan/digest.h"
#include "support/error.h"
#include "support/numbers.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>

/* Version 2 adds the grown tiles. A plan without them is still written as version 1. */
enum { FORMAT_VERSION = 2, MOST_ARRAYS = 4, MAGIC_BYTES = 8, PREFIX_BYTES = 16 };

/* A release refuses a later version by name, but takes what it does not know in its own for damage.
 */
static_assert(FORMAT_VERSION > 2 || LAST_METHOD == 6, "a new method takes a new format version");

/* The 64-bit fields that follow the magic and the version. */
enum { METHOD, TILED, ELEMENTS, TILE_ENTRIES, GRANULE, FINGERPRINT, HEADER_HASH, FIELDS };
enum { HEADER_BYTES = PREFIX_BYTES + 8 * FIELDS };

static const unsigned char magic[MAGIC_BYTES] = {0x89, 'C', 'S', 'P', 'L', 'A', 'N', '\n'};

typedef struct request {
  const char *path;
  const colorsched_sets *sets;
} request;

static uint64_t write_header(const colorsched_plan *plan, FILE *file) {
  const colorsched_plan_info *info = &plan->info;
  const uint64_t fields[HEADER_HASH] = {info->method,   (uint64_t)info->tiled,
                                        info->elements, info->tile_entries,
                                        info->granule,  sets_fingerprint(&plan->sets)};
  uint32_t version = plan->grown_tile ? 2 : 1;
  unsigned char header[HEADER_BYTES];
  memcpy(header, magic, MAGIC_BYTES);
  store_little(header + MAGIC_BYTES, version, 4);
  store_little(header + MAGIC_BYTES + 4, ~version, 4);
  for (int i = 0; i < HEADER_HASH; i++)
    store_little(header + PREFIX_BYTES + 8 * i, fields[i], 8);
  uint64_t hash = digest_bytes(header, HEADER_BYTES - 8, 0);
  store_little(header + HEADER_BYTES - 8, hash, 8);
  fwrite(header, 1, HEADER_BYTES, file);
  return hash;
}

static int write_plan(void *context, FILE *file) {
  const colorsched_plan *plan = *(const colorsched_plan **)context;
  const int32_t *arrays[] = {plan->labels.color, plan->labels.tile, plan->labels.step,
                             plan->grown_tile};
  unsigned char block[4 * BLOCK_WORDS];
  uint64_t hash = write_header(plan, file);
  for (int a = 0; a < MOST_ARRAYS && arrays[a]; a++)
    for (int64_t done = 0; done < plan->info.elements && !ferror(file); done += BLOCK_WORDS) {
      size_t n = (size_t)min64(BLOCK_WORDS, plan->info.elements - done);
      for (size_t i = 0; i < n; i++)
        store_little(block + 4 * i, (uint32_t)arrays[a][done + i], 4);
      hash = digest_bytes(block, 4 * n, hash);
      fwrite(block, 4, n, file);
    }
  store_little(block, hash, 8);
  return fwrite(block, 8, 1, file) != 1;
}

colorsched_status colorsched_plan_save(const colorsched_plan *plan, const char *path,
                                       colorsched_error *error) {
  TRY(plan_on_host(plan, error));
  return colorsched_file_write(path, write_plan, &plan, error);
}

static colorsched_status fail_to_read(colorsched_status status, colorsched_error *error) {
  char reason[128] = "";
  int cause = errno;
  strerror_r(cause, reason, sizeof reason);
  status = cause == EISDIR   ? COLORSCHED_ERROR_INVALID
           : cause == ENOMEM ? COLORSCHED_ERROR_MEMORY
                             : status;
  return FAIL(error, status, "cannot read: %s", reason);
}

static colorsched_status read_bytes(FILE *file, unsigned char *bytes, size_t size,
                                    colorsched_error *error) {
  if (fread(bytes, 1, size, file) == size)
    return COLORSCHED_OK;
  return ferror(file)
             ? fail_to_read(COLORSCHED_ERROR_IO, error)
             : FAIL(error, COLORSCHED_ERROR_DAMAGED, "the plan file is damaged: it is cut short");
}

static colorsched_status fail_altered(const char *how, colorsched_error *error) {
  return FAIL(error, COLORSCHED_ERROR_DAMAGED, "the plan file is damaged: %s", how);
}

static colorsched_status read_header(FILE *file, uint64_t fields[FIELDS], bool *has_grown,
                                     colorsched_error *error) {
  unsigned char header[HEADER_BYTES];
  for (int i = 0; i < MAGIC_BYTES; i++) {
    TRY(read_bytes(file, header + i, 1, error));
    if (header[i] != magic[i])
      return FAIL(error, COLORSCHED_ERROR_DAMAGED, "not a plan file, or damaged at its start");
  }
  TRY(read_bytes(file, header + MAGIC_BYTES, PREFIX_BYTES - MAGIC_BYTES, error));
  uint64_t version = load_little(header + MAGIC_BYTES, 4);
  if (!version || (version ^ load_little(header + MAGIC_BYTES + 4, 4)) != UINT32_MAX)
    return fail_altered("its version is unreadable", error);
  if (version > FORMAT_VERSION)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the plan file has format version %" PRIu64 ", which needs a later colorsched",
                version);
  TRY(read_bytes(file, header + PREFIX_BYTES, HEADER_BYTES - PREFIX_BYTES, error));
  for (int i = 0; i < FIELDS; i++)
    fields[i] = load_little(header + PREFIX_BYTES + 8 * i, 8);
  if (fields[HEADER_HASH] != digest_bytes(header, HEADER_BYTES - 8, 0))
    return fail_altered("its header fails the checksum", error);
  *has_grown = version == 2;
  if (fields[METHOD] > LAST_METHOD || (*has_grown && !fields[TILED]) ||
      fields[TILED] != (fields[TILE_ENTRIES] > 0) ||
      ((fields[METHOD] == COLORSCHED_ORDERED || fields[METHOD] == COLORSCHED_QUICK_FLAT) &&
       fields[TILED]) ||
      fields[ELEMENTS] > COLORSCHED_MAX_COUNT ||
      fields[TILE_ENTRIES] > COLORSCHED_MAX_TILE_ENTRIES || fields[GRANULE] - 1 >= INT64_MAX)
    return fail_altered("its header holds impossible values", error);
  return COLORSCHED_OK;
}

static colorsched_status read_labels(FILE *file, int32_t *const arrays[MOST_ARRAYS],
                                     int64_t n_elements, uint64_t hash, colorsched_error *error) {
  unsigned char block[4 * BLOCK_WORDS];
  uint64_t bits = 0;
  for (int a = 0; a < MOST_ARRAYS && arrays[a]; a++)
    for (int64_t done = 0; done < n_elements; done += BLOCK_WORDS) {
      size_t n = (size_t)min64(BLOCK_WORDS, n_elements - done);
      TRY(read_bytes(file, block, 4 * n, error));
      hash = digest_bytes(block, 4 * n, hash);
      for (size_t i = 0; i < n; i++) {
        uint64_t label = load_little(block + 4 * i, 4);
        bits |= label;
        arrays[a][done + i] = (int32_t)(label & INT32_MAX);
      }
    }
  TRY(read_bytes(file, block, 8, error));
  if (load_little(block, 8) != hash)
    return fail_altered("its labels fail the checksum", error);
  if (bits > INT32_MAX)
    return fail_altered("it holds a negative label", error);
  return fgetc(file) == EOF ? COLORSCHED_OK : fail_altered("it goes on past its end", error);
}

static colorsched_status read_plan(FILE *file, colorsched_plan *plan, pool *scratch,
                                   colorsched_error *error) {
  uint64_t fields[FIELDS];
  bool has_grown = false;
  TRY(read_header(file, fields, &has_grown, error));
  TRY(check_fresh((int64_t)fields[ELEMENTS], fields[FINGERPRINT], &plan->sets, error));
  plan->info.method = (colorsched_method)fields[METHOD];
  plan->info.tiled = (int32_t)fields[TILED];
  plan->info.tile_entries = (int64_t)fields[TILE_ENTRIES];
  plan->info.granule = (int64_t)fields[GRANULE];
  draft_labels labels;
  TRY(plan_draft_labels(plan, &labels, error));
  int32_t n = plan->sets.n_elements;
  int32_t *grown = has_grown ? pool_array(&plan->memory, n, sizeof *grown) : NULL;
  if (has_grown && !grown)
    return FAIL_MEMORY(error, "the plan's labels");
  int32_t *const arrays[] = {labels.color, labels.tile, labels.step, grown};
  TRY(read_labels(file, arrays, n, fields[HEADER_HASH], error));
  TRY(plan_adopt_labels(plan, labels, scratch, error));
  return grown ? plan_adopt_grown(plan, grown, scratch, error) : COLORSCHED_OK;
}

static colorsched_status fill_from_file(const void *context, colorsched_plan *plan, pool *scratch,
                                        colorsched_error *error) {
  const request *asked = context;
  if (!asked->path)
    return FAIL_NULL(error, "path");
  TRY(lists_from_sets(asked->sets, &plan->memory, &plan->sets, error));
  FILE *file = fopen(asked->path, "rbe");
  colorsched_status status =
      file ? read_plan(file, plan, scratch, error) : fail_to_read(COLORSCHED_ERROR_INVALID, error);
  if (file)
    fclose(file);
  if (status && error)
    error_set(error, status, error->element, error->other_element, error->row, "%s: %s",
              asked->path, error->message);
  return status;
}

colorsched_status colorsched_plan_load(const char *path, const colorsched_sets *sets,
                                       colorsched_plan **plan, colorsched_error *error) {
  return plan_build(fill_from_file, &(request){path, sets}, plan, error);
}
