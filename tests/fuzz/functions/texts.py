"""Functions of strings, patterns and URLs."""

from .. import values

URLS = [
    "https://user:pw@example.org:8080/a/b.html?a=1&b=x%20y&c#top",
    "http://[::1]/?b=",
    "ftp://example.org",
    "mailto:a@example.org",
    "/relative/path?a=b",
]
REGEXES = ["a", "(a)(b)?", r"(\d+)", r"(\w+)\s", "^(.)", "(.)$", "([^a-c]*)", "(?i)(s)", r"\b(.)"]
REGEXES += ["(a|ab)(c|)", r"(\p{L}{2})", "(?<=a)(.)", "()", "(", r"(.)\1", "(?s)(.+?) "]


def like_pattern(rng):
    return "".join(rng.choices(["%", "%", "_", "a", "b", "\\%", "\\", "\xe9"], k=rng.randint(0, 4)))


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
]

DOMAINS = {
    "like": ("string", like_pattern),
    "regex": ("string", REGEXES),
    "url": ("string", lambda rng: values.mutated(rng, rng.choice(URLS), " :/?#@%[]&=_.\xe9")),
}

SETTINGS = {}
