/* Keeps an Abaqus deck's parts aside, and places them as its instances say. */
#include "abaqus_assembly.h"

#include <ctype.h>
#include <math.h>

typedef struct part {
  array nodes; /* of part_node */
  array cells; /* of int64_t: per cell its number, type and count of nodes, then those */
} part;

int64_t key_of_name(word name) {
  uint64_t hash = 0;
  for (int i = 0; i < name.length; i++)
    if (name.text[i] != '"')
      hash = key_mix(hash + (uint64_t)toupper((unsigned char)name.text[i]));
  return (int64_t)(hash >> 1);
}

static int64_t number_name(const assembly *model, key_set *names, word name) {
  int64_t number = key_set_add(names, key_of_name(name));
  if (number < 0)
    source_fail_memory(model->mesh->in);
  return number;
}

int64_t assembly_type(assembly *model, word name) {
  int64_t number = number_name(model, &model->type_names, name);
  if (number == model->types.count) {
    element_type type = abaqus_type(name);
    snprintf(type.name, sizeof type.name, "%.*s", name.length, name.text);
    source_push(model->mesh->in, &model->types, &type, sizeof type);
  }
  return model->mesh->in->status ? -1 : number;
}

int64_t assembly_instance(const assembly *model, word name) {
  return key_set_find(&model->instance_names, key_of_name(name)) + 1;
}

int64_t assembly_take_instance(const assembly *model, word *field) {
  int starts[2] = {0}; /* of the last two names */
  bool quoted = false;
  for (int i = 0; i < field->length; i++) {
    quoted ^= field->text[i] == '"';
    if (field->text[i] == '.' && !quoted) {
      starts[0] = starts[1];
      starts[1] = i + 1;
    }
  }
  word name = {field->text + starts[0], starts[1] - starts[0] - 1};
  int64_t instance = starts[1] ? assembly_instance(model, name) : 0;
  if (instance)
    *field = (word){field->text + starts[1], field->length - starts[1]};
  return instance;
}

static void rotate(const double turn[7], double point[3]) {
  double axis[3];
  double arm[3];
  for (int i = 0; i < 3; i++)
    axis[i] = turn[3 + i] - turn[i];
  /* hypot would tie the wheel to glibc 2.35, which RHEL 9 lacks. */
  double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
  double angle = turn[6] * M_PI / 180;
  double along = 0;
  if (length == 0 || angle == 0)
    return;
  for (int i = 0; i < 3; i++) {
    axis[i] /= length;
    arm[i] = point[i] - turn[i];
    along += axis[i] * arm[i];
  }
  for (int i = 0; i < 3; i++) {
    double across = axis[(i + 1) % 3] * arm[(i + 2) % 3] - axis[(i + 2) % 3] * arm[(i + 1) % 3];
    point[i] =
        turn[i] + arm[i] * cos(angle) + across * sin(angle) + axis[i] * along * (1 - cos(angle));
  }
}

static void place_node(assembly *model, part_node node) {
  for (int i = 0; i < 3; i++)
    node.point[i] += model->placing.shift[i];
  rotate(model->placing.turn, node.point);
  builder_node(model->mesh, key_of_pair(model->instance, node.number), node.point);
}

static void place_cell(assembly *model, int64_t number, int64_t type_number, const int64_t *nodes,
                       int64_t count) {
  builder *mesh = model->mesh;
  element_type *type = (element_type *)model->types.data + type_number;
  if (type->beam_nodes && count == type->beam_nodes + 1 && !model->by_meshio)
    count--;
  int64_t first_entry = mesh->entries.count;
  for (int64_t i = 0; i < count; i++)
    if (nodes[i]) /* 0 stands for a node that is left out */
      builder_entry(mesh, key_high(nodes[i]) ? nodes[i] : key_of_pair(model->instance, nodes[i]));
    else if (mesh->options->strict)
      source_fail(mesh->in,
                  "element %" PRId64 " lists node 0 at corner %" PRId64
                  ", but strict reading allows no padding",
                  number, i);
  if (type->is_f3d4)
    source_push(mesh->in, &model->f3d4_cells, &(int64_t){builder_count(mesh)}, sizeof(int64_t));
  type->n_placed++;
  shape form = abaqus_shape(type, mesh->entries.count - first_entry);
  builder_element(mesh, key_of_pair(model->instance, number),
                  form == SHAPE_LINE_BY_MIDDLE && model->by_meshio ? SHAPE_LINE : form);
}

