#include "text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char replacement[] = "\xef\xbf\xbd";

/* The length of the character that `bytes` starts with, or 0 if jansson knows no such UTF-8. */
static size_t character_length(const char *bytes) {
  if ((unsigned char)*bytes < 0x80)
    return 1;
  for (size_t length = 2; length <= 4 && bytes[length - 1]; length++) {
    json_t *character = json_stringn(bytes, length);
    bool valid = character != NULL;
    json_decref(character);
    if (valid)
      return length;
  }
  return 0;
}

/* The C0 and C1 controls, and the two code points that XML forbids besides. */
static bool is_control(const char *character) {
  const unsigned char *c = (const unsigned char *)character;
  return c[0] < 0x20 || c[0] == 0x7f || (c[0] == 0xc2 && c[1] < 0xa0) ||
         (c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe);
}

/* Writes escapes[i] in place of special[i]. */
static void put_escaped(const char *bytes, const char *special, const char *const *escapes,
                        bool keep_controls, FILE *file) {
  while (*bytes) {
    size_t length = character_length(bytes);
    const char *found = strchr(special, *bytes);
    if (found)
      fputs(escapes[found - special], file);
    else if (length && (keep_controls || !is_control(bytes)))
      fwrite(bytes, 1, length, file);
    else
      fputs(replacement, file);
    bytes += length ? length : 1;
  }
}

json_t *json_text(const char *bytes) {
  json_t *text = json_string(bytes);
  if (text)
    return text;
  char *mended = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&mended, &size);
  if (!memory)
    return NULL;
  put_escaped(bytes, "", (const char *[]){""}, true, memory);
  if (!fclose(memory))
    text = json_string(mended);
  free(mended);
  return text;
}

void put_csv(const char *bytes, FILE *file) {
  if (!bytes[strspn(bytes, "0123456789")]) {
    fputs(bytes, file);
    return;
  }
  const char *quote = strpbrk(bytes, ",;\" #") ? "\"" : "";
  fprintf(file, "%s%s", quote, strchr("=+-@", *bytes) ? "'" : "");
  put_escaped(bytes, "\"", (const char *[]){"\"\""}, false, file);
  fputs(quote, file);
}

void put_xml(const char *bytes, FILE *file) {
  put_escaped(bytes, "<>&", (const char *[]){"&lt;", "&gt;", "&amp;"}, false, file);
}

void put_dot(const char *bytes, FILE *file) {
  put_escaped(bytes, "\"\\&", (const char *[]){"\\\"", "\\\\", "&amp;"}, false, file);
}

void put_plain(const char *bytes, FILE *file) {
  put_escaped(bytes, "\n", (const char *[]){"\\n"}, false, file);
}
