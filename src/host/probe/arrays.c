/* The arrays that element code writes: who owns each scalar, and what has changed. */
#include "probe/probe.h"
#include "sets/indices.h"
#include "support/numbers.h"

/* A colorsched_written with its defaults filled in. */
typedef struct layout {
  colorsched_written array;
  int64_t lowest; /* the offset of the span from `data`, in scalars */
  int64_t n_scalars;
  const void *offsets; /* the pattern's, on the host */
} layout;

static colorsched_status check_fields(const colorsched_written *array, const char *name,
                                      colorsched_error *error) {
  const colorsched_csr *pattern = &array->pattern;
  const char *fault = NULL;
  if (!colorsched_detail_type_name(part_of(array->type)))
    fault = "needs a `type` of 32 bits or more";
  else if ((unsigned)array->owner > COLORSCHED_OWNER_GRANULE)
    fault = "has an unknown `owner`";
  else if (array->width < 1 || array->width > COLORSCHED_MAX_WIDTH || array->n_items < 0 ||
           array->n_items > COLORSCHED_MAX_COUNT || !(array->tolerance >= 0))
    fault = "has a `width`, `n_items` or `tolerance` that is out of range";
  else if (!pattern->offsets && array->row_block != 1)
    fault = "has a `row_block`, but no `pattern`";
  else if (pattern->offsets && (array->owner || array->n_items || array->row_block < 1))
    fault = "has a `pattern`, so it takes no `owner` or `n_items`, and a `row_block` of 1 or more";
  else if (pattern->offsets &&
           ((pattern->offset_type != COLORSCHED_I32 && pattern->offset_type != COLORSCHED_I64) ||
            pattern->n_rows < 0 || pattern->n_rows > COLORSCHED_MAX_COUNT))
    fault = "has a `pattern` with a bad `offset_type` or `n_rows`";
  return fault ? FAIL(error, COLORSCHED_ERROR_INVALID, "%s %s", name, fault) : COLORSCHED_OK;
}

static int64_t first_slot(const layout *shape, int64_t row) {
  return index_at(shape->offsets, shape->array.pattern.offset_type, row) -
         shape->array.pattern.base;
}

static colorsched_status count_slots(probe *own, layout *shape, const char *name) {
  const colorsched_csr *pattern = &shape->array.pattern;
  colorsched_error *error = own->queue.error;
  size_t size = colorsched_type_size(pattern->offset_type);
  void *offsets = probe_zeros(own, pattern->n_rows + 1, size);
  TRY(own->queue.status);
  TRY(colorsched_device_copy(pattern->device, offsets, pattern->offsets,
                             (pattern->n_rows + 1) * size, own->queue.stream, error));
  shape->offsets = offsets;
  bool is_sound = first_slot(shape, 0) == 0;
  for (int64_t row = 0; row < pattern->n_rows; row++)
    is_sound &= first_slot(shape, row) <= first_slot(shape, row + 1);
  shape->array.n_items = first_slot(shape, pattern->n_rows);
  return is_sound
             ? COLORSCHED_OK
             : FAIL(error, COLORSCHED_ERROR_INVALID,
                    "the offsets of %s must start at its pattern's `base`, and not fall", name);
}

static colorsched_status lay_out(probe *own, layout *shape, const char *name) {
  colorsched_written *array = &shape->array;
  colorsched_error *error = own->queue.error;
  TRY(check_fields(array, name, error));
  int64_t n_rows = own->sets.n_caller_rows;
  if (array->pattern.offsets)
    TRY(count_slots(own, shape, name));
  else if (!array->n_items)
    array->n_items = array->owner == COLORSCHED_OWNER_ELEMENT   ? own->sets.n_elements
                     : array->owner == COLORSCHED_OWNER_GRANULE ? divide_up(n_rows, own->granule)
                                                                : n_rows;
  if (!array->n_items)
    return COLORSCHED_OK;
  if (!array->data)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "%s has no `data`", name);
  array->component_stride = array->component_stride ? array->component_stride : 1;
  if (!array->stride)
    array->stride = array->component_stride == 1 ? array->width : 1;
  double items = (double)array->stride * (double)(array->n_items - 1);
  double components = (double)array->component_stride * (double)(array->width - 1);
  if (2 * (fabs(items) + fabs(components) + 1) > COLORSCHED_MAX_COUNT)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "%s spans 2^30 scalars or more: verify on a coarser mesh", name);
  shape->lowest = (int64_t)(fmin(items, 0) + fmin(components, 0));
  shape->n_scalars = (int64_t)(fabs(items) + fabs(components) + 1);
  return COLORSCHED_OK;
}

