// The checksum finds damage. The decoder still checks every size and code, so that no input makes
// it leave its buffers; it returns SNE_ERROR_CORRUPT without a message.
#include <lz4.h>

#include "format/block.h"
#include "format/block_layout.h"
#include "format/packing.h"
#include "vector/selection.h"

#define REQUIRE(condition)                                    \
  do {                                                        \
    if (SNE_UNLIKELY(!(condition))) return SNE_ERROR_CORRUPT; \
  } while (0)

// LZ4 cannot expand its input by more than this.
#define MAX_LZ4_RATIO 255

// One column of the batch. The dictionaries of its blocks are joined into one.
typedef struct sne_block_column {
  const sne_type *type;
  uint8_t *values;
  uint32_t value_count;
  uint8_t *nulls;     // NULL until a block has a null
  uint32_t *indices;  // NULL until a block has a dictionary
} sne_block_column;

static void *next_values(const sne_block_column *column) {
  return column->values + (size_t)column->value_count * column->type->width;
}

static sne_status read_nulls(const sne_block_reader *reader, sne_block_column *column,
                             uint8_t flags, uint32_t count, sne_bytes *in) {
  if (!(flags & (SNE_BLOCK_SOME_NULL | SNE_BLOCK_ALL_NULL))) return SNE_OK;
  if (!column->nulls) SNE_SCRATCH_ZEROED(column->nulls, reader->arena, reader->capacity);
  if (flags & SNE_BLOCK_ALL_NULL) {
    memset(column->nulls + reader->count, 1, count);
  } else {
    REQUIRE(sne_unpack_bits(in, count, column->nulls + reader->count));
  }
  return SNE_OK;
}

static sne_status read_wide_decimals(uint8_t flags, uint32_t count, sne_bytes *in,
                                     int64_t *halves) {
  int64_t half[SNE_BATCH_ROWS];
  REQUIRE(sne_unpack_integers(in, sizeof *half, count, half));
  for (size_t i = 0; i < count; i++) {
    halves[2 * i] = half[i];
    halves[2 * i + 1] = half[i] >> 63;
  }
  if (!(flags & SNE_BLOCK_WIDE)) return SNE_OK;
  REQUIRE(sne_unpack_integers(in, sizeof *half, count, half));
  for (size_t i = 0; i < count; i++) halves[2 * i + 1] = half[i];
  return SNE_OK;
}

// The stream's buffer moves on, so text that views will point into is copied to the arena.
static sne_status read_text(sne_block_reader *reader, uint8_t flags, size_t size, bool is_inlined,
                            sne_bytes *in, const uint8_t **text) {
  size_t stored_size = size;
  if (flags & SNE_BLOCK_LZ4) {
    const uint8_t *prefix = sne_bytes_take(in, sizeof(uint32_t));
    REQUIRE(prefix);
    stored_size = sne_load32(prefix);
    REQUIRE(size <= INT32_MAX && size / MAX_LZ4_RATIO <= stored_size);
  }
  const uint8_t *stored = sne_bytes_take(in, stored_size);
  REQUIRE(stored);
  *text = stored;
  if (is_inlined && !(flags & SNE_BLOCK_LZ4)) return SNE_OK;
  uint8_t *copy;
  SNE_SCRATCH(copy, reader->arena, size);
  if (flags & SNE_BLOCK_LZ4) {
    REQUIRE(LZ4_decompress_safe((const char *)stored, (char *)copy, (int)stored_size, (int)size) ==
            (int)size);
  } else {
    memcpy(copy, stored, size);
  }
  reader->string_bytes += size;
  *text = copy;
  return SNE_OK;
}

static sne_status read_strings(sne_block_reader *reader, uint8_t flags, uint32_t count,
                               sne_bytes *in, sne_string *strings) {
  uint32_t lengths[SNE_BATCH_ROWS];
  REQUIRE(sne_unpack_integers(in, sizeof *lengths, count, lengths));
  size_t total = 0;
  uint32_t longest = 0;
  for (uint32_t i = 0; i < count; i++) {
    total += lengths[i];
    longest = SNE_MAX(longest, lengths[i]);
  }
  const uint8_t *text;
  SNE_TRY(read_text(reader, flags, total, longest <= SNE_STRING_INLINE, in, &text));
  for (uint32_t i = 0; i < count; i++) {
    strings[i] = sne_string_view(text, lengths[i]);
    text += lengths[i];
  }
  return SNE_OK;
}

