/* A set may be named before it is complete, so statements are carried out at the deck's end. */
#include "abaqus_sets.h"

#include "support/numbers.h"

enum { MAX_SET_DEPTH = 100, WORK_PER_ITEM = 100, FREE_WORK = 1 << 20 };

typedef struct named_set {
  array members; /* of reference */
  bool unsorted;
  bool unknown;
  bool is_open; /* it is being listed, so a set that names itself adds nothing */
} named_set;

typedef struct statement {
  statement_kind kind;
  int64_t scope;
  int64_t first_reference;
  int64_t n_references;
  const char *path;
  int64_t line;
} statement;

/* An instance from 1, a part from -1 down, or 0 outside both. */
static int64_t current_scope(const assembly *model) {
  return model->in_part ? -model->parts.count : model->instance;
}

/* The scope of the part that an instance places. With no assembly, a part stands for itself. */
static int64_t scope_of_part(const assembly *model, int64_t instance) {
  if (instance)
    return -1 - ((int64_t *)model->placed_parts.data)[instance - 1];
  return model->placed_parts.count ? 0 : -1;
}

static int64_t key_of_set(int64_t name, int64_t scope, bool of_elements) {
  return (int64_t)(key_mix((uint64_t)name + key_mix(2 * (uint64_t)scope + of_elements)) >> 1);
}

reference sets_reference(const deck_sets *sets, word field, bool of_elements) {
  reference made = {.set = -1, .step = 1, .of_elements = of_elements};
  made.instance = assembly_take_instance(sets->model, &field);
  int64_t number = 0;
  if (parse_integer(field, &number) || number < 0 || number > INT32_MAX)
    made.set = key_of_name(field);
  else
    made.first = made.last = (int32_t)number;
  return made;
}

int64_t sets_open(deck_sets *sets, word name, bool of_elements, bool unsorted) {
  source *in = sets->model->mesh->in;
  if (!name.length)
    return -1;
  int64_t key = key_of_set(key_of_name(name), current_scope(sets->model), of_elements);
  int64_t set = key_set_add(&sets->names, key);
  if (set < 0)
    source_fail_memory(in);
  else if (set == sets->sets.count)
    source_push(in, &sets->sets, &(named_set){.unsorted = unsorted}, sizeof(named_set));
  return in->status ? -1 : set;
}

void sets_add(deck_sets *sets, int64_t set, reference members) {
  if (set < 0)
    return;
  array *list = &((named_set *)sets->sets.data)[set].members;
  reference *last = list->count ? (reference *)list->data + list->count - 1 : NULL;
  if (list->count && last->set < 0 && members.set < 0 && last->step == 1 && members.step == 1 &&
      last->instance == members.instance && last->of_elements == members.of_elements &&
      last->last == members.first - 1)
    last->last = members.last;
  else
    source_push(sets->model->mesh->in, list, &members, sizeof members);
}

void sets_give_up(deck_sets *sets, int64_t set) {
  if (set >= 0)
    ((named_set *)sets->sets.data)[set].unknown = true;
}

void sets_begin_statement(deck_sets *sets, statement_kind kind) {
  source *in = sets->model->mesh->in;
  statement made = {kind,    current_scope(sets->model), sets->references.count, 0, in->path,
                    in->line};
  source_push(in, &sets->statements, &made, sizeof made);
}

void sets_refer(deck_sets *sets, reference to) {
  source *in = sets->model->mesh->in;
  source_push(in, &sets->references, &to, sizeof to);
  if (!in->status)
    ((statement *)sets->statements.data)[sets->statements.count - 1].n_references++;
}

typedef struct listing {
  deck_sets *sets;
  builder *mesh;
  const char *way_out; /* for messages */
  array cell_names;    /* ascending; empty until they are needed */
  int64_t work_left;
} listing;

