// Parquet's hybrid of run-length encoding and bit-packing, in which dictionary codes, booleans and
// definition levels are stored. The input must be followed by SNE_PADDING readable bytes.
#ifndef SNE_FORMAT_PARQUET_RLE_H
#define SNE_FORMAT_PARQUET_RLE_H

#include "base/platform.h"
#include "sne.h"

// Decoders write whole registers: their outputs need room for this many values more.
#define SNE_RLE_SLACK 16

// A cursor that only moves forwards, run by run. Within its run any value can be read.
typedef struct sne_rle {
  const uint8_t *next;
  const uint8_t *end;
  uint32_t width;  // bits per value, at most 32

  const uint8_t *run;
  uint32_t stride;  // bits from one of the run's values to the next: `width`, or 0 if they repeat
  uint64_t run_start;
  uint64_t run_end;
} sne_rle;

SNE_INLINE sne_rle sne_rle_over(sne_bytes input, uint32_t width) {
  // Values of no bits need no runs.
  return (sne_rle){.next = input.data,
                   .end = input.data + input.size,
                   .width = width,
                   .run = input.data,
                   .run_end = width ? 0 : UINT64_MAX};
}

// Moves to the next run, if there is one. Short runs of both kinds alternate unpredictably, so
// nothing here branches on the kind.
SNE_INLINE bool sne_rle_next_run(sne_rle *rle) {
  const uint8_t *at = rle->next;
  uint64_t header = *at++;
  if (SNE_UNLIKELY(header >= 128)) {
    header &= 127;
    for (uint32_t shift = 7; at[-1] >= 128; shift += 7) {
      if (shift > 28) return false;
      header |= (uint64_t)(*at++ & 127) << shift;
    }
  }
  const uint64_t if_packed = -(header & 1);
  const uint64_t length = header >> 1;  // values, or packed groups of eight
  const uint64_t size = (length * rle->width & if_packed) | ((rle->width + 7) / 8 & ~if_packed);
  const uint64_t count = length << (3 & if_packed);
  // Spark's reader also rejects a last group that only lacks its padding.
  if (SNE_UNLIKELY((int64_t)size > rle->end - at)) return false;
  rle->run = at;
  rle->next = at + size;
  rle->stride = rle->width & (uint32_t)if_packed;
  rle->run_start = rle->run_end;
  rle->run_end += count;
  return true;
}

// These return false if the input ends first. No call asks for a value before the last one that
// the previous call asked for.

// Decodes `count` values from position `first` on.
SNE_MUST_CHECK bool sne_rle_decode(sne_rle *rle, uint32_t first, uint32_t count, uint32_t *values);
// Decodes only the values at some positions, which do not descend. `values` may be `positions`.
SNE_MUST_CHECK bool sne_rle_pick(sne_rle *rle, const uint32_t *positions, uint32_t count,
                                 uint32_t *values);
// Counts how often `value` is among the first `count` values, with a new cursor.
SNE_MUST_CHECK bool sne_rle_count(sne_rle rle, uint32_t count, uint32_t value, uint32_t *matches);

// The same count among decoded values.
uint32_t sne_rle_count_decoded(const uint32_t *values, uint32_t count, uint32_t value);

#endif
