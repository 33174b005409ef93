#include "abaqus_fields.h"

#include <ctype.h>

/* What follows the name; NULL if the line lacks it. Blanks mean nothing in a name. */
static char *after_parameter(char *line, const char *name) {
  for (char *comma = strchr(line, ','); comma; comma = strchr(comma + 1, ',')) {
    char *at = comma + 1;
    const char *wanted = name;
    for (; is_blank(*at) || (*wanted && toupper((unsigned char)*at) == *wanted); at++)
      wanted += !is_blank(*at);
    if (!*wanted && (!*at || *at == ',' || *at == '='))
      return at;
  }
  return NULL;
}

bool has_parameter(char *line, const char *name) { return after_parameter(line, name); }

static char *field_end(char *at, const char *stops) {
  for (bool quoted = false; *at && (quoted || !strchr(stops, *at)); at++)
    quoted ^= *at == '"';
  return at;
}

word parameter(char *line, const char *name) {
  char *equals = after_parameter(line, name);
  if (!equals || *equals != '=')
    return (word){"", 0};
  word value = word_trimmed(equals + 1, field_end(equals + 1, ","));
  if (value.length > 1 && *value.text == '"' &&
      strchr(value.text + 1, '"') == value.text + value.length - 1)
    return (word){value.text + 1, value.length - 2};
  return value;
}

bool take_comma(source *in) {
  bool found = more_on_line(in) && *in->at == ',';
  in->at += found;
  return found;
}

word take_field(source *in) {
  more_on_line(in);
  char *text = in->at;
  in->at = field_end(text, ", \t");
  word field = {text, (int)(in->at - text)};
  take_comma(in);
  return field;
}