/* A few lines can name the same large sets again and again. */
static bool spend(listing *job, int64_t work) {
  job->work_left -= work;
  if (job->work_left < 0)
    source_refuse(job->mesh->in, COLORSCHED_ERROR_LIMIT,
                  "the sets that are named up to here hold over %d times the mesh: %s",
                  WORK_PER_ITEM, job->way_out);
  return !job->mesh->in->status;
}

static void list_cells(listing *job, reference range, array *names) {
  builder *mesh = job->mesh;
  if (!job->cell_names.count) {
    source_append(mesh->in, &job->cell_names, mesh->element_names.data, builder_count(mesh),
                  sizeof(int64_t));
    if (!keys_sort_distinct(&job->cell_names))
      source_fail_memory(mesh->in);
  }
  const int64_t *cells = job->cell_names.data;
  int64_t first = key_of_pair(range.instance, range.first);
  int64_t i = 0;
  for (int64_t end = job->cell_names.count; i < end;)
    if (cells[(i + end) / 2] < first)
      i = (i + end) / 2 + 1;
    else
      end = (i + end) / 2;
  for (int64_t last = key_of_pair(range.instance, range.last);
       i < job->cell_names.count && cells[i] <= last && spend(job, 1); i++)
    if ((cells[i] - first) % range.step == 0)
      source_push(mesh->in, names, &cells[i], sizeof *cells);
}

static void list_nodes(listing *job, reference range, array *names) {
  const builder *mesh = job->mesh;
  for (int64_t number = range.first; number <= range.last && spend(job, 1); number += range.step) {
    int64_t name = key_of_pair(range.instance, number);
    if (range.first == range.last || !mesh->nodes.keys.count || builder_has_node(mesh, name))
      source_push(mesh->in, names, &name, sizeof name);
  }
}

static named_set *find_set(const deck_sets *sets, reference to) {
  int64_t set = key_set_find(&sets->names, key_of_set(to.set, to.instance, to.of_elements));
  int64_t part = scope_of_part(sets->model, to.instance);
  if (set < 0)
    set = key_set_find(&sets->names, key_of_set(to.set, part, to.of_elements));
  return set < 0 ? NULL : (named_set *)sets->sets.data + set;
}

static void list_members(listing *job, reference to, bool as_nodes, int depth, array *names);

static void note_cells(listing *job, reference to, int depth, key_set *cells) {
  array names = {0};
  list_members(job, to, false, depth, &names);
  for (int64_t i = 0; i < names.count; i++)
    if (key_set_add(cells, ((int64_t *)names.data)[i]) < 0)
      source_fail_memory(job->mesh->in);
  free(names.data);
}

static void list_nodes_of_cells(listing *job, reference to, int depth, array *names) {
  const builder *mesh = job->mesh;
  const int32_t *starts = mesh->starts.data;
  key_set cells = {0};
  note_cells(job, to, depth, &cells);
  for (int64_t e = 0; e < builder_count(mesh) && spend(job, 1); e++)
    if (key_set_find(&cells, ((int64_t *)mesh->element_names.data)[e]) >= 0 &&
        starts[e + 1] > starts[e] && spend(job, starts[e + 1] - starts[e]))
      source_append(mesh->in, names, (int64_t *)mesh->entries.data + starts[e],
                    starts[e + 1] - starts[e], sizeof(int64_t));
  key_set_free(&cells);
}

static void list_members(listing *job, reference to, bool as_nodes, int depth, array *names) {
  if (to.of_elements && as_nodes) {
    list_nodes_of_cells(job, to, depth, names);
    return;
  }
  if (to.set < 0) {
    (as_nodes ? list_nodes : list_cells)(job, to, names);
    return;
  }
  named_set *set = find_set(job->sets, to);
  if ((set ? set->unknown : as_nodes) || depth > MAX_SET_DEPTH)
    source_fail(job->mesh->in, "the deck does not list the members of a set that is named here: %s",
                job->way_out);
  if (!set || set->is_open)
    return;
  set->is_open = true;
  for (int64_t i = 0; i < set->members.count && spend(job, 1); i++) {
    reference member = ((reference *)set->members.data)[i];
    member.instance = member.instance ? member.instance : to.instance;
    list_members(job, member, as_nodes, depth + 1, names);
  }
  set->is_open = false;
}

