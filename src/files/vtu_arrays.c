/* The numbers in a .vtu file's arrays: text, or bytes that may be compressed and in base64. */
#include "vtu.h"

#include "support/numbers.h"

#include <b64/cdecode.h>
#include <lz4.h>
#include <lzma.h>
#include <math.h>

enum { BASE64_RUN = 4096, MOST_LZMA_MEMORY = 128 << 20 };

/* An array as it is stored: counts of bytes, then the bytes. */
typedef struct payload {
  const vtu_numbers *numbers;
  const char *at;
  const char *end;
  bool base64;
  array decoded;
  int64_t used; /* of `decoded` */
} payload;

static void fail_array(const vtu_numbers *numbers, const char *fault) {
  source_fail(numbers->file->in, "the array %s %s", vtu_role_names[numbers->role], fault);
}

static void fail_surplus(const vtu_numbers *numbers) {
  fail_array(numbers, "holds more numbers than the piece's counts and offsets take: are "
                      "NumberOfCells and NumberOfPoints right?");
}

/* Writers encode the counts and the bytes apart or together, so padding may end any group of four.
 * Like VTK, this ignores the spare bits before it. */
static bool decode_run(payload *from, int64_t wanted) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  char run[BASE64_RUN + 1];
  int length = 0;
  int64_t most = min64(BASE64_RUN, 4 * divide_up(wanted, 3));
  for (; from->at < from->end && length < most && *from->at != '<'; from->at++) {
    if (*from->at && (unsigned char)*from->at <= ' ')
      continue;
    run[length++] = *from->at;
    if (*from->at == '=')
      most = 4 * divide_up(length, 4);
  }
  run[length] = 0;
  int n_digits = (int)strspn(run, digits);
  if (n_digits < length && (run[n_digits] != '=' || n_digits % 4 < 2))
    fail_array(from->numbers, "is no base64");
  array *decoded = &from->decoded;
  if (!array_reserve(decoded, decoded->count + length, 1))
    source_fail_memory(from->numbers->file->in);
  if (from->numbers->file->in->status)
    return false;
  base64_decodestate state;
  base64_init_decodestate(&state);
  decoded->count +=
      base64_decode_block(run, n_digits, (char *)decoded->data + decoded->count, &state);
  return n_digits;
}

/* Valid until the next call; NULL on a failure. */
static const char *take_bytes(payload *from, int64_t count) {
  while (from->base64 && from->decoded.count - from->used < count &&
         decode_run(from, count - (from->decoded.count - from->used)))
    continue;
  if (count > (from->base64 ? from->decoded.count - from->used : from->end - from->at))
    fail_array(from->numbers, "is cut short");
  if (from->numbers->file->in->status || !count)
    return NULL;
  if (!from->base64)
    return (from->at += count) - count;
  from->used += count;
  return (char *)from->decoded.data + from->used - count;
}

static int64_t take_size(payload *from) {
  const vtu_file *file = from->numbers->file;
  const char *bytes = take_bytes(from, file->header_size);
  uint64_t size = bytes ? decode_bits(bytes, file->header_size, file->big_endian) : 0;
  return size < INT64_MAX / 4 ? (int64_t)size : INT64_MAX / 4;
}

static void copy_bytes(payload *from, vtu_numbers *numbers, int64_t wanted) {
  int64_t count = take_size(from);
  if (count > wanted && numbers->role != VTU_POINTS)
    fail_surplus(numbers);
  count = min64(count, wanted);
  const char *bytes = take_bytes(from, count);
  if (bytes)
    source_append(numbers->file->in, &numbers->bytes, bytes, count, 1);
}

/* Whether the bytes give just `size`. */
static bool inflate_block(vtu_file *file, const char *bytes, int64_t stored, char *to,
                          int64_t size) {
  if (file->compressor == VTU_LZ4)
    return stored <= INT32_MAX && size <= INT32_MAX &&
           LZ4_decompress_safe(bytes, to, (int)stored, (int)size) == size;
  if (file->compressor == VTU_ZLIB) {
    uLongf got = (uLongf)size;
    int code = uncompress((Bytef *)to, &got, (const Bytef *)bytes, (uLong)stored);
    if (code == Z_MEM_ERROR)
      source_fail_memory(file->in);
    return code == Z_OK && got == (uLongf)size;
  }
  size_t used = 0;
  size_t got = 0;
  lzma_ret code =
      lzma_stream_buffer_decode(&(uint64_t){MOST_LZMA_MEMORY}, 0, NULL, (const uint8_t *)bytes,
                                &used, (size_t)stored, (uint8_t *)to, &got, (size_t)size);
  if (code == LZMA_MEM_ERROR)
    source_fail_memory(file->in);
  return code == LZMA_OK && got == (size_t)size;
}

/* The counts are of blocks, of the bytes in each and in the last (0 if it is full), and then of
 * each block's bytes as stored. So too large an array is refused before any of it is inflated. */
