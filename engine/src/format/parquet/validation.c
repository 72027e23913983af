#include "format/parquet/validation.h"

#include "format/parquet/thrift.h"

// No field that is checked has a higher id.
#define MAX_ID 16

typedef struct field_rule {
  sne_thrift_type type;  // SNE_THRIFT_STOP if the field is not checked
  bool is_required;
  bool is_list;
  uint32_t members;                 // of an enumeration, a bit for each value
  const struct field_rule *fields;  // of a struct that is looked into, by id
} field_rule;

typedef field_rule struct_rules[MAX_ID + 1];

#define I32 .type = SNE_THRIFT_I32
#define I64 .type = SNE_THRIFT_I64
#define BINARY .type = SNE_THRIFT_BINARY
#define STRUCT(rules) .type = SNE_THRIFT_STRUCT, .fields = (rules)
#define BELOW(count) I32, .members = (1U << (count)) - 1
#define ENCODING I32, .members = 0x3FD  // 1 was never used
#define PHYSICAL_TYPE BELOW(8)
#define PAGE_TYPE BELOW(4)
#define CODEC BELOW(8)
#define LIST .is_list = true
#define REQUIRED .is_required = true

// clang-format off
static const struct_rules key_value = {[1] = {BINARY, REQUIRED}};
static const struct_rules page_encoding_stats = {
    [1] = {PAGE_TYPE, REQUIRED}, [2] = {ENCODING, REQUIRED}, [3] = {I32, REQUIRED}};
static const struct_rules size_statistics = {[2] = {I64, LIST}, [3] = {I64, LIST}};
static const struct_rules column_metadata = {
    [1] = {PHYSICAL_TYPE, REQUIRED}, [2] = {ENCODING, LIST, REQUIRED},
    [3] = {BINARY, LIST, REQUIRED}, [4] = {CODEC, REQUIRED}, [5] = {I64, REQUIRED},
    [6] = {I64, REQUIRED}, [7] = {I64, REQUIRED}, [8] = {STRUCT(key_value), LIST},
    [9] = {I64, REQUIRED}, [11] = {I64}, [13] = {STRUCT(page_encoding_stats), LIST},
    [16] = {STRUCT(size_statistics)}};
static const struct_rules column_chunk = {
    [2] = {I64, REQUIRED}, [3] = {STRUCT(column_metadata), REQUIRED}};
static const struct_rules row_group = {
    [1] = {STRUCT(column_chunk), LIST, REQUIRED}, [2] = {I64, REQUIRED}, [3] = {I64, REQUIRED},
    [6] = {I64}};
static const struct_rules decimal_type = {[1] = {I32, REQUIRED}, [2] = {I32, REQUIRED}};
static const struct_rules logical_type = {[5] = {STRUCT(decimal_type)}};
static const struct_rules schema_element = {
    [1] = {PHYSICAL_TYPE}, [2] = {I32}, [3] = {I32}, [4] = {BINARY, REQUIRED}, [5] = {I32},
    [6] = {I32}, [7] = {I32}, [8] = {I32}, [9] = {I32}, [10] = {STRUCT(logical_type)}};
static const struct_rules file_metadata = {
    [1] = {I32, REQUIRED}, [2] = {STRUCT(schema_element), LIST, REQUIRED}, [3] = {I64, REQUIRED},
    [4] = {STRUCT(row_group), LIST, REQUIRED}, [5] = {STRUCT(key_value), LIST}};

static const struct_rules data_page_header = {
    [1] = {I32, REQUIRED}, [2] = {ENCODING, REQUIRED}, [3] = {ENCODING, REQUIRED},
    [4] = {ENCODING, REQUIRED}};
static const struct_rules dictionary_page_header = {
    [1] = {I32, REQUIRED}, [2] = {ENCODING, REQUIRED}};
static const struct_rules data_page_header_v2 = {
    [1] = {I32, REQUIRED}, [2] = {I32, REQUIRED}, [3] = {I32, REQUIRED}, [4] = {ENCODING, REQUIRED},
    [5] = {I32, REQUIRED}, [6] = {I32, REQUIRED}};
static const struct_rules page_header = {
    [1] = {PAGE_TYPE, REQUIRED}, [2] = {I32, REQUIRED}, [3] = {I32, REQUIRED},
    [5] = {STRUCT(data_page_header)}, [7] = {STRUCT(dictionary_page_header)},
    [8] = {STRUCT(data_page_header_v2)}};
// clang-format on

static void check_struct(sne_thrift *in, const field_rule *rules);

static void check_value(sne_thrift *in, const field_rule *rule) {
  if (rule->fields) {
    check_struct(in, rule->fields);
  } else if (!rule->members) {
    sne_thrift_skip(in, rule->type);
  } else if (!(rule->members >> sne_thrift_size(in, rule->type, 31) & 1)) {
    sne_thrift_fail(in);
  }
}

static void check_struct(sne_thrift *in, const field_rule *rules) {
  uint32_t seen = 0;
  for (sne_thrift_field field = {0}; sne_thrift_next(in, &field);) {
    const field_rule *rule = &rules[field.id > 0 && field.id <= MAX_ID ? field.id : 0];
    if (rule->type == SNE_THRIFT_STOP) {
      sne_thrift_skip(in, field.type);
      continue;
    }
    seen |= 1U << field.id;
    const sne_thrift_list values =
        rule->is_list ? sne_thrift_open_list(in, field.type) : (sne_thrift_list){1, field.type};
    if ((values.count && values.type != rule->type) || field.type == SNE_THRIFT_SET) {
      sne_thrift_fail(in);
    }
    for (uint32_t i = 0; i < values.count && !in->failed; i++) check_value(in, rule);
  }
  for (uint32_t id = 1; id <= MAX_ID; id++) {
    if (rules[id].is_required && !(seen >> id & 1)) sne_thrift_fail(in);
  }
}

static bool is_valid(sne_bytes bytes, const field_rule *rules) {
  sne_thrift in = sne_thrift_over(bytes);
  check_struct(&in, rules);
  return !in.failed;
}

bool sne_parquet_is_valid_footer(sne_bytes footer) { return is_valid(footer, file_metadata); }

bool sne_parquet_is_valid_page_header(sne_bytes header) { return is_valid(header, page_header); }
