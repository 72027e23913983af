#include <lz4.h>

#include "format/block.h"
#include "format/block_layout.h"
#include "format/packing.h"
#include "table/hash.h"
#include "vector/selection.h"

// Fewer rows, or fewer bytes, cannot repay the attempt.
#define MIN_DICTIONARY_ROWS 16
#define MIN_LZ4_BYTES (2 * SNE_KB)
#define MIN_NESTED_LZ4_BYTES 128
// For how many blocks an encoding rests after it did not pay.
#define BLOCKS_BETWEEN_ATTEMPTS 31

static uint8_t *end_of(const sne_buffer *buffer) { return buffer->data + buffer->size; }

static void advance_to(sne_buffer *buffer, const uint8_t *end) {
  buffer->size = (size_t)(end - buffer->data);
}

static bool is_due(uint8_t *blocks_to_skip) {
  if (!*blocks_to_skip) return true;
  --*blocks_to_skip;
  return false;
}

static uint8_t *write_wide_decimals(const int64_t *halves, uint32_t count, uint8_t *out,
                                    uint8_t *flags) {
  int64_t half[SNE_BATCH_ROWS];
  int64_t excess = 0;
  half[0] = 0;
  for (size_t i = 0; i < count; i++) {
    half[i] = halves[2 * i];
    excess |= halves[2 * i + 1] ^ halves[2 * i] >> 63;
  }
  out = sne_pack_integers(half, sizeof *half, count, out);
  if (!excess) return out;
  *flags |= SNE_BLOCK_WIDE;
  for (size_t i = 0; i < count; i++) half[i] = halves[2 * i + 1];
  return sne_pack_integers(half, sizeof *half, count, out);
}

// Returns the number of entries, or 0 if more than half of the strings are distinct. Going by the
// bytes also finds the repeats that a join made, which no dictionary describes.
static uint32_t find_dictionary(const sne_string *strings, uint32_t count, sne_string *entries,
                                int16_t *codes) {
  int16_t slots[2 * SNE_BATCH_ROWS];
  const size_t mask = 2 * sne_next_power_of_two(count) - 1;
  memset(slots, -1, (mask + 1) * sizeof *slots);
  uint32_t size = 0;
  for (uint32_t i = 0; i < count; i++) {
    size_t slot = sne_hash_string(&strings[i]) >> 52 & mask;
    while (slots[slot] >= 0 && !sne_string_equal(&entries[slots[slot]], &strings[i])) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] < 0) {
      if (size == count / 2) return 0;
      entries[size] = strings[i];
      slots[slot] = (int16_t)size++;
    }
    codes[i] = slots[slot];
  }
  return size;
}

// Replaces the buffer's last `size` bytes by their LZ4 form, if that halves them. Nested values are
// padded with zeros, which cost little to remove, so for them fewer bytes and a smaller gain do.
static sne_status compress_text(size_t size, bool is_nested, sne_block_hints *hints,
                                sne_buffer *out, uint8_t *flags) {
  const size_t least = is_nested ? MIN_NESTED_LZ4_BYTES : MIN_LZ4_BYTES;
  if (size < least || size > LZ4_MAX_INPUT_SIZE || !is_due(&hints->without_lz4)) return SNE_OK;
  const size_t room = is_nested ? size - size / 8 : size / 2;
  SNE_TRY(sne_buffer_reserve(out, room));
  uint8_t *text = end_of(out) - size;
  const int32_t compressed =
      LZ4_compress_default((const char *)text, (char *)end_of(out), (int)size, (int)room);
  if (compressed <= 0) {
    hints->without_lz4 = BLOCKS_BETWEEN_ATTEMPTS;
    return SNE_OK;
  }
  memcpy(text, &compressed, sizeof compressed);
  memcpy(text + sizeof compressed, end_of(out), (size_t)compressed);
  advance_to(out, text + sizeof compressed + compressed);
  *flags |= SNE_BLOCK_LZ4;
  return SNE_OK;
}

static sne_status write_strings(const sne_string *strings, uint32_t count, bool is_nested,
                                sne_block_hints *hints, sne_buffer *out, uint8_t *flags) {
  sne_string entries[SNE_BATCH_ROWS / 2];
  if (count >= MIN_DICTIONARY_ROWS && is_due(&hints->without_dictionary)) {
    int16_t codes[SNE_BATCH_ROWS];
    const uint16_t size = (uint16_t)find_dictionary(strings, count, entries, codes);
    if (size) {
      memcpy(end_of(out), &size, sizeof size);
      advance_to(out, sne_pack_integers(codes, sizeof *codes, count, end_of(out) + sizeof size));
      *flags |= SNE_BLOCK_DICTIONARY;
      strings = entries;
      count = size;
    } else {
      hints->without_dictionary = BLOCKS_BETWEEN_ATTEMPTS;
    }
  }
  uint32_t lengths[SNE_BATCH_ROWS];
  size_t total = 0;
  lengths[0] = 0;
  for (uint32_t i = 0; i < count; i++) total += lengths[i] = strings[i].length;
  advance_to(out, sne_pack_integers(lengths, sizeof *lengths, count, end_of(out)));

  SNE_TRY(sne_buffer_reserve(out, total + SNE_STRING_INLINE));
  uint8_t *text = end_of(out);
  for (uint32_t i = 0; i < count; i++) {
    if (lengths[i] <= SNE_STRING_INLINE) {
      memcpy(text, strings[i].inlined, SNE_STRING_INLINE);
    } else {
      memcpy(text, strings[i].pointer, lengths[i]);
    }
    text += lengths[i];
  }
  advance_to(out, text);
  return compress_text(total, is_nested, hints, out, flags);
}

