/* The keywords and data lines of Abaqus and CalculiX input decks, and of the files they include.
 *
 * It reads *NODE, *ELEMENT, sets, *PART, *INSTANCE with its placement, and *INCLUDE or INPUT=,
 * whose paths count from the main deck's folder.
 *
 *   - Node 0 is no row, nor is the extra node that orients a beam, pipe or frame. But meshio
 *     writes B33H for any line of three nodes, so in its decks all are rows.
 *   - In the assembly's own elements, a node named Instance.7 is that instance's row.
 *   - *USER ELEMENT gives its type's number of nodes. Such elements are always kept, as are
 *     those of an unknown type, which get a warning.
 *   - Where the type does not fix the number of nodes, a last comma continues the element. It is
 *     refused where that would merge elements.
 *   - F3D4 is Abaqus's fluid face in a deck with surface elements, else CalculiX's tetrahedron.
 *   - A coordinate that is no number, such as <length>, leaves the mesh without coordinates.
 *   - *SYSTEM is ignored, so coordinates are not moved. *ELGEN and *ELCOPY are refused.
 *   - In *EQUATION and *MPC, node sets of one size are tied member by member. A constraint on a
 *     set from *NFILL or *NCOPY is refused, unless ties are not looked for. */
#include "abaqus_fields.h"
#include "abaqus_statements.h"
#include "formats.h"

enum { MAX_INCLUDE_DEPTH = 16, MAX_INCLUDES = 10000 };

typedef struct deck {
  builder *mesh;
  assembly model;
  statement_reader statements;
  const char *path;                                   /* of the main deck */
  enum { IGNORED, NODES, ELEMENTS, PLACEMENT } block; /* what data lines hold */
  int64_t type;
  array cell;           /* of int64_t: the number and the nodes read so far */
  int64_t n_cell_lines; /* that those came from */
  int64_t first_line_width;
  bool has_keywords;
  bool has_elements;
  bool warned_of_type;
  int depth;
  int n_includes;
} deck;

static void read_lines(void *context);

static word required(source *in, char *line, const char *name) {
  word value = parameter(line, name);
  if (!value.length)
    source_fail(in, "the keyword lacks its parameter %s", name);
  return value;
}

static element_type *type_of_block(const deck *file) {
  return (element_type *)file->model.types.data + file->type;
}

/* A writer that ends lines with a comma would have many elements read as one. That shows where
 * the lines are equally long, and their first numbers count up. */
static bool lines_look_like_elements(const deck *file) {
  const int64_t *cell = file->cell.data;
  int64_t width = file->first_line_width;
  if (width < 2 || width * file->n_cell_lines != file->cell.count)
    return false;
  for (int64_t line = 1; line < file->n_cell_lines; line++)
    if (cell[line * width] != cell[0] + line)
      return false;
  return true;
}

static void close_cell(deck *file, source *in, bool ends_in_comma) {
  const int64_t *cell = file->cell.data;
  int64_t count = file->cell.count - 1;
  if (count < 0 || in->status)
    return;
  const element_type *type = type_of_block(file);
  if (!type->most_nodes && file->n_cell_lines > 1 &&
      (ends_in_comma || lines_look_like_elements(file)))
    source_fail(in,
                "every line from element %" PRId64 " on ends in a comma, and its type does not "
                "say how many nodes it has: remove the comma after each element's last node",
                cell[0]);
  bool too_many = type->most_nodes && count > type->most_nodes;
  if (too_many || count < type->least_nodes)
    source_fail(in, "element %" PRId64 " has %" PRId64 " nodes, but %s has %s%d", cell[0], count,
                type->name,
                type->least_nodes == type->most_nodes ? ""
                : too_many                            ? "at most "
                                                      : "at least ",
                too_many ? type->most_nodes : type->least_nodes);
  assembly_cell(&file->model, cell[0], file->type, cell + 1, count);
  statements_member(&file->statements, cell[0]);
  file->cell.count = file->n_cell_lines = 0;
}

/* The assembly's own elements name a node by its instance. */
static int64_t take_node(const deck *file, source *in) {
  const assembly *model = &file->model;
  if (model->in_part || model->instance || !model->instance_names.keys.count)
    return take_integer(in, "a node", 0, INT32_MAX);
  word field = take_field(in);
  in->at = field.text + field.length;
  int64_t instance = assembly_take_instance(model, &field);
  char *dot = memchr(field.text, '.', (size_t)field.length);
  if (dot && !is_digit(*field.text))
    source_fail(in, "no instance above is named %.*s", (int)(dot - field.text), field.text);
  return key_of_pair(instance, word_integer(in, field, "a node", 0, INT32_MAX));
}

