/* Finding a stray: a change that an element makes to what is not its own.
 *
 * Within a color, a row has at most one element that lists it, its holder. So a stray hides only
 * while that holder runs too. The places of two elements differ in some bit, so running the color
 * in halves, by each bit in turn, parts every element from every other.
 *
 * A write may change no bit of the caller's data, as a maximum that loses. So a second search puts
 * bait in the rows that no running element holds. */
#include "probe/probe.h"
#include "sets/view.h"
#include "support/numbers.h"

#include <inttypes.h>

static const double most_scalars_read = 0x1p40;

/* Who holds each granule of rows, or each element. */
typedef struct holders {
  int32_t n;
  int32_t *place; /* on the host */
  int32_t *on_device;
} holders;

typedef struct search {
  probe *own;
  holders of_rows;
  holders of_elements;
  int32_t *cells;
  int32_t *running;
  const int32_t *color; /* its elements */
  int32_t size;
} search;

static holders make_holders(probe *own, bool by_element) {
  holders made = {0};
  for (const watched *array = own->arrays; array; array = array->next)
    if (array->by_element == by_element)
      made.n = max32(made.n, (int32_t)divide_up(array->n_owners, array->task.granule));
  made.place = probe_zeros(own, made.n, sizeof *made.place);
  made.on_device = probe_upload(own, made.place, made.n, sizeof *made.place);
  for (watched *array = own->arrays; array; array = array->next)
    if (array->by_element == by_element)
      array->task.holder = made.on_device;
  return made;
}

static void hand_out(search *at) {
  const lists *sets = &at->own->sets;
  holders *both[] = {&at->of_rows, &at->of_elements};
  for (int i = 0; i < 2; i++)
    memset(both[i]->place, 0xff, both[i]->n * sizeof(int32_t));
  for (int32_t place = 0; place < at->size; place++) {
    row_span span = rows_of(sets, at->color[place], at->cells);
    for (int32_t i = 0; i < span.n; i++) {
      int32_t row = lists_caller_row(sets, span.rows[i]);
      if (row >= 0 && row / at->own->granule < at->of_rows.n)
        at->of_rows.place[row / at->own->granule] = place;
    }
    if (at->color[place] < at->of_elements.n)
      at->of_elements.place[at->color[place]] = place;
  }
  for (int i = 0; i < 2; i++)
    queue_copy(&at->own->queue, both[i]->on_device, both[i]->place, both[i]->n * sizeof(int32_t));
}

static wrong_scalar try_part(const search *at, color_part part, watch_action action) {
  int32_t n = 0;
  for (int32_t place = 0; place < at->size; place++)
    if (((uint32_t)place & part.mask) == part.match)
      at->running[n++] = at->color[place];
  lay_bait(at->own, part);
  at->own->run_apart(at->own, at->running, n);
  return find_stray(at->own, part, action);
}

static void fail_stray(probe *own, int32_t element, wrong_scalar stray) {
  int32_t owner = stray.array->owner[stray.number];
  int64_t row = stray.array->by_element ? -1 : row_of_scalar(own, stray);
  char who[32] = "some element";
  if (element >= 0)
    snprintf(who, sizeof who, "element %d", element);
  queue *to = &own->queue;
  if (!to->status && stray.array->by_element)
    to->status = FAIL_AT(to->error, COLORSCHED_ERROR_CONFLICT, element, owner, -1,
                         "%s writes to element %d's item of %s", who, owner, stray.array->name);
  else if (!to->status && own->matrix)
    to->status = FAIL_AT(to->error, COLORSCHED_ERROR_CONFLICT, element, -1, row,
                         "%s writes to item %" PRId64 " of %s, but the code of a matrix has only "
                         "its adder and its element's own items to itself",
                         who, row, stray.array->name);
  else if (!to->status)
    to->status = FAIL_AT(to->error, COLORSCHED_ERROR_CONFLICT, element, -1, row,
                         "%s writes to row %" PRId64 " of %s, but does not list that row", who, row,
                         stray.array->name);
}

/* Halves a part that has a stray, until one element is left. */
static void blame(const search *at, color_part part, wrong_scalar stray) {
  for (uint32_t bit = 1; bit < (uint32_t)at->size; bit *= 2)
    if (!(part.mask & bit)) {
      part.mask |= bit;
      part.match |= try_part(at, part, UNDO_CHANGES).array ? 0 : bit;
    }
  wrong_scalar alone = try_part(at, part, UNDO_CHANGES);
  bool is_known = alone.array && part.match < (uint32_t)at->size;
  fail_stray(at->own, is_known ? at->color[part.match] : -1, is_known ? alone : stray);
}

/* The whole color's changes are kept, so that later elements see what they would in a real run. */
static void search_color(search *at) {
  hand_out(at);
  for (uint32_t bit = 1; bit < (uint32_t)at->size; bit *= 2)
    for (uint32_t match = 0; match <= bit; match += bit) {
      color_part half = {bit, match};
      wrong_scalar stray = try_part(at, half, UNDO_CHANGES);
      if (stray.array)
        blame(at, half, stray);
    }
  wrong_scalar stray = try_part(at, (color_part){0, 0}, KEEP_CHANGES);
  if (stray.array)
    fail_stray(at->own, at->size == 1 ? *at->color : -1, stray);
}

static void search_colors(search *at, const colorsched_schedule *schedule) {
  for (int64_t c = 0; c < schedule->n_colors && !at->own->queue.status; c++) {
    at->color = schedule->elements + schedule->color_start[c];
    at->size = schedule->color_start[c + 1] - schedule->color_start[c];
    search_color(at);
  }
}

static void check_work(probe *own, const colorsched_schedule *schedule) {
  double n_runs = 0;
  double n_scalars = 0;
  for (int64_t c = 0; c < schedule->n_colors; c++)
    n_runs += 2 + 4 * bit_length(schedule->color_start[c + 1] - schedule->color_start[c] - 1);
  for (const watched *array = own->arrays; array; array = array->next)
    n_scalars += array->task.n_scalars;
  if (!own->queue.status && n_runs * n_scalars > most_scalars_read)
    own->queue.status =
        FAIL(own->queue.error, COLORSCHED_ERROR_LIMIT,
             "%" PRId64 " colors would take %.0f passes over %.0f scalars, past the "
             "limit of 2^40 in all: verify on a coarser mesh",
             schedule->n_colors, n_runs, n_scalars);
}

void search_for_strays(probe *own, const colorsched_schedule *schedule) {
  check_work(own, schedule);
  search at = {.own = own,
               .of_rows = make_holders(own, false),
               .of_elements = make_holders(own, true),
               .cells = probe_zeros(own, most_box_cells(&own->sets), sizeof(int32_t)),
               .running = probe_zeros(own, own->sets.n_elements, sizeof(int32_t))};
  if (own->queue.status)
    return;
  begin_watching(own);
  hand_out(&at);
  wrong_scalar unasked = try_part(&at, (color_part){0, 0}, UNDO_CHANGES);
  if (unasked.array && !own->queue.status)
    own->queue.status = FAIL(own->queue.error, COLORSCHED_ERROR_INVALID,
                             "`call` changes %s when no element runs: it must do nothing but hand "
                             "the element code on",
                             unasked.array->name);
  search_colors(&at, schedule);
  if (choose_bait(own)) {
    put_originals_back(own);
    begin_watching(own);
    search_colors(&at, schedule);
  }
}
