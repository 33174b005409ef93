#include "builder.h"

#include "support/numbers.h"

void builder_start(builder *mesh) {
  mesh->highest_node = -1;
  source_push(mesh->in, &mesh->starts, &(int32_t){0}, sizeof(int32_t));
}

void builder_element(builder *mesh, int64_t name, shape form) {
  if (mesh->entries.count > COLORSCHED_MAX_COUNT || builder_count(mesh) == COLORSCHED_MAX_COUNT) {
    within_limit(mesh->in, mesh->entries.count, "entries");
    within_limit(mesh->in, builder_count(mesh) + 1, "elements");
  }
  source_push(mesh->in, &mesh->starts, &(int32_t){(int32_t)mesh->entries.count}, sizeof(int32_t));
  source_push(mesh->in, &mesh->element_names, &name, sizeof name);
  source_push(mesh->in, &mesh->shapes, &(uint8_t){form}, 1);
}

void builder_node(builder *mesh, int64_t name, const double point[3]) {
  int64_t node = key_set_add(&mesh->nodes, name);
  if (node < 0 ||
      (mesh->wants_geometry && !array_reserve(&mesh->points, node + 1, sizeof(double[3])))) {
    source_fail_memory(mesh->in);
    return;
  }
  if (mesh->wants_geometry)
    memcpy((double *)mesh->points.data + 3 * node, point, sizeof(double[3]));
  mesh->lowest_node = mesh->highest_node < 0 ? name : min64(mesh->lowest_node, name);
  mesh->highest_node = max64(mesh->highest_node, name);
}

int builder_top_dimension(const builder *mesh) {
  const uint8_t *shapes = mesh->shapes.data;
  int top = -1;
  for (int64_t e = 0; e < builder_count(mesh); e++)
    if (shapes[e] != SHAPE_NONE && (!e || shapes[e] != shapes[e - 1]))
      top = max32(top, facts_of_shape[shapes[e]].dimension);
  return top;
}

static void name_elements(builder *mesh) {
  const int64_t *names = mesh->element_names.data;
  int64_t count = builder_count(mesh);
  int64_t run = 0;
  while (run < count && names[run] - names[0] == run)
    run++;
  mesh->input->first_element_name = count ? names[0] : 0;
  if (run < count)
    mesh->input->element_name = array_release(&mesh->element_names, sizeof *names);
  free(array_release(&mesh->element_names, sizeof *names));
}

static void hand_over_lists(builder *mesh) {
  colorsched_sets *sets = &mesh->input->sets;
  const int32_t *starts = mesh->starts.data;
  int64_t arity = sets->n_elements ? starts[1] : 0;
  int64_t run = 0;
  while (run < sets->n_elements && starts[run + 1] - starts[run] == arity)
    run++;
  if (arity && run == sets->n_elements)
    sets->arity = arity;
  else
    sets->offsets = array_release(&mesh->starts, sizeof *starts);
  sets->indices = array_release(&mesh->entries, sizeof(int32_t));
  if (!sets->indices)
    source_fail_memory(mesh->in);
}

void builder_finish(builder *mesh) {
  source *in = mesh->in;
  source_leave(in);
  if (in->status)
    return;
  int dimension = builder_top_dimension(mesh);
  if (dimension >= 0)
    builder_choose_cells(mesh, dimension);
  mesh->input->sets.n_elements = builder_count(mesh);
  name_elements(mesh);
  builder_number_rows(mesh);
  if (!in->status) {
    builder_place_rows(mesh);
    builder_make_ties(mesh);
  }
  if (!in->status && mesh->wants_geometry && dimension >= 0)
    builder_make_geometry(mesh, dimension);
  if (!in->status && mesh->input->info.is_mesh)
    builder_warn_of_repeats(mesh);
  if (!in->status)
    hand_over_lists(mesh);
}

void builder_free(builder *mesh) {
  free(mesh->entries.data);
  free(mesh->starts.data);
  free(mesh->element_names.data);
  free(mesh->shapes.data);
  free(mesh->points.data);
  free(mesh->faces.data);
  free(mesh->tie_parents.data);
  key_set_free(&mesh->with_section);
  key_set_free(&mesh->tied_nodes);
  key_set_free(&mesh->nodes);
}
