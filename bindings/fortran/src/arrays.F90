! A module per scalar type. Their generic names merge where all are used.

module colorsched_arrays_f64
#define SCALAR real(c_double)
#define SCALAR_TYPE COLORSCHED_F64
#define IS_REAL
#include "arrays.inc"
end module

module colorsched_arrays_f32
#define SCALAR real(c_float)
#define SCALAR_TYPE COLORSCHED_F32
#define IS_REAL
#include "arrays.inc"
end module

module colorsched_arrays_i32
#define SCALAR integer(c_int32_t)
#define SCALAR_TYPE COLORSCHED_I32
#include "arrays.inc"
end module

module colorsched_arrays_i64
#define SCALAR integer(c_int64_t)
#define SCALAR_TYPE COLORSCHED_I64
#include "arrays.inc"
end module

module colorsched_assemblies_f64
#define SCALAR real(c_double)
#define SCALAR_TYPE COLORSCHED_F64
#include "assemblies.inc"
end module

module colorsched_assemblies_f32
#define SCALAR real(c_float)
#define SCALAR_TYPE COLORSCHED_F32
#include "assemblies.inc"
end module

module colorsched_assemblies_complex_f64
#define SCALAR complex(c_double)
#define SCALAR_TYPE COLORSCHED_COMPLEX_F64
#include "assemblies.inc"
end module

module colorsched_assemblies_complex_f32
#define SCALAR complex(c_float)
#define SCALAR_TYPE COLORSCHED_COMPLEX_F32
#include "assemblies.inc"
end module

module colorsched_calls_f64
#define SCALAR real(c_double)
#define SCALAR_TYPE COLORSCHED_F64
#include "calls.inc"
end module

module colorsched_calls_f32
#define SCALAR real(c_float)
#define SCALAR_TYPE COLORSCHED_F32
#include "calls.inc"
end module

module colorsched_calls_i32
#define SCALAR integer(c_int32_t)
#define SCALAR_TYPE COLORSCHED_I32
#include "calls.inc"
end module

module colorsched_calls_i64
#define SCALAR integer(c_int64_t)
#define SCALAR_TYPE COLORSCHED_I64
#include "calls.inc"
end module

module colorsched_calls_complex_f64
#define SCALAR complex(c_double)
#define SCALAR_TYPE COLORSCHED_COMPLEX_F64
#include "calls.inc"
end module

module colorsched_calls_complex_f32
#define SCALAR complex(c_float)
#define SCALAR_TYPE COLORSCHED_COMPLEX_F32
#include "calls.inc"
end module