/* The type says when an element is complete; where it cannot, a last comma continues it. */
static void read_element_line(deck *file, source *in) {
  bool continued = false;
  while (more_on_line(in)) {
    int64_t number =
        file->cell.count ? take_node(file, in) : take_integer(in, "an element", 0, INT32_MAX);
    source_push(in, &file->cell, &number, sizeof number);
    for (continued = false; take_comma(in);)
      continued = true;
  }
  if (!file->n_cell_lines++)
    file->first_line_width = file->cell.count;
  const element_type *type = type_of_block(file);
  bool full = type->most_nodes && file->cell.count > type->most_nodes;
  bool fixed = type->most_nodes == type->least_nodes;
  if (full || (!fixed && (!continued || type->dimension == 0 || type->dimension == 1)))
    close_cell(file, in, false);
}

/* A field may be a parameter, such as <length>, which only the solver can work out. */
static void do_without_coordinates(const deck *file, source *in, word field) {
  if (file->mesh->wants_geometry)
    source_warn(in, "\"%.*s\" is no number, so the mesh is read without coordinates", SHOWN(field));
  file->mesh->wants_geometry = false;
}

/* An empty field is 0. */
static void take_coordinates(const deck *file, source *in, double *values, int count) {
  for (int i = 0; i < count && file->mesh->wants_geometry; i++, take_comma(in)) {
    word field = take_word(in);
    values[i] = 0;
    if (field.length && !parse_real(field, COLORSCHED_F64, &values[i]))
      do_without_coordinates(file, in, field);
  }
}

static void read_node_line(deck *file, source *in) {
  part_node node = {0};
  word number = take_word(in);
  if (parse_integer(number, &node.number) || node.number < 0 || node.number > INT32_MAX) {
    if (number.length)
      do_without_coordinates(file, in, number);
    return;
  }
  take_comma(in);
  take_coordinates(file, in, node.point, 3);
  assembly_node(&file->model, node);
  statements_member(&file->statements, node.number);
}

static void read_data_line(deck *file, source *in) {
  placement *placing = &file->model.placing;
  if (file->block == ELEMENTS)
    read_element_line(file, in);
  else if (file->block == NODES)
    read_node_line(file, in);
  else if (file->block == PLACEMENT && placing->n_lines++)
    take_coordinates(file, in, placing->turn, 7);
  else if (file->block == PLACEMENT)
    take_coordinates(file, in, placing->shift, 3);
  else if (file->statements.lines)
    statements_line(&file->statements, in);
  else if (strstr(in->at, "written by meshio"))
    file->model.by_meshio = true;
}

static void include(deck *file, source *in, const char *path) {
  if (file->depth == MAX_INCLUDE_DEPTH || ++file->n_includes > MAX_INCLUDES)
    source_refuse(in, COLORSCHED_ERROR_LIMIT,
                  "past the limit of %d included files, %d deep: does one include itself?",
                  MAX_INCLUDES, MAX_INCLUDE_DEPTH);
  file->depth++;
  builder_include(file->mesh, path, read_lines, file);
  file->depth--;
}

static void begin_elements(deck *file, source *in, char *line) {
  file->type = assembly_type(&file->model, required(in, line, "TYPE"));
  file->has_elements = true;
  if (file->type < 0)
    return;
  file->block = ELEMENTS;
  const element_type *type = type_of_block(file);
  if (type->dimension >= 0 || type->most_nodes || file->warned_of_type)
    return;
  file->warned_of_type = true;
  source_warn(in,
              "the element type %s is unknown: such elements are kept, whatever their dimension",
              type->name);
}

static void declare_user_element(deck *file, char *line) {
  int64_t n_nodes = 0;
  if (parse_integer(parameter(line, "NODES"), &n_nodes) || n_nodes < 1 || n_nodes > INT32_MAX)
    return;
  file->type = assembly_type(&file->model, parameter(line, "TYPE"));
  if (file->type >= 0)
    type_of_block(file)->least_nodes = type_of_block(file)->most_nodes = (int)n_nodes;
}

