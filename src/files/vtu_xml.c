/* Finds the pieces of a .vtu file, and their arrays of points and cells, with expat. */
#include "formats.h"
#include "vtu.h"

#include "keys.h"
#include "support/numbers.h"

#include <expat.h>

const char *const vtu_role_names[VTU_ROLES] = {
    "Points", "connectivity", "offsets", "types", "faces", "face_connectivity", "face_offsets"};

/* Of VTKFile, UnstructuredGrid, Piece, Points or Cells, and DataArray. */
enum { ROOT_DEPTH = 1, PIECE_DEPTH = 3, SECTION_DEPTH, ARRAY_DEPTH, MAX_DEPTH = 100 };

typedef struct walk {
  vtu_file *file;
  source *in;
  XML_Parser parser;
  int64_t lines_above; /* the first that the parser sees */
  char compressor[44];
  int depth;
  vtu_piece *piece; /* the open one, like the next two */
  enum { OTHER, POINTS, CELLS } section;
  vtu_array *data;
  int64_t n_kept;      /* bytes */
  array offsets;       /* of int64_t: where each appended array starts, needed or not */
  int64_t appended_at; /* the byte after that tag, where XML ends; 0 before it */
} walk;

static word attribute(const char **attributes, const char *name) {
  for (; *attributes; attributes += 2)
    if (!strcmp(*attributes, name))
      return word_trimmed((char *)attributes[1], strchr(attributes[1], 0));
  return (word){"", 0};
}

/* Of `choices`, which are two. An attribute that is left out is the first. */
static bool is_second_choice(source *in, const char **attributes, const char *name,
                             const char *choices) {
  word value = attribute(attributes, name);
  if (value.length && !word_among(value, choices))
    source_fail(in, "expected one of \"%s\" as %s, found \"%.*s\"", choices, name, SHOWN(value));
  return word_is(value, strchr(choices, ' ') + 1);
}

static void read_root(walk *at, const char *tag, const char **attributes) {
  source *in = at->in;
  word type = attribute(attributes, "type");
  word compressor = attribute(attributes, "compressor");
  if (strcmp(tag, "VTKFile") != 0)
    source_fail(in, "expected the tag VTKFile, found \"%.40s\"", tag);
  at->file->parallel = word_is(type, "PUnstructuredGrid");
  if (!word_is(type, "UnstructuredGrid") && !at->file->parallel)
    source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED,
                  "this is a VTK XML file of the type \"%.*s\", and only UnstructuredGrid is "
                  "read: " SAVE_AS_VTU,
                  SHOWN(type));
  at->file->compressor = !compressor.length                             ? VTU_PLAIN
                         : word_is(compressor, "vtkZLibDataCompressor") ? VTU_ZLIB
                         : word_is(compressor, "vtkLZ4DataCompressor")  ? VTU_LZ4
                         : word_is(compressor, "vtkLZMADataCompressor") ? VTU_LZMA
                                                                        : VTU_OTHER_COMPRESSOR;
  snprintf(at->compressor, sizeof at->compressor, "%.*s", SHOWN(compressor));
  at->file->big_endian = is_second_choice(in, attributes, "byte_order", "LittleEndian BigEndian");
  at->file->header_size = is_second_choice(in, attributes, "header_type", "UInt32 UInt64") ? 8 : 4;
}

static int64_t count_in(source *in, const char **attributes, const char *name, const char *things) {
  return within_limit(in, word_integer(in, attribute(attributes, name), name, 0, INT64_MAX),
                      things);
}

static void note_piece_file(walk *at, const char **attributes) {
  word name = attribute(attributes, "Source");
  at->n_kept += name.length + (int64_t)sizeof(vtu_piece);
  if (!name.length)
    source_fail(at->in, "the piece has no Source");
  else if (!notes_add(&at->file->piece_files, name.text))
    source_fail_memory(at->in);
}

static void begin_piece(walk *at, const char **attributes) {
  array *pieces = &at->file->pieces;
  vtu_piece piece = {0};
  at->n_kept += sizeof piece;
  piece.n_points = count_in(at->in, attributes, "NumberOfPoints", "points");
  piece.n_cells = count_in(at->in, attributes, "NumberOfCells", "cells");
  source_push(at->in, pieces, &piece, sizeof piece);
  if (!at->in->status)
    at->piece = (vtu_piece *)pieces->data + pieces->count - 1;
}

static void read_type(source *in, word type, vtu_array *data) {
  int64_t bits = 8;
  if (word_among(type, "Float32 Float64 Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64"))
    scan_digits(strpbrk(type.text, "1368"), &bits);
  else
    source_fail(in, "expected a VTK data type, found \"%.*s\"", SHOWN(type));
  data->kind = (char)(*type.text & ~' ');
  data->size = (int)bits / 8;
}

