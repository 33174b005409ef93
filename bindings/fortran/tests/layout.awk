# Reads the preprocessed C headers, and writes a program in `language` (c or fortran) that prints
# every constant, every field's offset, size and kind, and every struct's defaults. Both programs
# come from the headers, so one that the module lacks stops the Fortran compiler.
function emit(c, fortran) { print language == "c" ? c : fortran }

function constant(name) {
  emit("printf(\"" name " %lld\\n\", (long long)" name ");", \
    "print '(a, 1x, i0)', '" name "', " name)
}

function field(name) {
  fields[++n_fields] = name
  emit("FIELD(" struct ", " name ");", \
    "call field('" struct "." name "', kind_of(s%" name "), &\n" \
    "c_loc(s), c_loc(s%" name "), c_sizeof(s%" name "))")
}

# Field by field, since the padding between them may hold anything. So may a nested pattern's.
function defaults(made, i) {
  made = struct == "colorsched_runner_options" ? "colorsched_runner" : struct
  made = struct == "colorsched_array" ? "colorsched_array_strided(NULL, 0, 0)" : made "_defaults()"
  if (struct == "colorsched_assembly") made = "colorsched_assembly_into(0, NULL, NULL)"
  if (struct == "colorsched_output") made = "colorsched_output_of(0, NULL, 1)"
  if (struct == "colorsched_written") made = "colorsched_written_rows(NULL, 0, 1)"
  if (language != "c" && struct ~ /_(output|written)$/) made = struct "()"
  if (language != "c") gsub(/NULL/, "c_null_ptr", made)
  emit("{ " struct " s = " made "; " (struct ~ /_(sets|csr)$/ ? "s.base = 1;" : "") \
    (struct == "colorsched_assembly" ? "s.column_major = 1;" : ""), "s = " made)
  for (i = 1; i <= n_fields; i++)
    if (struct "." fields[i] != "colorsched_written.pattern")
      emit("bytes(&s." fields[i] ", sizeof s." fields[i] ");", \
        "print '(*(i0, :, 1x))', transfer(s%" fields[i] ", [0_c_int8_t])")
  emit("}", "")
}

BEGIN {
  emit("#include \"layout.h\"\nint main(void) {", "include 'layout.inc'\nuse layout\nimplicit none")
}
# The stages, the subtotals and the verifying of scatters have no wrappers, and the details are for
# C alone.
/COLORSCHED_(STAGE|DETAIL)_|struct colorsched_(subtotal|verify_options|detail)/ { next }
$1 == "#define" && $2 ~ /^COLORSCHED_/ && NF > 2 && $2 !~ /_(API|SHARED)$/ { constant($2) }
$1 ~ /^COLORSCHED_/ && $2 == "=" { constant($1) }
/^typedef struct colorsched_[a-z_]* [{]/ {
  struct = $3
  n_fields = 0
  emit("", "block\ntype(" struct "), target :: s")
}
struct && /^}/ {
  emit("printf(\"%zu\\n\", sizeof(" struct "));", "print '(i0)', c_sizeof(s)")
  if (struct !~ /_(error|bound|usage|matrix_info|shape)$/) defaults()
  emit("", "end block")
  struct = ""
}
struct && /;/ {
  sub(/(\[.*\])?;.*/, "")
  sub(/.*[ *]/, "")
  field($0)
}
END { emit("}", "end") }