static void begin_instance(deck *file, source *in, char *line) {
  word name = required(in, line, "NAME");
  assembly_begin_instance(&file->model, name, required(in, line, "PART"));
  file->block = PLACEMENT;
}

/* Blanks mean nothing in a keyword. */
static word keyword_of(char *line) {
  word keyword = {line, 0};
  char *at = line;
  for (; *at && *at != ','; at++)
    if (!is_blank(*at))
      line[keyword.length++] = *at;
  memset(line + keyword.length, ' ', (size_t)(at - line - keyword.length));
  return keyword;
}

static void begin_block(deck *file, source *in, word keyword, char *line) {
  close_cell(file, in, true);
  file->has_keywords = true;
  file->block = IGNORED;
  statements_keyword(&file->statements, keyword, line);
  if (word_is(keyword, "*NODE"))
    file->block = NODES;
  else if (word_is(keyword, "*ELEMENT"))
    begin_elements(file, in, line);
  else if (word_is(keyword, "*USERELEMENT"))
    declare_user_element(file, line);
  else if (word_is(keyword, "*PART"))
    assembly_begin_part(&file->model, required(in, line, "NAME"));
  else if (word_is(keyword, "*ENDPART"))
    file->model.in_part = false;
  else if (word_is(keyword, "*INSTANCE"))
    begin_instance(file, in, line);
  else if (word_is(keyword, "*ENDINSTANCE"))
    assembly_end_instance(&file->model);
  else if (word_among(keyword, "*ELGEN *ELCOPY"))
    source_refuse(
        in, COLORSCHED_ERROR_UNSUPPORTED,
        "%.*s is not read: write the deck again from Abaqus/CAE, which lists every element",
        SHOWN(keyword));
  /* Coordinates in another system would draw a wrong picture. */
  if (word_is(keyword, "*NMAP") ||
      (file->block == NODES && word_among(parameter(line, "SYSTEM"), "C S")))
    file->mesh->wants_geometry = false;
}

/* A keyword line that ends in a comma goes on in the next, unless data follows. */
static void gather_keyword_line(source *in, array *text) {
  text->count = 0;
  for (bool more = true; more && !in->status;) {
    word piece = word_trimmed(in->at, in->at + strlen(in->at));
    for (int i = 0; i < piece.length; i++)
      source_push(in, text, &piece.text[i], 1);
    more = piece.length && piece.text[piece.length - 1] == ',';
    source_has(in, 80);
    more = more && is_letter(in->next[strspn(in->next, " \t")]) && source_line(in);
  }
  source_push(in, text, "", 1);
}

static void read_lines(void *context) {
  deck *file = context;
  source *in = file->mesh->in;
  array text = {0};
  in->commas = true;
  while (next_record(in, 0)) {
    if (*in->at != '*') {
      read_data_line(file, in);
      continue;
    }
    if (in->at[1] == '*')
      continue;
    gather_keyword_line(in, &text);
    if (in->status || !text.data)
      break;
    word keyword = keyword_of(text.data);
    bool includes = word_is(keyword, "*INCLUDE");
    if (!includes)
      begin_block(file, in, keyword, text.data);
    word name = includes ? required(in, text.data, "INPUT") : parameter(text.data, "INPUT");
    if (!name.length)
      continue;
    const char *path = builder_note_path(file->mesh, file->path, name);
    if (includes || file->block == NODES || file->block == ELEMENTS || file->statements.lines)
      include(file, in, path);
  }
  free(text.data);
}

void read_abaqus(builder *mesh) {
  source *in = mesh->in;
  deck file = {.mesh = mesh, .model.mesh = mesh, .path = in->path};
  file.statements.sets.model = &file.model;
  read_lines(&file);
  close_cell(&file, in, true);
  if (file.model.instance || file.model.in_part)
    source_fail(in, "the file ends without *END %s", file.model.instance ? "INSTANCE" : "PART");
  source_leave(in);
  if (!file.has_elements)
    source_fail(in, "there is no *ELEMENT keyword%s",
                file.has_keywords ? ""
                                  : ", nor any other: AVS UCD meshes and ANSYS decks, which also "
                                    "end in .inp, are not read");
  assembly_finish(&file.model);
  sets_finish(&file.statements.sets);
  assembly_free(&file.model);
  free(file.cell.data);
}
