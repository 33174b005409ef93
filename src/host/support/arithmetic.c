#include "support/arithmetic.h"

#include "support/error.h"
#include "support/stored.h"

colorsched_type part_of(colorsched_type type) {
  if (type == COLORSCHED_COMPLEX_F64)
    return COLORSCHED_F64;
  if (type == COLORSCHED_COMPLEX_F32)
    return COLORSCHED_F32;
  return type;
}

size_t colorsched_type_size(colorsched_type type) {
  return is_half(type) ? sizeof(uint16_t)
                       : (size_t)scalar_size(part_of(type)) * (part_of(type) == type ? 1 : 2);
}

colorsched_status check_arithmetic(colorsched_type type, colorsched_op op,
                                   colorsched_error *error) {
  if (!colorsched_type_size(type))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown `type` %d", (int)type);
  if (op != COLORSCHED_MEAN && !colorsched_detail_op_name(op))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "unknown `op` %d", (int)op);
  if (op == COLORSCHED_MEAN && (type == COLORSCHED_I32 || type == COLORSCHED_I64))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a mean takes no integers");
  if ((op == COLORSCHED_MIN || op == COLORSCHED_MAX) && part_of(type) != type)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "complex numbers have no minimum or maximum");
  return COLORSCHED_OK;
}

colorsched_status colorsched_op_identity(colorsched_op op, colorsched_type type, void *scalar,
                                         colorsched_error *error) {
  TRY(check_arithmetic(type, op, error));
  if (op == COLORSCHED_MEAN)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "a mean has no identity");
  if (!scalar)
    return FAIL_NULL(error, "scalar");
  arithmetic how = {is_half(type) ? COLORSCHED_F32 : part_of(type), op};
  any_scalar identity = {.f32 = 0};
  set_identity(how, &identity);
  if (is_half(type))
    store_real(type, scalar, identity.f32);
  else
    for (int part = 0; part < (how.type == type ? 1 : 2); part++)
      copy_scalar(how, scalar_at(how, scalar, part), &identity);
  return COLORSCHED_OK;
}
