/* The node and element sets of a deck, and the sections and constraints that name them. */
#ifndef COLORSCHED_FILES_ABAQUS_SETS_H
#define COLORSCHED_FILES_ABAQUS_SETS_H

#include "abaqus_assembly.h"

/* Numbers from `first` to `last`, or a set. */
typedef struct reference {
  int64_t instance; /* 0 for that of whatever holds the reference */
  int64_t set;      /* the key of its name; -1 for numbers */
  int32_t first;
  int32_t last;
  int32_t step;
  bool of_elements; /* among nodes, it stands for those of the elements */
} reference;

typedef enum statement_kind {
  SECTION,
  TIE_IN_TURN, /* the first nodes of all its references are tied, then the second, and so on */
  TIE_ALL
} statement_kind;

/* Starts with `model` set and the rest 0. */
typedef struct deck_sets {
  assembly *model;
  key_set names;
  array sets;
  array statements;
  array references; /* of the statements, one after another */
} deck_sets;

/* Of `7`, `Name`, `Instance.7` or `Instance.Name`. */
reference sets_reference(const deck_sets *sets, word field, bool of_elements);

/* The number of the set, which is made if it is new; -1 on a failure or for no name. */
int64_t sets_open(deck_sets *sets, word name, bool of_elements, bool unsorted);

/* These take -1 too. The second is for a set whose members only the solver can work out. */
void sets_add(deck_sets *sets, int64_t set, reference members);
void sets_give_up(deck_sets *sets, int64_t set);

/* A statement of the current line, part and instance; and a reference of the last statement. */
void sets_begin_statement(deck_sets *sets, statement_kind kind);
void sets_refer(deck_sets *sets, reference to);

/* Once all cells are placed: gives the builder its sections and ties. Also frees the sets. */
void sets_finish(deck_sets *sets);

#endif
