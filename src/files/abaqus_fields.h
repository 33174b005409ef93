/* The parameters of a deck's keyword lines, and the fields of its data lines. */
#ifndef COLORSCHED_FILES_ABAQUS_FIELDS_H
#define COLORSCHED_FILES_ABAQUS_FIELDS_H

#include "tokens.h"

/* The value of `name=`; empty if there is none. `name` is in capitals, and has no blanks. */
word parameter(char *line, const char *name);
bool has_parameter(char *line, const char *name);

bool take_comma(source *in);

/* Up to a blank or a comma outside quotes. Passes over that comma. */
word take_field(source *in);

#endif