/* Returns how many owners there are. A complex scalar has two `parts`. */
static int32_t list_owners(const layout *shape, int parts, int32_t *owner) {
  const colorsched_written *array = &shape->array;
  int32_t its_owner = -1;
  for (int64_t i = 0; i < shape->n_scalars * parts; i++)
    owner[i] = -1;
  for (int64_t item = 0, row = 0; item < array->n_items; item++) {
    while (shape->offsets && first_slot(shape, row + 1) <= item)
      row++;
    its_owner = (int32_t)(shape->offsets ? row / array->row_block : item);
    for (int64_t w = 0; w < array->width; w++)
      for (int part = 0; part < parts; part++)
        owner[(item * array->stride + w * array->component_stride - shape->lowest) * parts + part] =
            its_owner;
  }
  return its_owner + 1;
}

void watch_written(probe *own, const colorsched_written *array, const char *name) {
  layout shape = {.array = *array};
  if (!own->queue.status)
    own->queue.status = lay_out(own, &shape, name);
  if (own->queue.status || !shape.n_scalars)
    return;
  colorsched_type type = part_of(array->type);
  int parts = type == array->type ? 1 : 2;
  int64_t n = shape.n_scalars * parts;
  int32_t size = (int32_t)scalar_size(type);
  watched *made = probe_zeros(own, 1, sizeof *made);
  int32_t *owner = probe_zeros(own, n, sizeof *owner);
  char *copies = probe_zeros(own, 3 * n, size);
  if (own->queue.status)
    return;
  size_t bytes = (size_t)n * size;
  *made = (watched){.by_element = array->owner == COLORSCHED_OWNER_ELEMENT,
                    .tolerance = array->tolerance,
                    .bytes = bytes,
                    .owner = owner,
                    .n_owners = list_owners(&shape, parts, owner),
                    .original = copies,
                    .earlier = copies + bytes,
                    .latest = copies + 2 * bytes};
  snprintf(made->name, sizeof made->name, "%s", name);
  made->task = (watch_task){.type = type,
                            .scalar_bytes = size,
                            .n_scalars = (uint32_t)n,
                            .now = (char *)array->data + shape.lowest * parts * size,
                            .granule = array->owner == COLORSCHED_OWNER_ROW ? own->granule : 1};
  queue_copy(&own->queue, made->original, made->task.now, bytes);
  made->task.saved = probe_upload(own, made->original, n, size);
  made->task.owner = probe_upload(own, owner, n, sizeof *owner);
  made->task.facts = probe_upload(own, &(watch_facts){0}, 1, sizeof(watch_facts));
  watched **last = &own->arrays;
  while (*last)
    last = &(*last)->next;
  if (!own->queue.status)
    *last = made;
}

void watch_output(probe *own, colorsched_written array, const char *name) {
  for (const watched *known = own->arrays; known; known = known->next)
    if (known->task.now == array.data)
      array.tolerance = known->tolerance;
  watch_written(own, &array, name);
}

void watch_rows_of_run(probe *own, const colorsched_detail_run *run) {
  const colorsched_array *rows = &run->rows;
  int32_t width = run->call->width;
  colorsched_written array =
      colorsched_written_rows(rows->data, run->call->type, rows->data ? width : 1);
  array.stride = rows->stride;
  array.component_stride = rows->component_stride;
  for (int32_t w = 0; w < (rows->data ? 1 : width); w++) {
    array.data = rows->data ? rows->data : rows->separate[w];
    watch_output(own, array, "the call's rows");
  }
}

void put_originals_back(probe *own) {
  for (const watched *array = own->arrays; array; array = array->next)
    queue_copy(&own->queue, array->task.now, array->original, array->bytes);
}

static void act_on(probe *own, watched *array, color_part running, watch_action action) {
  array->task.action = action;
  array->task.running = running;
  enqueue_watch_array(&own->queue, &array->task, array->task.n_scalars);
}

