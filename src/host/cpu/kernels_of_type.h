/* Included once per scalar type T, whose short name is TYPE. */
#define OP add
#include "cpu/kernel_template.h"
#define OP min
#include "cpu/kernel_template.h"
#define OP max
#include "cpu/kernel_template.h"
#undef T
#undef TYPE