static void describe_array(const walk *at, const char **attributes, vtu_array *data) {
  source *in = at->in;
  word format = attribute(attributes, "format");
  word components = attribute(attributes, "NumberOfComponents");
  data->line = in->line;
  read_type(in, attribute(attributes, "type"), data);
  data->n_components = components.length && at->section == POINTS
                           ? word_integer(in, components, "NumberOfComponents", 1, 3)
                           : 3;
  if (word_is(format, "binary")) {
    data->encoding = VTU_BASE64;
  } else if (word_is(format, "appended")) {
    data->encoding = VTU_APPENDED;
    data->offset = word_integer(in, attribute(attributes, "offset"), "an offset", 0, INT64_MAX);
  } else if (format.length && !word_is(format, "ascii")) {
    source_fail(in, "expected the format ascii, binary or appended, found \"%.*s\"", SHOWN(format));
  }
  /* VTK names a compressor in files that are all text, too. */
  if (data->encoding != VTU_ASCII && at->file->compressor == VTU_OTHER_COMPRESSOR)
    source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED,
                  "the data is compressed by %s, and only zlib, LZ4 and LZMA are read",
                  at->compressor);
}

static void begin_array(walk *at, const char **attributes) {
  int role = at->section == POINTS ? VTU_POINTS : VTU_CONNECTIVITY;
  word name = attribute(attributes, "Name");
  while (at->section == CELLS && role < VTU_ROLES && !word_is(name, vtu_role_names[role]))
    role++;
  if (role == VTU_ROLES || at->piece->arrays[role].line)
    return;
  at->data = &at->piece->arrays[role];
  describe_array(at, attributes, at->data);
}

static void begin_tag(void *context, const char *tag, const char **attributes) {
  walk *at = context;
  at->in->line = at->lines_above + (int64_t)XML_GetCurrentLineNumber(at->parser);
  int64_t offset = 0;
  if (parse_integer(attribute(attributes, "offset"), &offset) == INTEGER_EXACT && offset >= 0 &&
      word_is(attribute(attributes, "format"), "appended")) {
    source_push(at->in, &at->offsets, &offset, sizeof offset);
    at->n_kept += sizeof offset;
  }
  if (++at->depth == ROOT_DEPTH) {
    read_root(at, tag, attributes);
  } else if (at->depth == ROOT_DEPTH + 1 && !strcmp(tag, "AppendedData")) {
    at->file->appended_raw = is_second_choice(at->in, attributes, "encoding", "base64 raw");
    at->appended_at = XML_GetCurrentByteIndex(at->parser) + XML_GetCurrentByteCount(at->parser);
  } else if (at->depth == PIECE_DEPTH && !strcmp(tag, "Piece")) {
    (at->file->parallel ? note_piece_file : begin_piece)(at, attributes);
  } else if (at->depth == SECTION_DEPTH && at->piece) {
    at->section = !strcmp(tag, "Points") ? POINTS : !strcmp(tag, "Cells") ? CELLS : OTHER;
  } else if (at->depth == ARRAY_DEPTH && at->section != OTHER && !strcmp(tag, "DataArray")) {
    begin_array(at, attributes);
  } else if (at->depth > MAX_DEPTH) {
    source_refuse(at->in, COLORSCHED_ERROR_LIMIT, "tags are nested over %d deep", MAX_DEPTH);
  }
  if (at->in->status || at->appended_at)
    XML_StopParser(at->parser, XML_FALSE);
}

static void end_tag(void *context, const char *tag) {
  walk *at = context;
  (void)tag;
  if (at->depth == ARRAY_DEPTH)
    at->data = NULL;
  if (at->depth == SECTION_DEPTH)
    at->section = OTHER;
  if (at->depth == PIECE_DEPTH)
    at->piece = NULL;
  at->depth--;
}

static void keep_text(void *context, const char *text, int length) {
  walk *at = context;
  if (!at->data || at->depth != ARRAY_DEPTH)
    return;
  at->n_kept += length;
  array *kept = &at->data->text;
  source_append(at->in, kept, text, length, 1);
  if (kept->data) /* an array always has room for one more */
    ((char *)kept->data)[kept->count] = 0;
}

/* Only a document type can declare entities, so none is ever expanded. */
static void refuse_doctype(void *context, const char *name, const char *location,
                           const char *known_as, int has_subset) {
  const walk *at = context;
  (void)name, (void)location, (void)known_as, (void)has_subset;
  at->in->line = at->lines_above + (int64_t)XML_GetCurrentLineNumber(at->parser);
  source_fail(at->in, "a .vtu file has no DOCTYPE, and entities are not expanded: remove it");
  XML_StopParser(at->parser, XML_FALSE);
}

/* The source keeps what the parser has not finished with, where appended data may begin. That data
 * is then at `next`. */