static void place_part(assembly *model, const part *placed) {
  const source *in = model->mesh->in;
  const int64_t *cells = placed->cells.data;
  for (int64_t i = 0; i < placed->nodes.count && !in->status; i++)
    place_node(model, ((part_node *)placed->nodes.data)[i]);
  for (int64_t i = 0; i < placed->cells.count && !in->status; i += 3 + cells[i + 2])
    place_cell(model, cells[i], cells[i + 1], cells + i + 3, cells[i + 2]);
}

static part *last_part(const assembly *model) {
  return (part *)model->parts.data + model->parts.count - 1;
}

void assembly_node(assembly *model, part_node node) {
  if (model->in_part)
    source_push(model->mesh->in, &last_part(model)->nodes, &node, sizeof node);
  else
    place_node(model, node);
}

void assembly_cell(assembly *model, int64_t number, int64_t type, const int64_t *nodes,
                   int64_t count) {
  if (!model->in_part) {
    place_cell(model, number, type, nodes, count);
    return;
  }
  array *cells = &last_part(model)->cells;
  source_append(model->mesh->in, cells, (int64_t[]){number, type, count}, 3, sizeof *nodes);
  source_append(model->mesh->in, cells, nodes, count, sizeof *nodes);
}

void assembly_begin_part(assembly *model, word name) {
  source *in = model->mesh->in;
  if (number_name(model, &model->part_names, name) < model->parts.count)
    source_fail(in, "a second part is named %.*s", SHOWN(name));
  source_push(in, &model->parts, &(part){0}, sizeof(part));
  model->in_part = !in->status;
}

void assembly_begin_instance(assembly *model, word name, word part_name) {
  source *in = model->mesh->in;
  array *instances = &model->mesh->input->instances;
  instance_name kept = {0};
  if (model->instance || model->in_part)
    source_fail(in, "*INSTANCE before the last *%s has ended",
                model->instance ? "INSTANCE" : "PART");
  if (name.length >= (int)sizeof kept.text)
    source_refuse(in, COLORSCHED_ERROR_LIMIT, "the instance's name is longer than %zu bytes",
                  sizeof kept.text - 1);
  if (number_name(model, &model->instance_names, name) < instances->count)
    source_fail(in, "a second instance is named %.*s", SHOWN(name));
  int64_t placed = key_set_find(&model->part_names, key_of_name(part_name));
  if (placed < 0)
    source_fail(in, "no part above is named %.*s", SHOWN(part_name));
  snprintf(kept.text, sizeof kept.text, "%.*s", name.length, name.text);
  source_push(in, instances, &kept, sizeof kept);
  source_push(in, &model->placed_parts, &placed, sizeof placed);
  model->instance = instances->count;
}

void assembly_end_instance(assembly *model) {
  if (model->instance && !model->mesh->in->status)
    place_part(model, (part *)model->parts.data +
                          ((int64_t *)model->placed_parts.data)[model->instance - 1]);
  model->instance = 0;
  model->placing = (placement){0};
}

/* CalculiX's fluid meshes have no shells. */
static void settle_f3d4(assembly *model) {
  element_type *types = model->types.data;
  bool has_surfaces = false;
  for (int64_t i = 0; i < model->types.count; i++)
    has_surfaces |= types[i].n_placed && types[i].dimension == 2;
  for (int64_t i = 0; has_surfaces && i < model->types.count; i++)
    if (types[i].is_f3d4)
      types[i].dimension = 2;
  for (int64_t i = 0; has_surfaces && i < model->f3d4_cells.count; i++)
    ((uint8_t *)model->mesh->shapes.data)[((int64_t *)model->f3d4_cells.data)[i]] =
        SHAPE_QUADRILATERAL;
}

void assembly_finish(assembly *model) {
  source *in = model->mesh->in;
  /* With no assembly, a single part stands for itself. */
  bool assembled = model->mesh->input->instances.count;
  if (!assembled && model->parts.count > 1)
    source_fail(in, "there are %" PRId64 " parts, but no *INSTANCE places them",
                model->parts.count);
  if (!assembled && model->parts.count && !in->status)
    place_part(model, model->parts.data);
  if (!in->status)
    settle_f3d4(model);
}

void assembly_free(assembly *model) {
  for (int64_t i = 0; i < model->parts.count; i++) {
    free(((part *)model->parts.data)[i].nodes.data);
    free(((part *)model->parts.data)[i].cells.data);
  }
  free(model->parts.data);
  free(model->placed_parts.data);
  free(model->types.data);
  free(model->f3d4_cells.data);
  key_set_free(&model->type_names);
  key_set_free(&model->part_names);
  key_set_free(&model->instance_names);
}
