"""Functions of strings, patterns and URLs."""

import base64
from urllib.parse import quote_plus

from .. import values

URLS = [
    "https://user:pw@example.org:8080/a/b.html?a=1&b=x%20y&c#top",
    "http://[::1]/?b=",
    "ftp://example.org",
    "mailto:a@example.org",
    "/relative/path?a=b",
]
REGEXES = ["a", "(a)(b)?", r"(\d+)", r"(\w+)\s", "^(.)", "(.)$", "([^a-c]*)", "(?i)(s)", r"\b(.)"]
REGEXES += [
    "(a|ab)(c|)",
    r"(\p{L}{2})",
    "(?<=a)(.)",
    "()",
    "(",
    r"(.)\1",
    r"(\P{ASCII})",
    r"\040",
    "(?s)(.+?) ",
]


def like_pattern(rng):
    return "".join(rng.choices(["%", "%", "_", "a", "b", "\\%", "\\", "\xe9"], k=rng.randint(0, 4)))


def encoded(rng):
    data = rng.randbytes(rng.choice([0, 1, 2, 3, 4, 8, 60]))
    forms = [data.hex(), base64.b64encode(data).decode(), quote_plus(f"\xe9 {data.hex()}/")]
    return values.mutated(rng, rng.choice(forms), "= \n%+-Q\xe9")


def entries(rng):
    return "".join(rng.choices([*"abc\xe9,,::. ", "a longer piece"], k=rng.randint(0, 9)))


CHARSETS = "'UTF-8'|'us-ascii'|'ISO-8859-1'|'UTF-16'|'UTF-16BE'|'UTF-16LE'|'UTF-32'"
PICTURES = "'999'|'S9,999.99'|'$0000.9MI'|'99999999.999PR'|'.99'"

SIGNATURES = [
    "int = {length|octet_length}({string})",
    "int = length({binary})",
    "string = substring({string}, {int}, {int})",
    "string = substring({string}, {small})",
    "binary = substring({binary}, {small}, {small})",
    "string = concat({string}, {string}, {string})",
    "binary = concat({binary}, {binary})",
    "string = {upper|lower|trim|ltrim|rtrim}({string})",
    "string = trim({BOTH|LEADING|TRAILING} {string} FROM {string})",
    "string = {lpad|rpad}({string}, {small}, {string})",
    "int = instr({string}, {string})",
    "int = locate({string}, {string}, {int})",
    "boolean = {startswith|endswith|contains}({string}, {string})",
    "boolean = ({string} LIKE {like})",
    "boolean = ({string} {LIKE|NOT LIKE} {ANY|ALL} ({=like}, {=like}))",
    "boolean = ({string} RLIKE {=regex})",
    "string = regexp_extract({string}, {regex}, {0|1|1|2})",
    "string = regexp_replace({string}, {=regex}, {''|'-'|'<$1>'|'$0$0'})",
    "string = parse_url({url}, {'HOST'|'PATH'|'QUERY'|'REF'|'PROTOCOL'|'FILE'|'AUTHORITY'})",
    "string = parse_url({url}, 'QUERY', {'a'|'b'|'c'})",
    "string = string({binary})",
    "binary = binary({string})",
    "int = {bit_length|ascii}({string})",
    "string = chr({INTEGRAL})",
    "string = {left|right}({string}, {int})",
    "string = btrim({string}, {string})",
    "binary = {lpad|rpad}({binary}, {small}, {binary})",
    "string = repeat({string}, {small})",
    "string = space({small})",
    "string = {initcap|reverse|soundex|quote|mask}({string})",
    "string = mask({string}, {'U'|NULL}, {'\xe9'|NULL}, {'0'|NULL}, {'*'|NULL})",
    "string = {replace|translate}({string}, {string}, {string})",
    "string = {replace|translate}({entries}, {separator}, {string})",
    "string = concat_ws({string}, {string}, {string})",
    "string = concat_ws({separator}, split({entries}, ','), {string}, array({string}, {string}))",
    "string = overlay({string}, {string}, {int}, {int})",
    "binary = overlay({binary}, {binary}, {small}, {small})",
    "string = elt({small}, {string}, {string})",
    "string = {substring_index|split_part}({string}, {string}, {int})",
    "string = {substring_index|split_part}({entries}, {separator}, {-2|-1|1|2|3})",
    "int = find_in_set({separator}, {entries})",
    "int = levenshtein({string}, {string})",
    "int = levenshtein({entries}, {entries}, {int})",
    "boolean = {startswith|endswith|contains}({binary}, {binary})",
    "boolean = ({string} ILIKE {like})",
    "int = {regexp_count|regexp_instr}({string}, {regex})",
    "string = regexp_substr({string}, {=regex})",
    "array<string> = regexp_extract_all({string}, {regex}, {0|1|1|2})",
    "array<string> = split({string}, {regex}, {int})",
    "array<string> = split({entries}, {separator}, {-1|-1|0|2})",
    "other = str_to_map({entries}, {separator}, {separator})",
    "string = try_parse_url({url}, {'HOST'|'PATH'})",
    "string = {md5|sha1|hex|base64}({binary})",
    "string = sha2({binary}, {0|224|256|384|512|1})",
    "bigint = crc32({binary})",
    "boolean = luhn_check({encoded})",
    "string = {hex|bin}({INTEGRAL})",
    "string = conv({encoded}, {2|10|16|36}, {small})",
    "string = conv({bigint}, {10|16}, {2|-10|16|-36})",
    "binary = {unhex|unbase64}({encoded})",
    "binary = {to_binary|try_to_binary}({encoded}, {'hex'|'base64'|'utf-8'})",
    "string = url_encode({string})",
    "string = {url_decode|try_url_decode}({encoded})",
    "boolean = is_valid_utf8({string})",
    "string = {make_valid_utf8|validate_utf8|try_validate_utf8}({string})",
    f"binary = encode({{string}}, {{{CHARSETS}}})",
    f"string = decode({{binary}}, {{{CHARSETS}}})",
    "string = format_number({NUMBER}, {small})",
    "string = format_number({NUMBER}, {'#,##0.00'|'#.##'|'0'|'#,###'|'#,###.0#'})",
    "string = format_string({'%d'|'%+,9d'|'%-5x.'|'%020X'|'%o'}, {INTEGRAL})",
    "string = format_string({'%f'|'%.0f'|'%+,012.2f'|'%-9.15f.'}, {FLOATING})",
    "string = format_string({'%s%s'|'%6s%%%-6s'|'%.2s %s'}, {string}, {NUMBER})",
    f"string = to_char({{decimal}}, {{{PICTURES}}})",
    f"other = {{to_number|try_to_number}}(string({{NUMBER}}), {{{PICTURES}}})",
]

DOMAINS = {
    "encoded": ("string", encoded),
    "entries": ("string", entries),
    "separator": ("string", [",", ",", ":", "", " ", "::", "\xe9", ".", r"\.", "[,:]+", "a"]),
    "like": ("string", like_pattern),
    "regex": ("string", REGEXES),
    "url": ("string", lambda rng: values.mutated(rng, rng.choice(URLS), " :/?#@%[]&=_.\xe9")),
}

SETTINGS = {
    "spark.sql.chunkBase64String.enabled": ["true", "false"],
    "spark.sql.icu.caseMappings.enabled": ["true", "false"],
    "spark.sql.legacy.codingErrorAction": ["true", "false"],
    "spark.sql.legacy.lpadRpadAlwaysReturnString": ["true", "false"],
    "spark.sql.mapKeyDedupPolicy": ["EXCEPTION", "LAST_WIN"],
}