static void feed(const walk *at) {
  source *in = at->in;
  enum XML_Status status = XML_STATUS_OK;
  int64_t passed = 0;
  int64_t pending = 0;
  for (bool more = true; more && status == XML_STATUS_OK;) {
    more = source_may_hold(in, at->n_kept + pending) && source_has(in, pending + 1);
    if (in->status)
      return;
    int count = (int)(in->filled - in->next - pending);
    status = XML_Parse(at->parser, in->next + pending, count, !more);
    int64_t done = at->appended_at ? at->appended_at : XML_GetCurrentByteIndex(at->parser);
    done = max64(done - passed, 0);
    in->next += done;
    passed += done;
    pending += count - done;
  }
  if (status == XML_STATUS_OK || at->appended_at)
    return;
  in->line = at->lines_above + (int64_t)XML_GetCurrentLineNumber(at->parser);
  if (XML_GetErrorCode(at->parser) == XML_ERROR_NO_MEMORY)
    source_fail_memory(in);
  source_fail(in, "the XML is damaged or cut short: %s",
              XML_ErrorString(XML_GetErrorCode(at->parser)));
}

/* Passes over `count` bytes, or as many as are left. */
static void pass_appended(const walk *at, int64_t count, bool keep) {
  source *in = at->in;
  array *kept = &at->file->appended;
  while (count > 0 && source_may_hold(in, at->n_kept + kept->count) && source_has(in, 1)) {
    int64_t step = min64(count, in->filled - in->next);
    if (keep)
      source_append(in, kept, in->next, step, 1);
    in->next += step;
    count -= step;
  }
}

static int compare_offsets(const void *a, const void *b) {
  int64_t left = (*(vtu_array *const *)a)->offset;
  int64_t right = (*(vtu_array *const *)b)->offset;
  return (left > right) - (left < right);
}

/* An array reaches to the next one. Its offset becomes that among the bytes which are kept. */
static void keep_appended(walk *at) {
  source *in = at->in;
  vtu_file *file = at->file;
  array needed = {0};
  for (int64_t i = 0; i < file->pieces.count; i++)
    for (int role = 0; role < VTU_ROLES; role++) {
      vtu_array *data = &((vtu_piece *)file->pieces.data)[i].arrays[role];
      if (data->encoding == VTU_APPENDED)
        source_push(in, &needed, &data, sizeof(vtu_array *));
    }
  if (!keys_sort_distinct(&at->offsets))
    source_fail_memory(in);
  vtu_array **arrays = needed.data;
  if (needed.count)
    qsort(arrays, (size_t)needed.count, sizeof(vtu_array *), compare_offsets);
  const int64_t *offsets = at->offsets.data;
  for (int64_t i = 0, next = 0; i < at->offsets.count && next < needed.count; i++) {
    pass_appended(at, i ? 0 : offsets[0], false);
    int64_t start = file->appended.count;
    pass_appended(at, i + 1 < at->offsets.count ? offsets[i + 1] - offsets[i] : INT64_MAX,
                  arrays[next]->offset == offsets[i]);
    for (; next < needed.count && arrays[next]->offset == offsets[i]; next++) {
      arrays[next]->offset = start;
      arrays[next]->end = file->appended.count;
    }
  }
  free(needed.data);
}

void vtu_parse(vtu_file *file) {
  source *in = file->in;
  /* XML allows nothing before its declaration, but writers that indent put blanks there. */
  int64_t lines_above = in->line;
  for (; source_has(in, 1) && *in->next && strchr(" \t\r\n", *in->next); in->next++)
    lines_above += *in->next == '\n';
  walk at = {.file = file,
             .in = in,
             .parser = XML_ParserCreate(in->utf16 ? "UTF-8" : NULL),
             .lines_above = lines_above};
  if (!at.parser) {
    source_fail_memory(in);
    return;
  }
  XML_SetUserData(at.parser, &at);
  XML_SetElementHandler(at.parser, begin_tag, end_tag);
  XML_SetCharacterDataHandler(at.parser, keep_text);
  XML_SetStartDoctypeDeclHandler(at.parser, refuse_doctype);
  if (!in->status)
    feed(&at);
  XML_ParserFree(at.parser);
  while (at.appended_at && source_has(in, 1) && *in->next && strchr(" \t\r\n", *in->next))
    in->next++;
  if (at.appended_at && !in->status && *in->next == '_') {
    in->next++;
    keep_appended(&at);
  }
  free(at.offsets.data);
}

void vtu_free(vtu_file *file) {
  for (int64_t i = 0; i < file->pieces.count; i++)
    for (int role = 0; role < VTU_ROLES; role++)
      free(((vtu_piece *)file->pieces.data)[i].arrays[role].text.data);
  free(file->pieces.data);
  free(file->appended.data);
  notes_free(&file->piece_files);
}
