/* colorsched-meshes: makes the large test meshes that need no mesher. */
#include "meshes.h"

#include <stdlib.h>

static int usage(void) {
  fputs("Usage: colorsched-meshes refine IN OUT.msh    split each tetrahedron in 8\n"
        "       colorsched-meshes grid SIDE OUT.msh    SIDE^3 hexahedra in row order\n",
        stderr);
  return 2;
}

int main(int argc, char **argv) {
  mesh coarse = {0};
  mesh made = {0};
  colorsched_error error;
  colorsched_status status;
  if (argc == 4 && !strcmp(argv[1], "refine")) {
    status = mesh_read(argv[2], &coarse, &error);
    if (!status)
      status = mesh_refine(&coarse, &made, &error);
  } else if (argc == 4 && !strcmp(argv[1], "grid")) {
    char *end = NULL;
    long side = strtol(argv[2], &end, 10);
    if (*end || side != (int32_t)side)
      return usage();
    status = mesh_grid((int32_t)side, &made, &error);
  } else {
    return usage();
  }
  if (!status)
    status = mesh_write_gmsh(&made, argv[3], &error);
  mesh_free(&coarse);
  mesh_free(&made);
  if (!status)
    return 0;
  fprintf(stderr, "colorsched-meshes: %s\n", error.message);
  return status == COLORSCHED_ERROR_MEMORY || status == COLORSCHED_ERROR_IO ? 3 : 2;
}
