/* Tells formats apart by their first lines, then by extension. */
#include "formats.h"

#include "npy.h"

#define COUNT(table) (sizeof(table) / sizeof *(table))

static const file_format formats[] = {
    {"ws", "ws txt csv tsv", read_write_sets, .first_row_name = 0, .has_columns = true},
    {"metis", "mesh", read_metis, .first_row_name = 1, .has_cells = true},
    {"gmsh", "msh msh2 msh4", read_gmsh, .first_row_name = 1, .has_cells = true},
    {"inp", "inp", read_abaqus, .first_row_name = 1, .has_cells = true},
    {"vtk", "vtk", read_vtk, .first_row_name = 0, .has_cells = true},
    {"vtu", "vtu pvtu", read_vtu, .first_row_name = 0, .has_cells = true},
    {"npy", "npy", read_npy_sets, .first_row_name = 0, .has_columns = true},
    {"mtx", "mtx mm", read_matrix_market, .first_row_name = 1},
    {"hgr", "hgr", read_hmetis, .first_row_name = 1},
    {"col", "col clq", read_dimacs, .first_row_name = 1},
    {"vtk-1.1", "", read_vtk, .has_cells = true, .repeats_points = true},
    {"vtu-1.1", "", read_vtu, .has_cells = true, .repeats_points = true},
};

/* How a line of each starts, in any case. Only comments and titles can come before it. */
static const struct {
  const char *start;
  const char *format;
} signatures[] = {
    {"$MeshFormat", "gmsh"},   {"$Comments", "gmsh"},     {"$NOD", "gmsh"},
    {"# vtk DataFile", "vtk"}, {"%%MatrixMarket", "mtx"}, {"%MatrixMarket", "mtx"},
    {"*Heading", "inp"},       {"*Node", "inp"},          {"*Element,", "inp"},
    {"*Part,", "inp"},         {"*Include,", "inp"},      {"p edge ", "col"},
    {"p edges ", "col"},       {"p col ", "col"},
};

#define BY_MESHIO(options) "convert it with meshio: `meshio convert " options "FILE mesh.vtk`"
#define SAVE_AS_CSV "save the sheet as CSV"
#define UNPACK "unpack it first; only gzip is read directly"

typedef struct foreign_format {
  const char *name;
  const char *extensions;
  const char *starts; /* of a line, separated by | */
  const char *magic;  /* the file's first bytes */
  const char *advice;
} foreign_format;

static const foreign_format foreign_formats[] = {
    {"a Medit mesh", "meshb", "MeshVersionFormatted", NULL, BY_MESHIO("--input-format medit ")},
    {"an MFEM mesh", "", "MFEM ", NULL,
     "meshio cannot convert it, so save it as legacy VTK with MFEM's Mesh::PrintVTK or its "
     "mesh-explorer"},
    {"an SU2 mesh", "su2", "NDIME=", NULL, BY_MESHIO("")},
    {"a TetGen or Triangle mesh", "ele node", NULL, NULL,
     BY_MESHIO("") " (tetrahedra only, with the .node file beside it)"},
    {"a Wavefront OBJ file", "obj", "mtllib ", NULL,
     BY_MESHIO("") " (not with negative indices or normals per face), or save it as legacy VTK in "
                   "ParaView"},
    {"a VTK XML file other than .vtu and .pvtu", "vtp vts vtr vti vtm pvtp", NULL, NULL,
     SAVE_AS_VTU},
    {"an XDMF file", "xdmf xmf", "<Xdmf", NULL, BY_MESHIO("")},
    {"an Exodus mesh", "e exo ex2 exii g gen", NULL, "CDF\x01",
     BY_MESHIO("--input-format exodus ")},
    {"an Exodus mesh", "", NULL, "CDF\x02", BY_MESHIO("--input-format exodus ")},
    {"an HDF5 file (Exodus, MED, CGNS or MOAB)", "med cgns h5m h5", NULL, "\x89HDF", BY_MESHIO("")},
    {"a PLY file", "ply", NULL, "ply\n", BY_MESHIO("")},
    {"an OFF file", "off", NULL, "OFF\n", BY_MESHIO("")},
    {"an STL file", "stl", "facet normal", NULL, BY_MESHIO("")},
    {"a Nastran deck", "bdf nas fem", "BEGIN BULK", NULL, BY_MESHIO("")},
    {"a Netgen mesh", "vol", NULL, "mesh3d", BY_MESHIO("")},
    {"an ANSYS Fluent mesh", "cas", "(0 \"", NULL, BY_MESHIO("--input-format ansys ")},
    {"an LS-DYNA deck", "k key dyn", "*KEYWORD", NULL, "export the mesh as Abaqus .inp"},
    {"an ANSYS deck", "cdb", "/PREP7|/prep7|/COM,|/BATCH|/batch|NBLOCK,", NULL,
     "export the mesh as Abaqus .inp"},
    {"an AVS UCD mesh", "avs ucd", NULL, NULL, BY_MESHIO("--input-format avsucd ")},
    {"an I-DEAS universal file", "unv", NULL, NULL,
     "convert it with Gmsh: `gmsh FILE -save -format msh41 -o new.msh`"},
    {"a Tecplot file", "tec szplt", "VARIABLES =|VARIABLES=|variables =|variables=|ZONE T=|ZONE N=",
     "#!TDV", BY_MESHIO("--input-format tecplot ") " (text only)"},
    {"a Gmsh geometry script", "geo", NULL, NULL, "mesh it first: `gmsh -3 FILE`"},
    {"a METIS graph", "graph", NULL, NULL, "save it as DIMACS .col to color its vertices"},
    {"a saved plan in place of a table or mesh", "plan", NULL, "\x89\x43SPLAN",
     "give it to --plan, neither piped nor gzipped"},
    {"a NumPy array in place of a table", "", NULL, NPY_MAGIC,
     "only write sets and values are read from .npy, so save it with numpy.savetxt"},
    {"a spreadsheet or zip archive", "xlsx ods zip npz", NULL, "PK\x03\x04",
     SAVE_AS_CSV ", or unpack it"},
    {"an Excel workbook", "xls", NULL, "\xd0\xcf\x11\xe0", SAVE_AS_CSV},
    {"a bzip2 archive", "bz2", NULL, "BZh", UNPACK},
    {"an xz archive", "xz", NULL, "\xfd\x37zXZ", UNPACK},
    {"a Zstandard archive", "zst", NULL, "\x28\xb5\x2f\xfd", UNPACK},
    {"a tar archive", "tar tgz", NULL, NULL, UNPACK},
};

