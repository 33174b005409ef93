#include "abaqus_statements.h"

#include "abaqus_fields.h"

#define WITHOUT_TIES ": --no-ties reads the deck without its constraints"

/* These are the sections of elements that have no keyword of that name. */
static const char properties[] = "*MASS *ROTARYINERTIA *HEATCAP *SPRING *DASHPOT *GAP *JOINT "
                                 "*INTERFACE *FLUIDLINK *RIGIDBODY *DISTRIBUTINGCOUPLING";

/* They name surfaces or regions, in which the solver searches for the nodes to join. */
static const char *const searching_keywords[] = {
    "*TIE",      "*CONTACT",         "*CONTACTPAIR",        "*COUPLING",
    "*FASTENER", "*EMBEDDEDELEMENT", "*PRE-TENSIONSECTION", "*SHELLTOSOLIDCOUPLING"};

static builder *mesh_of(const statement_reader *reader) { return reader->sets.model->mesh; }

static void refer(statement_reader *reader, word field, bool of_elements) {
  if (field.length)
    sets_refer(&reader->sets, sets_reference(&reader->sets, field, of_elements));
}

static void begin_set(statement_reader *reader, word keyword, char *line) {
  deck_sets *sets = &reader->sets;
  reader->of_elements = word_among(keyword, "*ELSET *ELEMENT");
  reader->set = sets_open(sets, parameter(line, reader->of_elements ? "ELSET" : "NSET"),
                          reader->of_elements, has_parameter(line, "UNSORTED"));
  reader->instance = assembly_instance(sets->model, parameter(line, "INSTANCE"));
  word elements = parameter(line, "ELSET");
  if (word_is(keyword, "*NSET") && elements.length) {
    reference members = sets_reference(sets, elements, true);
    members.instance = members.instance ? members.instance : reader->instance;
    sets_add(sets, reader->set, members);
  }
  if (word_is(keyword, "*NFILL"))
    sets_give_up(sets, reader->set);
  else if (word_is(keyword, "*NGEN") || has_parameter(line, "GENERATE"))
    reader->lines = RANGES;
  else if (word_among(keyword, "*NSET *ELSET"))
    reader->lines = MEMBERS;
}

static void begin_constraint(statement_reader *reader, word keyword, char *line) {
  static const char *const node_parameters[] = {"REFNODE", "ROTNODE", "NSET", "PINNSET", "TIENSET"};
  if (word_is(keyword, "*EQUATION") && !has_parameter(line, "REMOVE") &&
      !has_parameter(line, "REMOVEALL"))
    reader->lines = EQUATIONS;
  if (word_is(keyword, "*MPC"))
    reader->lines = has_parameter(line, "USER") ? USER_MPCS : MPCS;
  if (word_among(keyword, "*RIGIDBODY *KINEMATICCOUPLING *DISTRIBUTINGCOUPLING")) {
    sets_begin_statement(&reader->sets, TIE_ALL);
    for (size_t i = 0; i < sizeof node_parameters / sizeof *node_parameters; i++)
      refer(reader, parameter(line, node_parameters[i]), false);
    refer(reader, parameter(line, "ELSET"), true);
    reader->lines = word_is(keyword, "*RIGIDBODY") ? NO_LINES : COUPLED_NODES;
  }
  for (unsigned i = 0; i < sizeof searching_keywords / sizeof *searching_keywords; i++)
    if (word_is(keyword, searching_keywords[i]) && !(reader->warned >> i & 1)) {
      reader->warned |= 1U << i;
      source_warn(mesh_of(reader)->in,
                  "the ties of %s are not covered, since only the solver finds its nodes: elements "
                  "that it joins may share a color",
                  searching_keywords[i]);
    }
}

