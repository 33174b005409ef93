/* "May threads write different fields of one struct?" Four threads count in the four fields of each
 * record. A field of whole bytes is a memory location of its own; a bit-field is not. */
#include "../support/example.h"

enum { N_RECORDS = 1 << 14, FIELDS = 4, N_COUNTERS = N_RECORDS * FIELDS, ROUNDS = 20 };

typedef struct whole_bytes {
  uint8_t a, b;
  uint16_t c;
  uint32_t d;
} whole_bytes;

typedef struct bit_fields {
  uint32_t a : 5, b : 7, c : 9, d : 11;
} bit_fields;

/* `record` points to either struct, and is volatile so that every round loads and stores. */
#define COUNT_IN_FIELD(record, field)                                                              \
  for (int round = 0; round < ROUNDS; round++) {                                                   \
    if ((field) == 0)                                                                              \
      (record)->a = (record)->a + 1;                                                               \
    else if ((field) == 1)                                                                         \
      (record)->b = (record)->b + 1;                                                               \
    else if ((field) == 2)                                                                         \
      (record)->c = (record)->c + 1;                                                               \
    else                                                                                           \
      (record)->d = (record)->d + 1;                                                               \
  }

HOST_DEVICE static inline void count_in_bytes(volatile whole_bytes *records, int counter){
    COUNT_IN_FIELD(&records[counter / FIELDS], counter % FIELDS)}

HOST_DEVICE static inline void count_in_bits(volatile bit_fields *records, int counter) {
  COUNT_IN_FIELD(&records[counter / FIELDS], counter % FIELDS)
}

static inline int lost_in_bytes(const whole_bytes *records) {
  int lost = 0;
  for (const whole_bytes *one = records; one < records + N_RECORDS; one++)
    lost += FIELDS * ROUNDS - (int)(one->a + one->b + one->c + one->d);
  return lost;
}

static inline int lost_in_bits(const bit_fields *records) {
  int lost = 0;
  for (const bit_fields *one = records; one < records + N_RECORDS; one++)
    lost += FIELDS * ROUNDS - (one->a + one->b + one->c + one->d);
  return lost;
}

/* Each counter is an element with a row of its own, so only the granule makes any two conflict. */
static inline colorsched_sets counter_sets(void) {
  int32_t *rows = (int32_t *)zeros(N_COUNTERS, sizeof *rows);
  for (int counter = 0; counter < N_COUNTERS; counter++)
    rows[counter] = counter;
  return colorsched_sets_fixed_i32(N_COUNTERS, 1, rows, N_COUNTERS);
}