void begin_watching(probe *own) {
  for (watched *array = own->arrays; array; array = array->next)
    act_on(own, array, (color_part){0, 0}, MARK_ZEROS);
  for (const watched *array = own->arrays; array; array = array->next)
    queue_copy(&own->queue, array->task.saved, array->task.now, array->bytes);
}

static bool is_real(const watched *array) {
  return array->task.type == COLORSCHED_F64 || array->task.type == COLORSCHED_F32;
}

bool choose_bait(probe *own) {
  bool has_any = false;
  fetch_results(own);
  for (watched *array = own->arrays; array; array = array->next) {
    uint32_t n = array->task.n_scalars;
    uint8_t *is_changed = is_real(array) && !array->by_element ? probe_zeros(own, n, 1) : NULL;
    if (!is_changed)
      continue;
    for (uint32_t i = 0; i < n; i++) {
      is_changed[i] = value_in(array, array->original, i) != value_in(array, array->latest, i);
      has_any |= is_changed[i];
    }
    array->task.takes_bait = probe_upload(own, is_changed, n, 1);
  }
  return has_any && !own->queue.status;
}

void lay_bait(probe *own, color_part running) {
  for (watched *array = own->arrays; array; array = array->next)
    if (array->task.takes_bait)
      act_on(own, array, running, LAY_BAIT);
}

int64_t row_of_scalar(const probe *own, wrong_scalar scalar) {
  const watched *array = scalar.array;
  return (int64_t)array->owner[scalar.number] * (own->granule / array->task.granule) +
         (own->sets.boxes.dims ? 0 : own->sets.base);
}

wrong_scalar find_stray(probe *own, color_part running, watch_action action) {
  wrong_scalar found = {0};
  /* Arrays may overlap, so all are searched before any is changed. */
  for (watched *array = own->arrays; array; array = array->next) {
    enqueue_clear(&own->queue, array->task.facts, sizeof(watch_facts));
    act_on(own, array, running, FIND_STRAY);
  }
  for (watched *array = own->arrays; array; array = array->next) {
    watch_facts facts = {0};
    act_on(own, array, running, action);
    queue_copy(&own->queue, &facts, array->task.facts, sizeof facts);
    if (!own->runner || !own->runner->options.bounded) /* whose ticks are stretched here */
      array->largest =
          fmax(array->largest, colorsched_detail_double((uint64_t)facts.largest << 32));
    if (facts.not_first_stray && !found.array)
      found = (wrong_scalar){array, ~facts.not_first_stray};
  }
  return found;
}

void fetch_results(probe *own) {
  for (watched *array = own->arrays; array; array = array->next) {
    void *spare = array->earlier;
    array->earlier = array->latest;
    array->latest = spare;
    queue_copy(&own->queue, array->latest, array->task.now, array->bytes);
  }
}

double value_in(const watched *array, const void *copy, uint32_t number) {
  return is_real(array) ? load_real(array->task.type,
                                    (const char *)copy + (size_t)number * array->task.scalar_bytes)
                        : (double)index_at(copy, array->task.type, number);
}

static double tolerance_of(const watched *array, int64_t degree) {
  double largest = array->largest;
  for (uint32_t i = 0; i < array->task.n_scalars; i++)
    if (array->owner[i] >= 0 && isfinite(value_in(array, array->earlier, i)))
      largest = fmax(largest, fabs(value_in(array, array->earlier, i)));
  double least = array->task.type == COLORSCHED_F64 ? 0x1p-36 : 0x1p-14;
  double each = array->task.type == COLORSCHED_F64 ? 0x1p-52 : 0x1p-23;
  return array->tolerance ? array->tolerance : largest * fmax(least, each * (double)degree);
}

wrong_scalar find_difference(const probe *own, bool is_exact) {
  for (const watched *array = own->arrays; array; array = array->next) {
    bool may_round = !is_exact && is_real(array);
    double tolerance = may_round ? tolerance_of(array, own->max_degree) : 0;
    for (uint32_t i = 0; i < array->task.n_scalars; i++) {
      if (array->owner[i] < 0 || watched_bits(&array->task, array->earlier, i) ==
                                     watched_bits(&array->task, array->latest, i))
        continue;
      double a = value_in(array, array->earlier, i);
      double b = value_in(array, array->latest, i);
      if (!(isnan(a) && isnan(b)) && !(may_round && islessequal(fabs(a - b), tolerance)))
        return (wrong_scalar){array, i};
    }
  }
  return (wrong_scalar){0};
}