// Reads which of the block's values each of its rows has, and how many values there are.
static sne_status read_indices(const sne_block_reader *reader, sne_block_column *column,
                               uint8_t flags, uint32_t count, sne_bytes *in,
                               uint32_t *value_count) {
  const uint32_t first = column->value_count;
  *value_count = count;
  if (!(flags & SNE_BLOCK_DICTIONARY)) {
    if (!column->indices) return SNE_OK;
    memcpy(column->indices + reader->count, sne_all_rows() + first, count * sizeof(uint32_t));
    return SNE_OK;
  }
  if (!column->indices) {
    SNE_SCRATCH(column->indices, reader->arena, reader->capacity);
    memcpy(column->indices, sne_all_rows(), reader->count * sizeof(uint32_t));
  }
  const uint8_t *prefix = sne_bytes_take(in, sizeof(uint16_t));
  REQUIRE(prefix);
  *value_count = (uint16_t)sne_load32(prefix);
  uint32_t *indices = column->indices + reader->count;
  REQUIRE(*value_count <= count && sne_unpack_integers(in, sizeof *indices, count, indices));
  uint32_t highest = 0;
  for (uint32_t i = 0; i < count; i++) {
    highest = SNE_MAX(highest, indices[i]);
    indices[i] += first;
  }
  REQUIRE(highest < *value_count);
  return SNE_OK;
}

static sne_status read_column(sne_block_reader *reader, sne_block_column *column, uint32_t rows,
                              sne_bytes *in) {
  const uint8_t *flags = sne_bytes_take(in, 1);
  REQUIRE(flags);
  uint32_t count;
  SNE_TRY(read_nulls(reader, column, *flags, rows, in));
  SNE_TRY(read_indices(reader, column, *flags, rows, in, &count));
  const sne_type *type = column->type;
  void *values = next_values(column);
  column->value_count += count;
  if (*flags & SNE_BLOCK_ALL_NULL) {
    memset(values, 0, (size_t)count * type->width);
    return SNE_OK;
  }
  if (type->storage == SNE_VIEW) return read_strings(reader, *flags, count, in, values);
  if (type->storage == SNE_INT128) return read_wide_decimals(*flags, count, in, values);
  REQUIRE(type->kind == SNE_BOOLEAN ? sne_unpack_bits(in, count, values)
                                    : sne_unpack_integers(in, type->width, count, values));
  return SNE_OK;
}

// Reads the block at the start of `bytes`, unless the batch has no room for it.
static sne_status read_block(sne_block_reader *reader, sne_stream *stream, sne_bytes bytes) {
  sne_block_header header;
  REQUIRE(bytes.size >= sizeof header);
  memcpy(&header, bytes.data, sizeof header);
  REQUIRE(header.size >= sizeof header && header.size <= INT32_MAX);
  REQUIRE(header.row_count > 0 && header.row_count <= reader->capacity);
  reader->is_full = reader->count + header.row_count > reader->capacity;
  if (reader->is_full) return SNE_OK;

  SNE_TRY(sne_stream_peek(stream, header.size, &bytes));
  REQUIRE(bytes.size >= header.size);
  REQUIRE(header.checksum == sne_block_checksum(bytes.data, header.size));
  sne_bytes in = {bytes.data + sizeof header, header.size - sizeof header};
  for (uint32_t c = 0; c < reader->column_count; c++) {
    SNE_TRY(read_column(reader, &reader->columns[c], header.row_count, &in));
  }
  REQUIRE(in.size == 0);
  sne_stream_consume(stream, header.size);
  reader->count += header.row_count;
  reader->is_full = reader->count == reader->capacity || reader->string_bytes > SNE_BLOCK_BYTES;
  return SNE_OK;
}

sne_status sne_block_reader_begin(sne_block_reader *reader, const sne_type *types,
                                  uint32_t column_count, sne_arena *arena) {
  size_t row_width = 0;
  for (uint32_t c = 0; c < column_count; c++) row_width += types[c].width;
  *reader = (sne_block_reader){
      .arena = arena, .column_count = column_count, .capacity = sne_block_max_rows(row_width)};
  SNE_SCRATCH_ZEROED(reader->columns, arena, column_count);
  for (uint32_t c = 0; c < column_count; c++) {
    reader->columns[c].type = &types[c];
    SNE_SCRATCH(reader->columns[c].values, arena, (size_t)reader->capacity * types[c].width);
  }
  return SNE_OK;
}

sne_status sne_block_reader_fill(sne_block_reader *reader, sne_stream *stream) {
  while (!reader->is_full) {
    sne_bytes bytes;
    SNE_TRY(sne_stream_peek(stream, sizeof(sne_block_header), &bytes));
    if (!bytes.size) break;
    const sne_status status = read_block(reader, stream, bytes);
    if (status == SNE_ERROR_CORRUPT) {
      return sne_stream_report_damage(stream, "a block of shuffled or spilled rows is damaged");
    }
    SNE_TRY(status);
  }
  return SNE_OK;
}

sne_status sne_block_reader_finish(const sne_block_reader *reader, sne_batch *batch) {
  sne_vector *vectors;
  SNE_SCRATCH(vectors, reader->arena, reader->column_count);
  for (uint32_t c = 0; c < reader->column_count; c++) {
    const sne_block_column *column = &reader->columns[c];
    vectors[c] = (sne_vector){column->type, column->values, column->nulls, column->indices};
    // The dictionary lasts for one batch, so it must be small for work per entry to pay.
    if (column->indices && column->value_count <= reader->count / 4) {
      vectors[c].dictionary_id = sne_dictionary_new_id();
      vectors[c].dictionary_size = column->value_count;
    }
  }
  *batch = (sne_batch){vectors, reader->column_count, reader->count};
  return SNE_OK;
}
