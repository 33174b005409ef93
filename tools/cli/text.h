/* Users' bytes, written so that they stay text. Bytes that are not UTF-8 become U+FFFD. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <jansson.h>
#include <stdio.h>

static inline const char *plural(long long count) { return count == 1 ? "" : "s"; }

json_t *json_text(const char *bytes);

/* Quoted where needed, and with a ' before what a spreadsheet would take for a formula. */
void put_csv(const char *bytes, FILE *file);
void put_xml(const char *bytes, FILE *file);
void put_dot(const char *bytes, FILE *file);

/* For a terminal, which must not be sent control codes. */
void put_plain(const char *bytes, FILE *file);

#endif
