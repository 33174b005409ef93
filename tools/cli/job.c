#include "job.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

colorsched_status job_choose_device(job *j) {
  colorsched_device *device = &j->request.running.device;
  if (j->request.any_device || *device == COLORSCHED_CUDA)
    progress_show("looking for a GPU");
  if (j->request.any_device && !colorsched_device_query(COLORSCHED_CUDA, NULL, 0, NULL))
    *device = COLORSCHED_CUDA;
  return colorsched_device_query(*device, j->device_name, sizeof j->device_name, &j->error);
}

colorsched_status job_read(job *j) {
  const request *r = &j->request;
  colorsched_input_options options = r->reading;
  options.boxes = r->boxes.grid_dims ? &r->boxes : NULL;
  options.geometry = request_writes(r, VTK) || request_writes(r, SVG);
  options.no_ties |= r->command == RUN || r->command == BENCH; /* sums go to the file's own rows */
  progress_show("reading");
  if (!strcmp(r->path, "-") && isatty(STDIN_FILENO))
    progress_hide();
  CHECK(colorsched_input_read(r->path, &options, &j->input, &j->error));
  j->sets = *colorsched_input_sets(j->input);
  job_report(j, "{s:o, s:s, s:I, s:[]}", "file", json_text(r->path), "format",
             colorsched_input_format(j->input), "elements", (json_int_t)j->sets.n_elements,
             "warnings");
  CHECK(colorsched_input_describe(j->input, &j->about, &j->error));
  job_report(j, "{s:I}", "cells_left_out", (json_int_t)j->about.cells_left_out);
  if (r->command != RUN && r->command != BENCH)
    job_report(j, "{s:I}", "tied_nodes", (json_int_t)j->about.tied_rows);
  if (r->command == RUN || r->command == VERIFY || r->command == BENCH)
    job_report(j, "{s:s, s:I, s:s}", "type", type_names[r->running.type], "width",
               (json_int_t)r->running.width, "op", op_names[r->running.op]);
  job_pass_on_warnings(j);
  const char *included = NULL;
  for (int64_t i = 0; (included = colorsched_input_included_path(j->input, i)); i++)
    for (int o = 0; o < r->n_outputs; o++)
      CHECK(output_spares(&r->outputs[o], included, &j->error));
  j->shapes = colorsched_geometry_defaults();
  CHECK(colorsched_input_geometry(j->input, &j->shapes, &j->error));
  if (!j->shapes.points && request_writes(r, VTK))
    return BAD_USAGE(&j->error, "%s: has no coordinates to write as .vtk; try .csv", r->path);
  CHECK(job_space_rows(j));
  return job_tie_rows(j);
}

void job_warn(job *j, const char *message) {
  progress_hide();
  fputs("colorsched: warning: ", stderr);
  put_plain(message, stderr);
  fputc('\n', stderr);
  job_report_item(j, "warnings", "o", json_text(message));
}

void job_pass_on_warnings(job *j) {
  const char *warning = NULL;
  for (; (warning = colorsched_input_warning(j->input, j->n_passed_on)); j->n_passed_on++)
    job_warn(j, warning);
}

/* Anything else cannot be read twice. */
static bool is_regular(const char *path) {
  struct stat about;
  return strcmp(path, "-") != 0 && !stat(path, &about) && S_ISREG(about.st_mode);
}

static colorsched_status import_plan(job *j, const char *path) {
  colorsched_coloring coloring = colorsched_coloring_defaults();
  CHECK(colorsched_input_read_coloring(j->input, path, &coloring, &j->error));
  job_pass_on_warnings(j);
  coloring.granule = j->request.planning.granule;
  return job_blame(j, path, colorsched_plan_import(&j->sets, &coloring, &j->plan, &j->error));
}

/* Release 1.1 listed a polyhedron's point once for each face. Its plans open with the sets of that
 * reading, and fit today's, which have the same rows. */
