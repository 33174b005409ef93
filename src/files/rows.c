/* Numbers the rows in the order of their names, in memory that follows the entries. */
#include "builder.h"

#include "support/numbers.h"
#include "support/pool.h"

/* Rows overwrite the names that they replace, so they are stored as bytes. */
static void put_row(void *entries, int64_t entry, int32_t row) {
  memcpy((char *)entries + entry * sizeof row, &row, sizeof row);
}

/* For names that lie close together: a table with an item for each. */
static bool number_by_table(builder *mesh, array *row_names, int64_t lowest, int64_t span,
                            pool *scratch) {
  int64_t *entries = mesh->entries.data;
  int64_t count = mesh->entries.count;
  int32_t *row_of = pool_zeros(scratch, span, sizeof *row_of);
  if (!row_of)
    return false;
  for (int64_t i = 0; i < count; i++)
    row_of[entries[i] - lowest] = 1;
  for (int64_t i = 0; i < span; i++)
    if (row_of[i]) {
      row_of[i] = (int32_t)row_names->count;
      source_push(mesh->in, row_names, &(int64_t){lowest + i}, sizeof(int64_t));
    }
  for (int64_t i = 0; i < count; i++)
    put_row(entries, i, row_of[entries[i] - lowest]);
  return true;
}

static bool number_by_hash(builder *mesh, array *row_names, key_set *seen, pool *scratch) {
  int64_t *entries = mesh->entries.data;
  int64_t count = mesh->entries.count;
  for (int64_t i = 0; i < count; i++) {
    entries[i] = key_set_add(seen, entries[i]);
    if (entries[i] < 0)
      return false;
  }
  int64_t n_rows = seen->keys.count;
  int32_t *row_of = pool_array(scratch, n_rows, sizeof *row_of);
  if (!row_of || !array_reserve(row_names, n_rows, sizeof(int64_t)))
    return false;
  for (; row_names->count < n_rows; row_names->count++)
    ((int64_t *)row_names->data)[row_names->count] = ((int64_t *)seen->keys.data)[row_names->count];
  if (!keys_sort_distinct(row_names))
    return false;
  for (int32_t row = 0; row < n_rows; row++)
    row_of[key_set_find(seen, ((int64_t *)row_names->data)[row])] = row;
  for (int64_t i = 0; i < count; i++)
    put_row(entries, i, row_of[entries[i]]);
  return true;
}

void builder_number_rows(builder *mesh) {
  const int64_t *entries = mesh->entries.data;
  int64_t count = mesh->entries.count;
  if (!count)
    return;
  int64_t lowest = INT64_MAX;
  int64_t highest = 0;
  for (int64_t i = 0; i < count; i++) {
    lowest = min64(lowest, entries[i]);
    highest = max64(highest, entries[i]);
  }
  array row_names = {0};
  key_set seen = {0};
  pool scratch = {0};
  bool numbered = highest - lowest < 2 * count
                      ? number_by_table(mesh, &row_names, lowest, highest - lowest + 1, &scratch)
                      : number_by_hash(mesh, &row_names, &seen, &scratch);
  key_set_free(&seen);
  pool_free(&scratch);
  if (!numbered)
    source_fail_memory(mesh->in);
  mesh->input->sets.n_rows = row_names.count;
  if (!mesh->input->row_name) /* else the reader has named rows that it numbered itself */
    mesh->input->row_name = array_release(&row_names, sizeof(int64_t));
  free(row_names.data);
  void *rows = array_release(&mesh->entries, sizeof(int32_t));
  mesh->entries = (array){rows, count, count};
}

static bool place_by_nodes(builder *mesh) {
  colorsched_input *input = mesh->input;
  int32_t *place = malloc((size_t)input->sets.n_rows * sizeof *place);
  if (!place)
    source_fail_memory(mesh->in);
  for (int64_t row = 0; place && row < input->sets.n_rows; row++) {
    place[row] = (int32_t)key_set_find(&mesh->nodes, input->row_name[row]);
    if (place[row] < 0) {
      free(place);
      return false;
    }
  }
  input->row_place = place;
  input->n_file_rows = mesh->nodes.keys.count;
  return true;
}

void builder_place_rows(builder *mesh) {
  colorsched_input *input = mesh->input;
  if (!input->sets.n_rows || (mesh->nodes.keys.count && place_by_nodes(mesh)) ||
      input->rows_are_edges || input->instances.count)
    return;
  input->first_row_name = min64(input->first_row_name, input->row_name[0]);
  int64_t last_place = input->row_name[input->sets.n_rows - 1] - input->first_row_name;
  input->n_file_rows = max64(input->n_file_rows, min64(last_place, INT64_MAX - 1) + 1);
}
