/* Scalars as the caller stores them, for both devices. The two types of 16 bits are combined in
 * f32, which holds each of their values. */
#ifndef COLORSCHED_SUPPORT_STORED_H
#define COLORSCHED_SUPPORT_STORED_H

#include "colorsched/detail/call.h"

#include <math.h>
#include <stdbool.h>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

COLORSCHED_SHARED bool is_half(colorsched_type stored) {
  return stored == COLORSCHED_F16 || stored == COLORSCHED_BF16;
}

/* Only the gather engine keeps a row's whole result in one place before it writes. */
static inline bool is_finished_once(const colorsched_detail_call *call) {
  return is_half(call->stored) || call->is_mean;
}

/* Component w of the row or value at `offset`. */
COLORSCHED_SHARED void *scalar_in(const colorsched_array *array, int64_t scalar_bytes,
                                  int64_t offset, int64_t w) {
  return array->data ? (char *)array->data + (offset + w * array->component_stride) * scalar_bytes
                     : (char *)array->separate[w] + offset * scalar_bytes;
}

COLORSCHED_SHARED float float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

COLORSCHED_SHARED float widen_half(colorsched_type stored, uint16_t bits) {
  if (stored == COLORSCHED_BF16)
    return float_of((uint32_t)bits << 16);
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(bits));
#else
  uint32_t size = bits & 0x7fffU;
  float value = size < 0x400 ? (float)size * 0x1p-24F
                             : float_of((size << 13) + (size < 0x7c00 ? 0x38000000U : 0x70000000U));
  return bits >> 15 ? -value : value;
#endif
}

/* Rounds once, to the nearest and at a tie to even. The CPU must be in its default mode. */
COLORSCHED_SHARED uint16_t round_to_half(colorsched_type stored, double value) {
  bool is_f16 = stored == COLORSCHED_F16;
#ifdef __CUDA_ARCH__
  /* CUDA 12.1 has __bfloat16_as_ushort only from sm_80 on. */
  return is_f16 ? __half_as_ushort(__double2half(value))
                : __nv_bfloat16_raw(__double2bfloat16(value)).x;
#else
  const int fraction_bits = is_f16 ? 10 : 7;
  const int bias = is_f16 ? 15 : 127;
  const int64_t infinity = (int64_t)(2 * bias + 1) << fraction_bits;
  if (isnan(value))
    return INT16_MAX;
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  exponent = exponent > 1 - bias ? exponent : 1 - bias;
  int64_t size = infinity;
  if (exponent <= bias) {
    /* Adding 2^52 units in the last place leaves their count in the lowest bits. */
    uint64_t shift_bits = (uint64_t)(exponent - fraction_bits + 52 + 1023) << 52;
    double shifted;
    memcpy(&shifted, &shift_bits, sizeof shifted);
    shifted += fabs(value);
    memcpy(&size, &shifted, sizeof size);
    size += ((int64_t)(exponent + bias - 1) << fraction_bits) - (int64_t)shift_bits;
  }
  return (uint16_t)(size | (int64_t)(bits >> 63 << 15));
#endif
}

/* For any of the four real types. */
COLORSCHED_SHARED int64_t real_bytes(colorsched_type stored) {
  return is_half(stored) ? 2 : stored == COLORSCHED_F32 ? 4 : 8;
}

COLORSCHED_SHARED double load_real(colorsched_type stored, const void *from) {
  return is_half(stored)            ? widen_half(stored, *(const uint16_t *)from)
         : stored == COLORSCHED_F32 ? *(const float *)from
                                    : *(const double *)from;
}

COLORSCHED_SHARED void store_real(colorsched_type stored, void *to, double value) {
  if (is_half(stored))
    *(uint16_t *)to = round_to_half(stored, value);
  else if (stored == COLORSCHED_F32)
    *(float *)to = (float)value;
  else
    *(double *)to = value;
}

#endif