static bool migrate_plan(job *j, const char *path) {
  job old = {.request = j->request};
  char format[16];
  snprintf(format, sizeof format, "%s-1.1", colorsched_input_format(j->input));
  colorsched_input_options options = j->request.reading;
  options.format = format;
  options.no_ties = 1;
  if (!is_regular(j->request.path) || !is_regular(path) ||
      colorsched_input_read(j->request.path, &options, &old.input, NULL))
    return false;
  old.sets = *colorsched_input_sets(old.input);
  bool migrated = !job_space_rows(&old) &&
                  !colorsched_plan_load(path, &old.sets, &old.plan, NULL) &&
                  !colorsched_plan_transfer(old.plan, &j->sets, &j->plan, NULL);
  job_free(&old);
  return migrated;
}

static colorsched_status load_plan(job *j, const char *path) {
  colorsched_status status = colorsched_plan_load(path, &j->sets, &j->plan, &j->error);
  if (status == COLORSCHED_ERROR_STALE && migrate_plan(j, path))
    status = COLORSCHED_OK;
  if (status == COLORSCHED_ERROR_CONFLICT)
    return job_blame(j, path, status);
  if (status == COLORSCHED_ERROR_STALE && j->about.is_mesh)
    return FAILURE(&j->error, status, "%s (was it made with other --cells, such as highest?)",
                   j->error.message);
  if (status || j->request.planning.granule == 1)
    return status;
  colorsched_coloring coloring = colorsched_coloring_defaults();
  CHECK(colorsched_plan_tile_coloring(j->plan, &coloring, &j->error));
  coloring.granule = j->request.planning.granule;
  return job_blame(j, path, colorsched_coloring_check(&j->sets, &coloring, &j->error));
}

/* Under another name than .plan, a plan file shows by its first byte. A pipe cannot be tried. */
static bool names_a_table(const char *path) {
  enum { FIRST_BYTE_OF_A_PLAN = 0x89 };
  if (has_extension(path, ".plan"))
    return false;
  FILE *file = is_regular(path) ? fopen(path, "rb") : NULL;
  if (!file)
    return true;
  int first = fgetc(file);
  fclose(file);
  return first != FIRST_BYTE_OF_A_PLAN;
}

static colorsched_status upload(job *j, const void **numbers, int64_t count, void **copy) {
  size_t bytes = (size_t)count * sizeof(int32_t);
  if (bytes) {
    CHECK(colorsched_device_allocate(COLORSCHED_CUDA, bytes, copy, &j->error));
    CHECK(colorsched_device_copy(COLORSCHED_CUDA, *copy, *numbers, bytes, NULL, &j->error));
  }
  *numbers = *copy;
  return COLORSCHED_OK;
}

/* The readers' sets are packed, 32-bit and from 0, and have no points. */
static colorsched_status move_to_gpu(job *j, colorsched_sets *sets) {
  const int32_t *offsets = sets->offsets;
  int64_t n_entries = offsets ? offsets[sets->n_elements] : sets->n_elements * sets->arity;
  sets->device = COLORSCHED_CUDA;
  CHECK(upload(j, &sets->indices, n_entries, &j->gpu_indices));
  return upload(j, &sets->offsets, offsets ? sets->n_elements + 1 : 0, &j->gpu_offsets);
}

/* A plan that was made with the ties becomes one of the file's own sets. */
static colorsched_status untie_plan(job *j) {
  colorsched_plan *tied = j->plan;
  colorsched_status status = colorsched_plan_transfer(tied, &j->sets, &j->plan, &j->error);
  colorsched_plan_destroy(tied);
  return job_blame(j, j->request.path, status);
}

