// parse_url(url, part[, key]). A URL is valid as java.net.URI has it: by RFC 2396, with most
// characters beyond ASCII allowed wherever an escape is.
#include <utf8proc.h>

#include "function/text/cursor.h"
#include "function/text/text.h"

// The parts of a URL that may hold a character, as bits.
enum { IN_HOST_NAME = 1, IN_USER = 2, IN_REGISTRY = 4, IN_PATH = 8, IN_QUERY = 16 };
#define ANYWHERE (IN_USER | IN_REGISTRY | IN_PATH | IN_QUERY)

static const uint8_t allowed[256] = {
    ['0' ... '9'] = ANYWHERE | IN_HOST_NAME,
    ['A' ... 'Z'] = ANYWHERE | IN_HOST_NAME,
    ['a' ... 'z'] = ANYWHERE | IN_HOST_NAME,
    ['-'] = ANYWHERE | IN_HOST_NAME,
    ['&' ... ','] = ANYWHERE,
    ['!'] = ANYWHERE,
    ['$'] = ANYWHERE,
    ['.'] = ANYWHERE,
    [':'] = ANYWHERE,
    [';'] = ANYWHERE,
    ['='] = ANYWHERE,
    ['_'] = ANYWHERE,
    ['~'] = ANYWHERE,
    ['@'] = IN_REGISTRY | IN_PATH | IN_QUERY,
    ['/'] = IN_PATH | IN_QUERY,
    ['?'] = IN_QUERY,
    ['['] = IN_QUERY,
    [']'] = IN_QUERY,
};

// A part that is absent has no `data`.
typedef struct url {
  sne_bytes scheme, authority, user, host, path, query, fragment;
} url;

static bool is_hexadecimal(uint8_t byte) { return sne_text_digit_value(byte) < 16; }

// The size of an escape or of a visible character beyond ASCII, if one is next; else 0.
static size_t other_size(sne_cursor in) {
  if (*in.at == '%') {
    return in.end - in.at >= 3 && is_hexadecimal(in.at[1]) && is_hexadecimal(in.at[2]) ? 3 : 0;
  }
  if (*in.at < 0x80) return 0;
  int32_t character;
  const ptrdiff_t size = utf8proc_iterate(in.at, in.end - in.at, &character);
  const utf8proc_category_t category = utf8proc_category(character);
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC ? 0 : (size_t)size;
}

// Takes the longest run that `part` may hold.
SNE_INLINE sne_bytes take_run(sne_cursor *in, uint8_t part) {
  const uint8_t *start = in->at;
  const uint8_t *at = start;
  for (size_t other = 1; other; at += other) {
    while (at < in->end && allowed[*at] & part) at++;
    other = at == in->end || part == IN_HOST_NAME ? 0 : other_size((sne_cursor){at, in->end});
  }
  in->at = at;
  return (sne_bytes){start, (size_t)(at - start)};
}

static bool take_ipv4_address(sne_cursor *in) {
  for (int i = 0; i < 4; i++) {
    uint64_t value;
    if (i > 0 && !sne_cursor_take(in, '.')) return false;
    while (in->end - in->at > 1 && in->at[0] == '0' && sne_is_digit(in->at[1])) in->at++;
    if (sne_cursor_take_digits(in, &value) - 1 >= 3 || value > 255) return false;
  }
  return sne_cursor_is_done(in) || *in->at == ':';
}

// Labels joined by dots. The last of several starts with a letter.
static bool take_host_name(sne_cursor *in) {
  const uint8_t *start = in->at;
  const uint8_t *last = NULL;
  while (sne_is_alphanumeric(sne_cursor_peek(in))) {
    last = take_run(in, IN_HOST_NAME).data;
    if (in->at[-1] == '-') return false;
    if (!sne_cursor_take(in, '.')) break;
  }
  return last && (last == start || sne_is_letter(*last));
}

// An authority that is not [user@]host[:port] is still valid, but has no user and no host.
static void split_authority(url *parsed) {
  sne_cursor in = sne_cursor_over(parsed->authority);
  sne_bytes user = {0};
  if (memchr(in.at, '@', parsed->authority.size)) {
    user = take_run(&in, IN_USER);
    in.at++;
  }
  const sne_cursor host = in;
  if (!take_ipv4_address(&in)) {
    in = host;
    if (!take_host_name(&in)) return;
  }
  const size_t host_size = (size_t)(in.at - host.at);
  if (sne_cursor_take(&in, ':')) {
    uint64_t port;
    while (sne_cursor_take(&in, '0')) continue;
    if (sne_cursor_take_digits(&in, &port) > 10 || port > INT32_MAX) return;
  }
  if (!sne_cursor_is_done(&in)) return;
  parsed->user = user;
  parsed->host = (sne_bytes){host.at, host_size};
}

// A colon before any of `/?#` ends a scheme, which must then be well formed.
static bool take_scheme(sne_cursor *in, url *parsed) {
  const uint8_t *at = in->at;
  bool is_valid = sne_is_letter(sne_cursor_peek(in));
  for (; at < in->end && *at != ':' && *at != '/' && *at != '?' && *at != '#'; at++) {
    is_valid &= allowed[*at] & IN_HOST_NAME || *at == '+' || *at == '.';
  }
  if (at == in->end || *at != ':') return true;
  parsed->scheme = (sne_bytes){in->at, (size_t)(at - in->at)};
  in->at = at + 1;
  return is_valid;
}

