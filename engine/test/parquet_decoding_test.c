// The run decoders, on both instruction paths, against streams of every run length and bit width.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// cmocka needs the headers above.
#include <cmocka.h>

#include "format/parquet/nulls.h"
#include "format/parquet/rle.h"
#include "format/parquet/thrift.h"

#define COUNT 6000U
#define MAX_RUN 600

typedef struct stream {
  uint32_t values[COUNT + MAX_RUN];
  uint8_t bytes[8 * COUNT];
  size_t size;
} stream;

static uint32_t random_below(uint64_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)((state >> 32) % limit);
}

static void put_varint(stream *out, uint32_t value) {
  for (; value > 127; value >>= 7) out->bytes[out->size++] = (uint8_t)(value | 128);
  out->bytes[out->size++] = (uint8_t)value;
}

static void put_bits(stream *out, const uint32_t *values, uint32_t count, uint32_t width) {
  for (uint32_t bit = 0; bit < count * width; bit++) {
    out->bytes[out->size + bit / 8] |= (values[bit / width] >> bit % width & 1) << bit % 8;
  }
  out->size += (count * width + 7) / 8;
}

static void make_stream(stream *out, uint32_t width) {
  memset(out, 0, sizeof *out);
  for (uint32_t done = 0; done < COUNT;) {
    const bool is_packed = random_below(2);
    const uint32_t length = 1 + random_below(random_below(8) ? 70 : MAX_RUN - 8);
    const uint32_t count = is_packed ? (length + 7) / 8 * 8 : length;
    uint32_t *values = out->values + done;
    for (uint32_t i = 0; i < count; i++) {
      values[i] = is_packed || !i ? random_below((uint64_t)1 << width) : values[0];
    }
    put_varint(out, is_packed ? count / 8 * 2 + 1 : count * 2);
    put_bits(out, values, is_packed ? count : 1, width);
    done += count;
  }
}

static void decodes_and_picks_in_turn(SNE_UNUSED void **state) {
  static stream in;
  for (uint32_t width = 0; width <= 32; width++) {
    make_stream(&in, width);
    sne_rle rle = sne_rle_over((sne_bytes){in.bytes, in.size}, width);
    uint32_t out[300 + SNE_RLE_SLACK];
    for (uint32_t at = 0; at + 400 < COUNT; at += random_below(20)) {
      const uint32_t count = random_below(300);
      assert_true(sne_rle_decode(&rle, at, count, out));
      assert_memory_equal(out, in.values + at, count * sizeof *out);
      at += count;
      const uint32_t positions[] = {at, at, at + 9, at + 70};
      assert_true(sne_rle_pick(&rle, positions, 4, out));
      for (int i = 0; i < 4; i++) assert_int_equal(out[i], in.values[positions[i]]);
      at += 70;
    }
  }
}

static void notices_a_stream_that_ends_early(SNE_UNUSED void **state) {
  static stream in;
  static uint32_t out[COUNT + SNE_RLE_SLACK];
  make_stream(&in, 11);
  for (size_t size = 0; size < in.size / 2; size += 7) {
    sne_rle rle = sne_rle_over((sne_bytes){in.bytes, size}, 11);
    assert_false(sne_rle_decode(&rle, 0, COUNT, out));
  }
}

static void refuses_a_last_group_without_padding(SNE_UNUSED void **state) {
  const uint8_t bytes[3 + SNE_PADDING] = {3, 7, 9};
  sne_rle rle = sne_rle_over((sne_bytes){bytes, 3}, 8);
  uint32_t out[2 + SNE_RLE_SLACK];
  assert_false(sne_rle_decode(&rle, 0, 2, out));
}

static void maps_rows_to_their_values(SNE_UNUSED void **state) {
  static stream levels;
  static uint32_t counting[COUNT + 8];
  static uint32_t spread[COUNT + 8];
  static uint32_t located[COUNT];
  static uint8_t flags[COUNT + 8];
  static uint8_t located_flags[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) counting[i] = i;
  sne_memory memory = {0};
  sne_parquet_nulls nulls = {.storage.memory = &memory};
  for (uint32_t first = 0; first < 20; first++) {
    make_stream(&levels, 1);
    assert_int_equal(
        sne_parquet_nulls_decode(&nulls, (sne_bytes){levels.bytes, levels.size}, 1, COUNT), SNE_OK);
    uint32_t position = 0;
    for (uint32_t row = 0; row < first; row++) position += levels.values[row];
    assert_int_equal(sne_parquet_nulls_position(&nulls, first), position);
    const uint32_t count = COUNT - first;
    sne_parquet_nulls_spread(&nulls, first, count, counting + position, UINT32_MAX, spread);
    sne_parquet_nulls_flags(&nulls, first, count, flags);
    sne_parquet_nulls_locate(&nulls, first, counting, count, COUNT, located, located_flags);
    for (uint32_t i = 0; i < count; i++) {
      const bool is_null = !levels.values[first + i];
      assert_int_equal(flags[i], is_null);
      assert_int_equal(located_flags[i], is_null);
      assert_int_equal(located[i], position);
      assert_int_equal(spread[i], is_null ? UINT32_MAX : position);
      position += !is_null;
    }
    assert_int_equal(nulls.count, COUNT - position);
  }
  sne_memory_clear(&memory);
}

static void refuses_thrift_that_nests_without_end(SNE_UNUSED void **state) {
  static uint8_t bytes[1000000];
  memset(bytes, 1 << 4 | SNE_THRIFT_STRUCT, sizeof bytes / 2);
  sne_thrift in = sne_thrift_over((sne_bytes){bytes, sizeof bytes});
  sne_thrift_skip(&in, SNE_THRIFT_STRUCT);
  assert_true(in.failed);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(decodes_and_picks_in_turn),
      cmocka_unit_test(notices_a_stream_that_ends_early),
      cmocka_unit_test(refuses_a_last_group_without_padding),
      cmocka_unit_test(maps_rows_to_their_values),
      cmocka_unit_test(refuses_thrift_that_nests_without_end),
  };
  const int failures = cmocka_run_group_tests_name("this processor", tests, NULL, NULL);
  sne_use_avx2 = false;
  return failures + cmocka_run_group_tests_name("portable", tests, NULL, NULL);
}
