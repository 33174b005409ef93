/* First fit in better orders than the input's. */
#include "color/draw.h"
#include "color/search.h"
#include "support/numbers.h"

enum { MOST_ROUNDS = 100, NONE = -1 };

static void fit_in_order(search *s, const int32_t *order) {
  keep_trial(s, first_fit(s->view, order, &s->masks, s->trial));
}

/* Sorts by the keys in s->trial. */
static bool fit_by_key(search *s, int32_t n_keys) {
  pool scratch = {0};
  grouping order;
  bool sorted = group_by_label(s->trial, s->view->n_elements, n_keys, &scratch, &order);
  if (sorted)
    fit_in_order(s, order.members);
  pool_free(&scratch);
  return sorted;
}

bool try_busiest_first(search *s) {
  const lists *view = s->view;
  int32_t *degree = s->masks.floor;
  memset(degree, 0, (size_t)view->n_rows * sizeof *degree);
  for (int32_t e = 0; e < view->n_elements; e++) {
    row_span span = rows_of(view, e, s->masks.cells);
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0 && degree[span.rows[i]] < s->lower_bound)
        degree[span.rows[i]]++;
  }
  for (int32_t e = 0; e < view->n_elements; e++) {
    row_span span = rows_of(view, e, s->masks.cells);
    int32_t busiest = 1;
    for (int32_t i = 0; i < span.n; i++)
      if (span.rows[i] >= 0)
        busiest = max32(busiest, degree[span.rows[i]]);
    s->trial[e] = s->lower_bound - busiest;
  }
  return fit_by_key(s, s->lower_bound);
}

/* Reversed in even rounds, shuffled in odd ones. */
static void place_colors(search *s, int round, int32_t *place) {
  for (int32_t c = 0; c < s->n_colors; c++) {
    int32_t other = round % 2 ? draw_below(&s->random, c + 1) : c;
    place[c] = place[other];
    place[other] = s->n_colors - 1 - c;
  }
}

bool try_recoloring(search *s, int64_t work) {
  const lists *view = s->view;
  int64_t sweeps = min64(divide_up(s->n_colors, MASK_COLORS), MASK_COLORS);
  int64_t round_work = (view->n_entries + 4 * (int64_t)view->n_elements + view->n_rows) * sweeps;
  int64_t rounds = min64(1 + work / round_work, MOST_ROUNDS);
  pool scratch = {0};
  int32_t *place = pool_zeros(&scratch, s->n_colors, sizeof *place);
  bool going = place != NULL;
  for (int round = 0; going && round < rounds && can_improve(s); round++) {
    place_colors(s, round, place);
    for (int32_t e = 0; e < view->n_elements; e++)
      s->trial[e] = place[s->color[e]];
    going = fit_by_key(s, s->n_colors);
  }
  pool_free(&scratch);
  return going;
}

/* Circular lists of elements, one per score. Node n + score heads a list. */
typedef struct score_lists {
  int64_t *next;
  int64_t *previous;
} score_lists;

static void unlink_node(score_lists lists_by_score, int64_t node) {
  lists_by_score.next[lists_by_score.previous[node]] = lists_by_score.next[node];
  lists_by_score.previous[lists_by_score.next[node]] = lists_by_score.previous[node];
}

static void append_node(score_lists lists_by_score, int64_t head, int64_t node) {
  lists_by_score.previous[node] = lists_by_score.previous[head];
  lists_by_score.next[node] = head;
  lists_by_score.next[lists_by_score.previous[head]] = node;
  lists_by_score.previous[head] = node;
}

static void order_by_constraint(neighborhood *near, score_lists queue, int32_t *score,
                                int32_t *order) {
  int64_t n = near->view->n_elements;
  for (int64_t head = n; head < 2 * n; head++)
    queue.next[head] = queue.previous[head] = head;
  for (int64_t e = 0; e < n; e++) {
    score[e] = 0;
    append_node(queue, n, e);
  }
  for (int64_t place = 0, top = 0; place < n; place++) {
    while (queue.next[n + top] >= n)
      top--;
    int32_t element = order[place] = (int32_t)queue.next[n + top];
    unlink_node(queue, element);
    score[element] = NONE;
    for (int32_t i = 0, found = find_neighbors(near, element); i < found; i++) {
      int32_t other = near->found[i];
      if (score[other] == NONE)
        continue;
      unlink_node(queue, other);
      append_node(queue, n + ++score[other], other);
      top = max64(top, score[other]);
    }
  }
}

bool try_most_constrained_first(search *s, neighborhood *near) {
  int64_t n = s->view->n_elements;
  pool scratch = {0};
  score_lists queue = {pool_array(&scratch, 2 * n, sizeof(int64_t)),
                       pool_array(&scratch, 2 * n, sizeof(int64_t))};
  int32_t *order = pool_array(&scratch, n, sizeof *order);
  bool ready = queue.next && queue.previous && order;
  if (ready) {
    order_by_constraint(near, queue, s->trial, order);
    fit_in_order(s, order);
  }
  pool_free(&scratch);
  return ready;
}