static sne_row_outcome take_hierarchy(sne_cursor *in, url *parsed) {
  if (in->end - in->at >= 2 && in->at[0] == '/' && in->at[1] == '/') {
    in->at += 2;
    if (sne_cursor_is_done(in)) return SNE_ROW_INVALID;
    const sne_bytes authority = take_run(in, IN_REGISTRY);
    if (sne_cursor_peek(in) == '[') return SNE_ROW_DEFERRED;  // an IPv6 address
    if (authority.size) parsed->authority = authority;
  }
  parsed->path = take_run(in, IN_PATH);
  if (sne_cursor_take(in, '?')) parsed->query = take_run(in, IN_QUERY);
  return SNE_ROW_DONE;
}

static sne_row_outcome parse(const sne_string *string, url *parsed) {
  if (!sne_text_is_valid(string)) return SNE_ROW_DEFERRED;
  sne_cursor in = sne_cursor_over(sne_text_of(string));
  *parsed = (url){0};
  if (!take_scheme(&in, parsed)) return SNE_ROW_INVALID;
  if (parsed->scheme.data && sne_cursor_peek(&in) != '/') {
    if (take_run(&in, IN_QUERY).size == 0) return SNE_ROW_INVALID;
  } else {
    const sne_row_outcome outcome = take_hierarchy(&in, parsed);
    if (outcome != SNE_ROW_DONE) return outcome;
  }
  if (sne_cursor_take(&in, '#')) parsed->fragment = take_run(&in, IN_QUERY);
  return sne_cursor_is_done(&in) ? SNE_ROW_DONE : SNE_ROW_INVALID;
}

static sne_bytes part_of(url *parsed, sne_bytes name) {
  const bool is_host = sne_text_is(name, "HOST");
  if (is_host || sne_text_is(name, "USERINFO")) {
    if (parsed->authority.data) split_authority(parsed);
    return is_host ? parsed->host : parsed->user;
  }
  if (sne_text_is(name, "PATH")) return parsed->path;
  if (sne_text_is(name, "QUERY")) return parsed->query;
  if (sne_text_is(name, "REF")) return parsed->fragment;
  if (sne_text_is(name, "PROTOCOL")) return parsed->scheme;
  if (sne_text_is(name, "AUTHORITY")) return parsed->authority;
  if (!sne_text_is(name, "FILE")) return (sne_bytes){0};
  const size_t query_size = parsed->query.data ? 1 + parsed->query.size : 0;
  return (sne_bytes){parsed->path.data, parsed->path.size + query_size};
}

SNE_INLINE sne_row_outcome url_part_row(sne_call *call, uint32_t row) {
  url parsed;
  const sne_row_outcome outcome = parse(&SNE_ARGUMENT(sne_string, call, 0, row), &parsed);
  if (outcome != SNE_ROW_DONE) return outcome;
  const sne_bytes part = part_of(&parsed, sne_text_argument(call, 1, row));
  return part.data ? sne_text_put_part(call, row, part) : SNE_ROW_NULL;
}
SNE_ROW_KERNEL(url_part)

// Spark puts the key, unquoted, in a regular expression. Of its syntax only `.` is taken here.
static bool is_plain_key(sne_bytes key) {
  for (size_t i = 0; i < key.size; i++) {
    const uint8_t byte = key.data[i];
    if (!sne_is_alphanumeric(byte) && !sne_is_one_of(byte, i ? "_-%:~." : "_-%:~")) return false;
  }
  return true;
}

static bool take_key(sne_cursor *in, sne_bytes key) {
  for (size_t i = 0; i < key.size; i++) {
    if (key.data[i] == '.' && !sne_cursor_is_done(in)) {
      in->at += sne_text_character_size(*in->at);
    } else if (!sne_cursor_take(in, key.data[i])) {
      return false;
    }
  }
  return sne_cursor_take(in, '=');
}

SNE_INLINE sne_row_outcome url_parameter_row(sne_call *call, uint32_t row) {
  if (!sne_text_is(sne_text_argument(call, 1, row), "QUERY")) return SNE_ROW_NULL;
  url parsed;
  const sne_row_outcome outcome = parse(&SNE_ARGUMENT(sne_string, call, 0, row), &parsed);
  if (outcome != SNE_ROW_DONE) return outcome;
  if (!parsed.query.data) return SNE_ROW_NULL;
  const sne_bytes key = sne_text_argument(call, 2, row);
  if (!is_plain_key(key)) return SNE_ROW_DEFERRED;
  for (sne_cursor pair = sne_cursor_over(parsed.query);;) {
    sne_cursor value = pair;
    const bool is_found = take_key(&value, key);
    if (!is_found) value = pair;
    const uint8_t *separator = memchr(value.at, '&', sne_cursor_rest(value).size);
    if (separator) value.end = separator;
    if (is_found) return sne_text_put_part(call, row, sne_cursor_rest(value));
    if (!separator) return SNE_ROW_NULL;
    pair.at = separator + 1;
  }
}
SNE_ROW_KERNEL(url_parameter)

const sne_function sne_url_functions[] = {
    {"url_part", url_part},
    {"url_parameter", url_parameter},
    {NULL},
};