colorsched_status job_plan(job *j) {
  const request *r = &j->request;
  colorsched_sets sets = j->tied_sets;
  if (request_plans_on_gpu(r))
    CHECK(move_to_gpu(j, &sets));
  progress_show(r->plan_path ? "checking the plan" : "planning");
  double started = seconds_now();
  if (r->plan_path)
    CHECK(names_a_table(r->plan_path) ? import_plan(j, r->plan_path) : load_plan(j, r->plan_path));
  else
    CHECK(job_blame(j, r->path, colorsched_plan_create(&sets, &r->planning, &j->plan, &j->error)));
  colorsched_plan_info *info = &j->plan_info;
  *info = colorsched_plan_info_defaults();
  CHECK(colorsched_plan_describe(j->plan, info, &j->error));
  if (j->tied_indices && !r->plan_path)
    CHECK(untie_plan(j));
  j->plan_seconds = seconds_now() - started;
  job_report(j, "{s:s, s:I, s:I, s:f}", "method", method_names[info->method], "colors",
             (json_int_t)info->tile_colors, "tiles", (json_int_t)info->tiles, "plan_seconds",
             j->plan_seconds);
  return COLORSCHED_OK;
}

void job_free(job *j) {
  colorsched_plan_destroy(j->plan);
  colorsched_input_destroy(j->input);
  if (j->gpu_indices)
    colorsched_device_free(COLORSCHED_CUDA, j->gpu_indices);
  if (j->gpu_offsets)
    colorsched_device_free(COLORSCHED_CUDA, j->gpu_offsets);
  free(j->spaced_indices);
  free(j->spaced_row);
  free(j->tied_indices);
  json_decref(j->report);
}

colorsched_status job_blame(job *j, const char *path, colorsched_status status) {
  if (!status)
    return status;
  colorsched_error *error = &j->error;
  char names[3][COLORSCHED_NAME_SIZE];
  const char *first = colorsched_input_element_name(j->input, error->element, names[0]);
  const char *second = colorsched_input_element_name(j->input, error->other_element, names[1]);
  const char *row = job_row_name(j, error->row, names[2]);
  if (status == COLORSCHED_ERROR_CONFLICT && first && second && row)
    return FAILURE(error, status,
                   "%s: conflict: elements %" PRId64 " (id %s) and %" PRId64
                   " (id %s) may write %s %s at the same time",
                   path, error->element, first, error->other_element, second,
                   j->request.planning.granule > 1 ? "the granule of row" : "row", row);
  if (status == COLORSCHED_ERROR_MISMATCH && row)
    return FAILURE(error, status, "%s: %s (the file calls that row %s)", path, error->message, row);
  return FAILURE(error, status, "%s: %s", path, error->message);
}

void job_report(job *j, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  j->report_failed |= json_object_update_new(j->report, json_vpack_ex(NULL, 0, format, arguments));
  va_end(arguments);
}

void job_report_item(job *j, const char *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  j->report_failed |= json_array_append_new(json_object_get(j->report, list),
                                            json_vpack_ex(NULL, 0, format, arguments));
  va_end(arguments);
}

bool job_talks(const job *j) {
  progress_hide();
  return !j->request.json && !request_writes_stdout(&j->request);
}

void job_put_counts(const job *j, FILE *file) {
  const colorsched_plan_info *info = &j->plan_info;
  fprintf(file, "%" PRId64 " element%s", j->sets.n_elements, plural(j->sets.n_elements));
  if (j->plan && info->max_steps > 1)
    fprintf(file, ", %" PRId64 " tile%s", info->tiles, plural(info->tiles));
  if (j->plan)
    fprintf(file, ", %" PRId64 " color%s", info->tile_colors, plural(info->tile_colors));
}

void job_print_heading(const job *j) {
  put_plain(j->request.path, stdout);
  fputs(": ", stdout);
  job_put_counts(j, stdout);
  if (j->plan)
    printf(" (%s, %s in %.3f s)", method_names[j->plan_info.method],
           j->request.plan_path ? "loaded" : "planned", j->plan_seconds);
  putchar('\n');
  int64_t left_out = j->about.cells_left_out;
  if (left_out)
    printf("  %" PRId64 " cell%s of lower dimension left out; --cells all keeps every cell\n",
           left_out, plural(left_out));
  if (j->about.tied_rows)
    printf("  %" PRId64 " nodes tied; plans keep their elements apart, unless --no-ties is given\n",
           j->about.tied_rows);
}
