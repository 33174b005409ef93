/* A file's bytes, inflated if it is gzipped. gzread is not used: it passes over a damaged member
 * in silence, and whether it notices a cut depends on zlib's version. */
#include "source.h"

#include <errno.h>
#include <unistd.h>

enum { GZIP_ID1 = 0x1f, GZIP_ID2 = 0x8b, GZIP_ONLY = 16 };

/* Short only at the end of the file. */
static size_t read_fully(source *in, void *to, size_t count) {
  size_t done = 0;
  while (done < count && !in->stored.ended) {
    ssize_t got = read(in->stored.file, (char *)to + done, count - done);
    if (got < 0 && errno == EINTR)
      continue;
    if (got < 0)
      source_refuse(in, COLORSCHED_ERROR_IO, "cannot read: %s", strerror(errno));
    in->stored.ended = got <= 0;
    done += got > 0 ? (size_t)got : 0;
  }
  in->stored.n_read += (int64_t)done;
  return done;
}

/* Keeps at least a member's two first bytes at hand, if the file has them. */
static void read_ahead(source *in) {
  stored_bytes *stored = &in->stored;
  z_stream *z = &stored->inflater;
  if (z->avail_in > 1)
    return;
  if (z->avail_in)
    stored->ahead[0] = *z->next_in;
  z->next_in = stored->ahead;
  z->avail_in +=
      (uInt)read_fully(in, stored->ahead + z->avail_in, sizeof stored->ahead - z->avail_in);
}

static int matching_id_bytes(const z_stream *z) {
  return (z->avail_in > 0 && z->next_in[0] == GZIP_ID1) +
         (z->avail_in > 1 && z->next_in[1] == GZIP_ID2);
}

/* Tapes pad with zeros and editors add a newline. Anything else may have been data. */
static void pass_trailing_bytes(source *in) {
  z_stream *z = &in->stored.inflater;
  for (; z->avail_in && strchr(" \t\r\n", *z->next_in); read_ahead(in)) {
    z->next_in++;
    z->avail_in--;
  }
  if (z->avail_in)
    source_warn(in, "bytes after the end of the gzip data are ignored");
  z->avail_in = 0;
  in->stored.ended = true;
}

static void inflate_members(source *in) {
  stored_bytes *stored = &in->stored;
  z_stream *z = &stored->inflater;
  while (z->avail_out && !in->status) {
    read_ahead(in);
    if (!stored->in_member && !matching_id_bytes(z)) {
      pass_trailing_bytes(in);
      return;
    }
    int code = inflate(z, Z_NO_FLUSH);
    stored->in_member = code != Z_STREAM_END;
    if (code == Z_STREAM_END)
      inflateReset(z);
    else if (code == Z_MEM_ERROR)
      source_fail_memory(in);
    else if (code != Z_OK)
      source_fail(in, "the gzip data is %s", code == Z_BUF_ERROR ? "truncated" : "damaged");
  }
}

void stored_start(source *in) {
  stored_bytes *stored = &in->stored;
  read_ahead(in);
  if (matching_id_bytes(&stored->inflater) < 2)
    return;
  stored->gzipped = inflateInit2(&stored->inflater, MAX_WBITS + GZIP_ONLY) == Z_OK;
  if (!stored->gzipped)
    source_fail_memory(in);
}

size_t stored_read(source *in, void *to, size_t count) {
  z_stream *z = &in->stored.inflater;
  if (in->stored.gzipped) {
    z->next_out = to;
    z->avail_out = (uInt)count;
    inflate_members(in);
    return count - z->avail_out;
  }
  size_t at_hand = count < z->avail_in ? count : z->avail_in;
  memcpy(to, z->next_in, at_hand);
  z->next_in += at_hand;
  z->avail_in -= (uInt)at_hand;
  return at_hand + read_fully(in, (char *)to + at_hand, count - at_hand);
}

void stored_close(source *in) {
  if (in->stored.gzipped)
    inflateEnd(&in->stored.inflater);
  close(in->stored.file);
}