void statements_keyword(statement_reader *reader, word keyword, char *line) {
  deck_sets *sets = &reader->sets;
  reader->lines = NO_LINES;
  reader->set = -1;
  reader->terms_left = 0;
  reader->has_mpc = false;
  if (word_among(keyword, "*NODE *NSET *NGEN *NFILL *ELEMENT *ELSET"))
    begin_set(reader, keyword, line);
  if (word_is(keyword, "*NCOPY"))
    sets_give_up(sets, sets_open(sets, parameter(line, "NEWSET"), false, false));
  int at = keyword.length - (int)strlen("SECTION");
  if ((at > 0 && !strncasecmp(keyword.text + at, "SECTION", strlen("SECTION"))) ||
      word_among(keyword, properties)) {
    sets_begin_statement(sets, SECTION);
    refer(reader, parameter(line, "ELSET"), true);
  }
  if (!mesh_of(reader)->options->no_ties)
    begin_constraint(reader, keyword, line);
}

void statements_member(statement_reader *reader, int64_t number) {
  sets_add(&reader->sets, reader->set,
           (reference){0, -1, (int32_t)number, (int32_t)number, 1, reader->of_elements});
}

static reference member_in(statement_reader *reader, word field) {
  reference member = sets_reference(&reader->sets, field, reader->of_elements);
  member.instance = member.instance ? member.instance : reader->instance;
  if (*field.text == '<') /* a parameter */
    sets_give_up(&reader->sets, reader->set);
  return member;
}

static void read_range(statement_reader *reader, source *in) {
  reference range = member_in(reader, take_field(in));
  word last_field = take_field(in);
  word step_field = take_field(in);
  reference last = last_field.length ? member_in(reader, last_field) : range;
  reference step = member_in(reader, step_field.length ? step_field : (word){"1", 1});
  range.last = last.first;
  range.step = step.first ? step.first : 1;
  if (range.set >= 0 || last.set >= 0 || step.set >= 0 || range.last < range.first)
    sets_give_up(&reader->sets, reader->set);
  else
    sets_add(&reader->sets, reader->set, range);
}

/* A line with the number of terms, then the terms: node, degree of freedom, coefficient. */
static void read_equation(statement_reader *reader, source *in) {
  if (!reader->terms_left) {
    word count = take_field(in);
    if (parse_integer(count, &reader->terms_left) || reader->terms_left < 1 ||
        take_field(in).length)
      source_fail(in, "expected a line with the number of an equation's terms" WITHOUT_TIES);
    sets_begin_statement(&reader->sets, TIE_IN_TURN);
    return;
  }
  while (more_on_line(in)) {
    word node = take_field(in);
    if (!node.length)
      continue;
    if (!take_field(in).length || !reader->terms_left--)
      source_fail(in, "the equation does not have the terms that it declares" WITHOUT_TIES);
    take_field(in);
    refer(reader, node, false);
  }
}

/* A type starts a constraint. Abaqus continues one with 0, and CalculiX with further nodes. Only
 * CalculiX has the types that join all the nodes of a set. */
static void read_mpc(statement_reader *reader, source *in) {
  word field = take_field(in);
  int64_t number = 0;
  bool is_type =
      parse_integer(field, &number) ? field.length : number && reader->lines == USER_MPCS;
  if (is_type || !reader->has_mpc)
    sets_begin_statement(&reader->sets,
                         word_among(field, "PLANE STRAIGHT MEANROT DIST") ? TIE_ALL : TIE_IN_TURN);
  reader->has_mpc = true;
  if (!is_type && number)
    refer(reader, field, false);
  while (more_on_line(in)) {
    field = take_field(in);
    if (!word_is(field, "0"))
      refer(reader, field, false);
  }
}

void statements_line(statement_reader *reader, source *in) {
  if (reader->lines == RANGES)
    read_range(reader, in);
  else if (reader->lines == EQUATIONS)
    read_equation(reader, in);
  else if (reader->lines == COUPLED_NODES)
    refer(reader, take_field(in), false);
  else if (reader->lines != MEMBERS)
    read_mpc(reader, in);
  while (reader->lines == MEMBERS && more_on_line(in)) {
    word field = take_field(in);
    if (field.length)
      sets_add(&reader->sets, reader->set, member_in(reader, field));
  }
}
