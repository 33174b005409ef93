/* METIS meshes and hMETIS hypergraphs: a header, then a line of numbers from 1 per element.
 *
 * In a mesh, the header's second number counts the weights that start each line. In METIS 4 it
 * was the kind of element; a file whose lines have just that kind's nodes is read so, with a
 * warning. Weights are skipped in both formats. */
#include "formats.h"

static bool next_listed(source *in, int64_t done, int64_t declared, const char *things) {
  if (done < declared && !next_record(in, '%'))
    source_fail(in, "the file ends after %" PRId64 " of its %" PRId64 " %s", done, declared,
                things);
  return done < declared && !in->status;
}

static void expect_end(source *in, int64_t declared, const char *things) {
  if (next_record(in, '%'))
    source_fail(in, "more lines than the header's %" PRId64 " %s", declared, things);
}

static void read_element(builder *mesh, int64_t n_weights, const char *what, int64_t highest) {
  source *in = mesh->in;
  for (int64_t i = 0; i < n_weights && !in->status; i++)
    take_integer(in, "a weight", 0, INT64_MAX);
  do
    builder_entry(mesh, take_integer(in, what, 1, highest));
  while (more_on_line(in));
  builder_element(mesh, builder_count(mesh) + 1, SHAPE_NONE);
}

static int64_t words_on_line(source *in) {
  char *start = in->at;
  int64_t count = 0;
  while (take_word(in).length)
    count++;
  in->at = start;
  return count;
}

/* The header's second number counts the weights before an element's nodes. In METIS 4 it was the
 * kind of element, which shows in lines of just that many nodes. Returns those, or 0. */
static int64_t nodes_in_metis_4(source *in, int64_t second) {
  static const int nodes_of_kind[] = {0, 3, 4, 8, 4};
  if (second > 4 || words_on_line(in) != nodes_of_kind[second])
    return 0;
  source_warn(in,
              "read as a METIS 4 mesh with %d nodes a line; to METIS 5 the header's %" PRId64
              " would mean that each line starts with that many weights",
              nodes_of_kind[second], second);
  return nodes_of_kind[second];
}

void read_metis(builder *mesh) {
  source *in = mesh->in;
  next_record(in, '%');
  int64_t declared = take_count(in, "elements");
  int64_t n_weights = more_on_line(in) ? take_count(in, "weights") : 0;
  if (more_on_line(in))
    source_fail(in, "a METIS mesh starts with its number of elements and perhaps of weights; if "
                    "this line is an element, give the format as ws");
  int64_t fixed_nodes = 0;
  while (next_listed(in, builder_count(mesh), declared, "elements")) {
    if (!builder_count(mesh))
      fixed_nodes = nodes_in_metis_4(in, n_weights);
    if (fixed_nodes && words_on_line(in) != fixed_nodes)
      source_fail(in,
                  "the first element had %" PRId64 " numbers, as in a METIS 4 mesh, but this has "
                  "not: if the lines start with weights, remove them",
                  fixed_nodes);
    read_element(mesh, fixed_nodes ? 0 : n_weights, "a node", INT64_MAX);
  }
  expect_end(in, declared, "elements");
}

void read_hmetis(builder *mesh) {
  source *in = mesh->in;
  next_record(in, '%');
  int64_t declared = take_count(in, "hyperedges");
  int64_t n_vertices = take_integer(in, "a number of vertices", 0, INT64_MAX);
  mesh->input->n_file_rows = n_vertices;
  int64_t weighted = more_on_line(in) ? take_integer(in, "a weight code", 0, 11) : 0;
  if (weighted % 10 > 1)
    source_fail(in, "expected a weight code of 0, 1, 10 or 11, found %" PRId64, weighted);
  end_record(in);
  while (next_listed(in, builder_count(mesh), declared, "hyperedges"))
    read_element(mesh, weighted % 10, "a vertex", n_vertices);
  for (int64_t v = 0; weighted >= 10 && next_listed(in, v, n_vertices, "vertex weights"); v++) {
    take_integer(in, "a vertex weight", 0, INT64_MAX);
    end_record(in);
  }
  expect_end(in, declared, "hyperedges");
}