static reference reference_of(const listing *job, const statement *about, int64_t i,
                              int64_t instance) {
  reference to = ((reference *)job->sets->references.data)[about->first_reference + i];
  to.instance = to.instance ? to.instance : instance;
  return to;
}

/* A single node joins each turn, and so all of them. So do lists of unequal lengths. */
static void tie(listing *job, const statement *about, int64_t instance) {
  array first = {0};
  array other = {0};
  for (int64_t i = 0; i < about->n_references && !job->mesh->in->status; i++) {
    reference to = reference_of(job, about, i, instance);
    array *nodes = first.count ? &other : &first;
    nodes->count = 0;
    list_members(job, to, true, 0, nodes);
    const named_set *set = to.set < 0 ? NULL : find_set(job->sets, to);
    if (set && !set->unsorted && !keys_sort_distinct(nodes))
      source_fail_memory(job->mesh->in);
    bool in_turn = about->kind == TIE_IN_TURN && nodes->count == first.count;
    for (int64_t n = 0; nodes->count && n < max64(nodes->count, first.count) && spend(job, 1); n++)
      if (in_turn && nodes == &other)
        builder_tie(job->mesh, ((int64_t *)first.data)[n], ((int64_t *)other.data)[n]);
      else if (!in_turn) {
        builder_tie(job->mesh, *(int64_t *)first.data, ((int64_t *)first.data)[n % first.count]);
        builder_tie(job->mesh, *(int64_t *)first.data, ((int64_t *)nodes->data)[n % nodes->count]);
      }
  }
  free(first.data);
  free(other.data);
}

static void carry_out(listing *job, const statement *about, int64_t instance) {
  job->work_left += about->n_references;
  job->way_out = about->kind == SECTION ? "choose the elements with --cells all or highest"
                                        : "--no-ties reads it without its constraints";
  if (about->kind != SECTION)
    tie(job, about, instance);
  else if (about->n_references)
    note_cells(job, reference_of(job, about, 0, instance), 0, &job->mesh->with_section);
}

static void carry_out_all(deck_sets *sets) {
  const assembly *model = sets->model;
  builder *mesh = model->mesh;
  source *in = mesh->in;
  const char *path = in->path;
  int64_t size = mesh->entries.count + mesh->nodes.keys.count + sets->references.count;
  listing job = {.sets = sets, .mesh = mesh, .work_left = FREE_WORK + WORK_PER_ITEM * size};
  bool sections_matter = mesh->options->cells == COLORSCHED_CELLS_AUTO &&
                         builder_count_lower(mesh, builder_top_dimension(mesh));
  for (int64_t i = 0; i < sets->statements.count && !in->status; i++) {
    const statement *about = (statement *)sets->statements.data + i;
    in->path = about->path;
    in->line = about->line;
    if (about->kind == SECTION && !sections_matter)
      continue;
    if (about->scope >= 0)
      carry_out(&job, about, about->scope);
    for (int64_t instance = 0; about->scope < 0 && instance <= model->placed_parts.count;
         instance++)
      if (scope_of_part(model, instance) == about->scope)
        carry_out(&job, about, instance);
  }
  in->path = path;
  source_leave(in);
  free(job.cell_names.data);
}

void sets_finish(deck_sets *sets) {
  if (!sets->model->mesh->in->status)
    carry_out_all(sets);
  for (int64_t i = 0; i < sets->sets.count; i++)
    free(((named_set *)sets->sets.data)[i].members.data);
  free(sets->sets.data);
  free(sets->statements.data);
  free(sets->references.data);
  key_set_free(&sets->names);
}
