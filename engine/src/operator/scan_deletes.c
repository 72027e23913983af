#include "operator/scan_deletes.h"

SNE_INLINE bool is_deleted(ProtobufCBinaryData bits, uint64_t row) {
  return row / 8 < bits.len && (bits.data[row / 8] >> row % 8 & 1);
}

void sne_scan_deletes_apply(const Sne__Plan__FileSplit *split, sne_scan_span *span) {
  const ProtobufCBinaryData bits = split->deleted_rows;
  const uint64_t first = span->first_file_row + span->start;
  if (first / 8 >= bits.len) return;
  const uint32_t count = span->count;
  const bool is_whole = count == span->size;
  uint32_t *rows = span->rows;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t row = is_whole ? i : rows[i];
    rows[kept] = row;
    kept += !is_deleted(bits, first + row);
  }
  span->count = kept;
}

uint64_t sne_scan_deletes_count(const Sne__Plan__FileSplit *split, uint64_t first, uint64_t count) {
  const uint64_t end = SNE_MIN(first + count, (uint64_t)split->deleted_rows.len * 8);
  uint64_t deleted = 0;
  for (uint64_t row = first; row < end; row++) deleted += is_deleted(split->deleted_rows, row);
  return deleted;
}