// Gives null rows a value that costs nothing: an empty string, or one within the others' range.
static void neutralise_nulls(const sne_vector *column, uint32_t count, const uint32_t *null_rows,
                             uint32_t null_count, uint8_t *values) {
  const size_t width = column->type->width;
  uint8_t filler[sizeof(sne_string)] = {0};
  if (column->type->storage != SNE_VIEW) {
    const uint8_t *present = memchr(column->nulls, 0, count);
    memcpy(filler, values + (size_t)(present - column->nulls) * width, width);
  }
#define FILL(rows, size)                    \
  for (uint32_t i = 0; i < null_count; i++) \
  memcpy(values + (size_t)(rows)[i] * (size), filler, size)
  SNE_WITH_WIDTH(width, FILL, null_rows)
#undef FILL
}

static sne_status write_values(const sne_vector *column, uint32_t count, sne_block_hints *hints,
                               sne_buffer *out, uint8_t *flags) {
  const sne_type *type = column->type;
  uint32_t null_rows[SNE_BATCH_ROWS];
  const uint32_t null_count =
      column->nulls ? sne_flags_to_rows(column->nulls, count, true, null_rows) : 0;
  if (null_count == count) {
    *flags = SNE_BLOCK_ALL_NULL;
    return SNE_OK;
  }
  sne_int128 copy[SNE_BATCH_ROWS];
  const void *values = column->indices || null_count ? copy : column->values;
  if (column->indices) sne_gather(column->values, type->width, column->indices, count, copy);
  if (null_count) {
    *flags = SNE_BLOCK_SOME_NULL;
    advance_to(out, sne_pack_bits(column->nulls, count, end_of(out)));
    if (!column->indices) memcpy(copy, column->values, (size_t)count * type->width);
    neutralise_nulls(column, count, null_rows, null_count, (uint8_t *)copy);
  }
  if (type->storage == SNE_VIEW) {
    return write_strings(values, count, sne_type_is_nested(type), hints, out, flags);
  }
  if (type->storage == SNE_INT128) {
    advance_to(out, write_wide_decimals(values, count, end_of(out), flags));
  } else if (type->kind == SNE_BOOLEAN) {
    advance_to(out, sne_pack_bits(values, count, end_of(out)));
  } else {
    advance_to(out, sne_pack_integers(values, type->width, count, end_of(out)));
  }
  return SNE_OK;
}

static sne_status write_column(const sne_vector *column, uint32_t count, sne_block_hints *hints,
                               sne_buffer *out) {
  // Room for all but a string's bytes: the flags, null bits and up to two runs of integers.
  SNE_TRY(sne_buffer_reserve(
      out, 4 + 2 * SNE_PACKING_OVERHEAD + (size_t)count * (column->type->width + 1U)));
  const size_t flags_position = out->size++;
  uint8_t flags = 0;
  SNE_TRY(write_values(column, count, hints, out, &flags));
  out->data[flags_position] = flags;
  return SNE_OK;
}

static size_t string_bytes(const sne_batch *batch, uint32_t offset, uint32_t count) {
  size_t size = 0;
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector *column = &batch->columns[c];
    if (column->type->storage != SNE_VIEW) continue;
    const sne_string *strings = column->values;
    for (uint32_t i = offset; i < offset + count; i++) {
      size += strings[column->indices ? column->indices[i] : i].length;
    }
  }
  return size;
}

sne_status sne_block_write(const sne_batch *batch, uint32_t *offset, uint32_t end,
                           sne_block_hints *hints, sne_buffer *out) {
  size_t row_width = 0;
  for (uint32_t c = 0; c < batch->column_count; c++) row_width += batch->columns[c].type->width;
  uint32_t count = SNE_MIN(end - *offset, sne_block_max_rows(row_width));
  while (count > 1 && string_bytes(batch, *offset, count) > SNE_BLOCK_BYTES) count /= 2;
  const size_t start = out->size;
  SNE_TRY(sne_buffer_reserve(out, sizeof(sne_block_header)));
  out->size += sizeof(sne_block_header);
  for (uint32_t c = 0; c < batch->column_count; c++) {
    const sne_vector column = sne_vector_slice(&batch->columns[c], *offset);
    SNE_TRY(write_column(&column, count, &hints[c], out));
  }
  const size_t size = out->size - start;
  if (size > INT32_MAX) {
    return SNE_FAIL(SNE_ERROR_UNSUPPORTED, "a row of %zu bytes exceeds Spark's 2 GB", size);
  }
  sne_block_header *header = (sne_block_header *)(out->data + start);
  header->size = (uint32_t)size;
  header->row_count = (uint16_t)count;
  header->checksum = sne_block_checksum(out->data + start, size);
  *offset += count;
  return SNE_OK;
}
