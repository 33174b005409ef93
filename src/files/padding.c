/* The padding of tables and arrays. */
#include "builder.h"

void builder_row_or_padding(builder *mesh, int64_t row_name, int64_t place) {
  const colorsched_input_options *options = mesh->options;
  bool is_padding = row_name == -1 || (options->has_padding && row_name == options->padding);
  if (row_name >= 0 && !is_padding)
    builder_entry(mesh, row_name);
  else if (options->strict)
    source_fail(mesh->in,
                "element %" PRId64 " lists %" PRId64 "%s at corner %" PRId64
                ", but strict reading allows only rows from 0, and no padding",
                builder_count(mesh), row_name, row_name == -1 ? " or a missing value" : "", place);
  else if (is_padding)
    source_push(mesh->in, &mesh->input->padding,
                &(int64_t){key_of_pair(builder_count(mesh), place)}, sizeof(int64_t));
  else
    source_fail(mesh->in, "row %" PRId64 " is negative: if it is padding, use --padding %" PRId64,
                row_name, row_name);
}

/* 0, 999 and longer runs of nines, or all the bits of an integer. */
static bool is_usual_padding(int64_t number) {
  int64_t rest = number;
  while (rest % 10 == 9)
    rest /= 10;
  return (!rest && (!number || number >= 999)) || number == UINT16_MAX || number == INT32_MAX ||
         number == UINT32_MAX || number == INT64_MAX;
}

void builder_watch_padding(builder *mesh) {
  const int64_t *entries = mesh->entries.data;
  if (!mesh->suspect_line && mesh->entries.count &&
      is_usual_padding(entries[mesh->entries.count - 1])) {
    mesh->suspect_line = mesh->in->line + 1;
    mesh->suspect_entry = mesh->entries.count - 1;
  }
}

/* Padding fills lines up to one length, stands only at their ends, and lies apart from the rows. */
void builder_doubt_padding(builder *mesh) {
  const colorsched_input_options *options = mesh->options;
  const int64_t *entries = mesh->entries.data;
  const int32_t *starts = mesh->starts.data;
  if (!mesh->suspect_line || mesh->in->status || options->has_padding || options->strict ||
      mesh->input->padding.count || columns_are_all(&mesh->columns) || starts[1] < 3 ||
      builder_count(mesh) < 2)
    return;
  int64_t suspect = entries[mesh->suspect_entry];
  int64_t n_uses = 0;
  for (int64_t e = 0; e < builder_count(mesh); e++) {
    int32_t end = starts[e + 1];
    if (end - starts[e] != starts[1])
      return;
    for (; end > starts[e] && entries[end - 1] == suspect; end--)
      n_uses++;
    for (int32_t i = starts[e]; i < end; i++)
      if (suspect ? entries[i] > suspect - suspect / 10 : !entries[i])
        return;
  }
  if (n_uses < 2 && starts[1] < 4)
    return;
  mesh->in->line = mesh->suspect_line - 1;
  source_fail(mesh->in,
              "%" PRId64 " stands only at the ends of elements, first of element %" PRId64
              ", so it could be padding: use --padding %" PRId64 ", or --padding -1 if it is a row",
              suspect, mesh->suspect_entry / starts[1], suspect);
}
