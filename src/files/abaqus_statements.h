/* Reads the keywords of a deck that make sets, give elements a section, or tie nodes. */
#ifndef COLORSCHED_FILES_ABAQUS_STATEMENTS_H
#define COLORSCHED_FILES_ABAQUS_STATEMENTS_H

#include "abaqus_sets.h"

/* Starts with `sets.model` set and the rest 0. */
typedef struct statement_reader {
  deck_sets sets;
  enum { NO_LINES, MEMBERS, RANGES, EQUATIONS, MPCS, USER_MPCS, COUPLED_NODES } lines;
  int64_t set; /* that the keyword fills, also with its nodes or elements; -1 if none */
  bool of_elements;
  int64_t instance;   /* of the set's members */
  int64_t terms_left; /* of an equation */
  bool has_mpc;       /* that a line can continue */
  unsigned warned;    /* a bit for each keyword */
} statement_reader;

/* Takes every keyword but *INCLUDE, without its blanks. */
void statements_keyword(statement_reader *reader, word keyword, char *line);

/* Unless `lines` is NO_LINES. */
void statements_line(statement_reader *reader, source *in);

/* For a node or an element that the keyword lists. */
void statements_member(statement_reader *reader, int64_t number);

#endif