static const file_format *format_with_extension(word extension) {
  for (size_t i = 0; i < COUNT(formats); i++)
    if (word_among(extension, formats[i].extensions))
      return &formats[i];
  return NULL;
}

const file_format *format_named(const char *name) {
  word wanted = {(char *)name, (int)strnlen(name, 100)};
  for (size_t i = 0; i < COUNT(formats); i++)
    if (word_is(wanted, formats[i].name))
      return &formats[i];
  return format_with_extension(wanted);
}

static word extension_of(const char *path) {
  const char *end = path + strlen(path);
  if (end - path > 3 && !strcasecmp(end - 3, ".gz"))
    end -= 3;
  const char *start = end;
  while (start > path && start[-1] != '.' && start[-1] != '/')
    start--;
  return (word){(char *)start, start > path && start[-1] == '.' ? (int)(end - start) : 0};
}

static bool starts_with(const char *line, const char *start) {
  return start && !strncasecmp(line, start, strlen(start));
}

static void refuse(source *in, const foreign_format *format) {
  source_refuse(in, COLORSCHED_ERROR_UNSUPPORTED, "this is %s, which colorsched does not read: %s",
                format->name, format->advice);
}

void refuse_extension(source *in, word extension) {
  for (size_t i = 0; i < COUNT(foreign_formats); i++)
    if (extension.length && word_among(extension, foreign_formats[i].extensions))
      refuse(in, &foreign_formats[i]);
}

void refuse_foreign_binary(source *in) {
  for (size_t i = 0; i < COUNT(foreign_formats); i++) {
    const char *magic = foreign_formats[i].magic;
    if (magic && !strncmp(in->next, magic, strlen(magic)))
      refuse(in, &foreign_formats[i]);
  }
}

static const file_format *format_of_line(source *in, const char *line) {
  if (*line == '<' && strstr(line, "<VTKFile"))
    return format_named("vtu");
  for (size_t i = 0; i < COUNT(signatures); i++)
    if (starts_with(line, signatures[i].start))
      return format_named(signatures[i].format);
  for (size_t i = 0; i < COUNT(foreign_formats); i++)
    for (const char *start = foreign_formats[i].starts; start && *start; start += *start == '|') {
      size_t length = strcspn(start, "|");
      if (!strncmp(line, start, length))
        refuse(in, &foreign_formats[i]);
      start += length;
    }
  return NULL;
}

/* Looks at the lines at hand, as far as the first that starts with a digit. */
static const file_format *format_by_content(source *in) {
  const file_format *format = NULL;
  if (starts_as_npy(in))
    return format_named("npy");
  refuse_foreign_binary(in);
  for (const char *line = in->next; !format && !in->status; line += strcspn(line, "\r\n")) {
    line += strspn(line, " \t\r\n");
    if (!*line || is_digit(*line))
      break;
    format = format_of_line(in, line);
  }
  return format;
}

const file_format *format_detect(source *in) {
  word extension = extension_of(in->path);
  const file_format *format = format_by_content(in);
  if (!format)
    format = format_with_extension(extension);
  if (!format)
    refuse_extension(in, extension);
  if (in->status)
    return NULL;
  return format ? format : &formats[0];
}