static void inflate_blocks(payload *from, vtu_numbers *numbers, int64_t wanted) {
  vtu_file *file = numbers->file;
  source *in = file->in;
  int64_t n_blocks = take_size(from);
  int64_t size = n_blocks ? take_size(from) : 0;
  int64_t last_size = n_blocks ? take_size(from) : 0;
  int64_t total = 0;
  array stored = {0};
  while (stored.count < n_blocks && !in->status) {
    source_push(in, &stored, &(int64_t){take_size(from)}, sizeof(int64_t));
    total += stored.count == n_blocks && last_size ? last_size : size;
    if (total > wanted)
      fail_surplus(numbers);
    source_may_hold(in, file->n_inflated + total);
  }
  if (!in->status && !array_reserve(&numbers->bytes, total, 1))
    source_fail_memory(in);
  for (int64_t i = 0; i < stored.count && numbers->bytes.count < total && !in->status; i++) {
    int64_t n_stored = ((int64_t *)stored.data)[i];
    int64_t count = i + 1 < n_blocks ? size : total - numbers->bytes.count;
    const char *bytes = take_bytes(from, n_stored);
    if (!bytes || !inflate_block(file, bytes, n_stored,
                                 (char *)numbers->bytes.data + numbers->bytes.count, count))
      fail_array(numbers, "has damaged compressed data");
    else
      numbers->bytes.count += count;
  }
  file->n_inflated += numbers->bytes.count;
  free(stored.data);
}

static void read_payload(vtu_numbers *numbers, int64_t wanted) {
  const vtu_file *file = numbers->file;
  const vtu_array *about = numbers->about;
  const char *text = about->text.count ? about->text.data : "";
  payload from = {numbers, text, text + about->text.count, .base64 = true};
  if (about->encoding == VTU_APPENDED && about->end > about->offset) {
    const char *appended = file->appended.data;
    from = (payload){numbers, appended + about->offset, appended + about->end,
                     .base64 = !file->appended_raw};
  }
  const char *first = from.at;
  while (from.base64 && first < from.end && (unsigned char)*first <= ' ')
    first++;
  if (first < from.end && (!from.base64 || *first != '<')) /* an empty array may lack its counts */
    (file->compressor ? inflate_blocks : copy_bytes)(&from, numbers, wanted);
  free(from.decoded.data);
}

vtu_numbers vtu_open(vtu_file *file, vtu_piece *piece, vtu_role role, int64_t count) {
  source *in = file->in;
  vtu_array *about = &piece->arrays[role];
  vtu_numbers numbers = {file, about, .role = role};
  in->line = about->line;
  in->at = about->text.count && about->encoding == VTU_ASCII ? about->text.data : "";
  if (!about->line && count > 0)
    fail_array(&numbers, "is missing from a piece");
  if (about->encoding != VTU_ASCII && !in->status)
    read_payload(&numbers, count == VTU_ANY_COUNT ? INT64_MAX : count * about->size);
  return numbers;
}

bool vtu_has_more(const vtu_numbers *numbers) {
  const source *in = numbers->file->in;
  return !in->status && (numbers->used < numbers->bytes.count || in->at[strspn(in->at, " \t\r\n")]);
}

/* No cell can list a point past the count, so those lose nothing. */
void vtu_close(vtu_numbers *numbers) {
  if (numbers->role != VTU_POINTS && vtu_has_more(numbers))
    fail_surplus(numbers);
  free(numbers->bytes.data);
}

static word take_text(const vtu_numbers *numbers) {
  source *in = numbers->file->in;
  for (; *in->at && (unsigned char)*in->at <= ' '; in->at++)
    in->line += *in->at == '\n';
  word text = {in->at, 0};
  while ((unsigned char)*in->at > ' ')
    in->at++;
  text.length = (int)min64(in->at - text.text, INT32_MAX);
  if (!text.length)
    fail_array(numbers, "has too few numbers");
  return text;
}

static uint64_t take_bits(vtu_numbers *numbers) {
  int size = numbers->about->size;
  if (numbers->used + size > numbers->bytes.count) {
    fail_array(numbers, "has too few numbers");
    return 0;
  }
  numbers->used += size;
  return decode_bits((char *)numbers->bytes.data + numbers->used - size, size,
                     numbers->file->big_endian);
}

double vtu_take_real(vtu_numbers *numbers) {
  const vtu_array *about = numbers->about;
  if (about->encoding == VTU_ASCII)
    return word_real(numbers->file->in, take_text(numbers), COLORSCHED_F64);
  uint64_t bits = take_bits(numbers);
  if (about->kind == 'F')
    return bits_to_real(bits, about->size);
  return about->kind == 'I' ? (double)bits_to_integer(bits, about->size) : (double)bits;
}

/* A double holds every number that can be in range. */
int64_t vtu_take_integer(vtu_numbers *numbers, const char *what, int64_t low, int64_t high) {
  source *in = numbers->file->in;
  if (numbers->about->encoding == VTU_ASCII)
    return word_integer(in, take_text(numbers), what, low, high);
  double number = vtu_take_real(numbers);
  if (number >= (double)low && number <= (double)high && number == floor(number))
    return (int64_t)number;
  source_fail(in, "expected %s from %" PRId64 " to %" PRId64 ", found %.17g", what, low, high,
              number);
  return low;
}
