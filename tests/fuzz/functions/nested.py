"""Functions of structs, arrays and maps."""

SIGNATURES = [
    "struct<a:ANY,b:ANY2> = named_struct('a', {ANY}, 'b', {ANY2})",
    "ANY = ({struct<a:ANY,b:ANY2>}).a",
    "ANY2 = ({struct<a:ANY,b:ANY2>}).b",
    # Arrays
    "array<ANY> = array({ANY}, {ANY}, {ANY})",
    "int = {size|cardinality|array_size}({array<ANY>})",
    "ANY = ({array<ANY>})[{place}]",
    "ANY = {get|element_at|try_element_at}({array<ANY>}, {place})",
    "array<ANY> = ({array<struct<a:ANY,b:SCALAR>>}).a",
    "array<ANY> = concat({array<ANY>}, {array<ANY>})",
    "array<ANY> = {reverse|array_compact}({array<ANY>})",
    "array<ANY> = flatten({array<array<ANY>>})",
    "array<ANY> = slice({array<ANY>}, {place}, {int})",
    "array<ANY> = array_repeat({ANY}, {place})",
    "array<ANY> = {array_append|array_prepend}({array<ANY>}, {ANY})",
    "array<ANY> = array_insert({array<ANY>}, {place}, {ANY})",
    "other = arrays_zip({array<ANY>}, {array<ANY2>})",
    "string = array_join({array<string>}, {string})",
    "string = array_join({array<string>}, {string}, {string})",
    "boolean = array_contains({array<KEY>}, {KEY})",
    "bigint = array_position({array<KEY>}, {KEY})",
    "array<KEY> = array_remove({array<KEY>}, {KEY})",
    "array<KEY> = {array_distinct|sort_array|array_sort}({array<KEY>})",
    "array<KEY> = sort_array({array<KEY>}, false)",
    "array<KEY> = {array_union|array_intersect|array_except}({array<KEY>}, {array<KEY>})",
    "boolean = arrays_overlap({array<KEY>}, {array<KEY>})",
    "KEY = {array_min|array_max}({array<KEY>})",
    "array<int> = sequence({place}, {place})",
    "array<int> = sequence({place}, {place}, {place})",
    "array<tinyint> = sequence({tinyint}, {tinyint}, {tinyint})",
    "array<date> = sequence(date_add(DATE '2020-02-01', {place}), date_add(DATE '2020-03-30',"
    " {place}), INTERVAL {1 DAY|9 DAYS|1 MONTH|-1 MONTH})",
    # Maps
    "map<KEY,ANY> = map({KEY}, {ANY}, {KEY}, {ANY})",
    "map<string,ANY> = map('a', {ANY}, 'b', {ANY})",
    "int = size({map<KEY,ANY>})",
    "ANY = {element_at|try_element_at}({map<KEY,ANY>}, {KEY})",
    "boolean = map_contains_key({map<KEY,ANY>}, {KEY})",
    "array<KEY> = map_keys({map<KEY,ANY>})",
    "array<ANY> = map_values({map<KEY,ANY>})",
    "other = map_entries({map<KEY,ANY>})",
    "map<KEY,ANY> = map_from_arrays({array<KEY>}, {array<ANY>})",
    "map<KEY,ANY> = map_from_entries({array<struct<a:KEY,b:ANY>>})",
    "map<KEY,ANY> = map_concat({map<KEY,ANY>}, {map<KEY,ANY>})",
    # Lambdas
    "array<ANY2> = transform({array<ANY>}, x -> {ANY2 with x:ANY})",
    "array<ANY> = transform({array<ANY>}, (x, i) -> {ANY with x:ANY, i:int})",
    "array<ANY> = filter({array<ANY>}, x -> {boolean with x:ANY})",
    "boolean = {exists|forall}({array<ANY>}, x -> {boolean with x:ANY})",
    "array<ANY> = zip_with({array<ANY>}, {array<ANY2>}, (x, y) -> {ANY with x:ANY, y:ANY2})",
    "bigint = aggregate({array<ANY>}, {bigint}, (s, x) -> {bigint with s:bigint, x:ANY})",
    "ANY2 = reduce({array<ANY>}, {int}, (s, x) -> {int with s:int, x:ANY}, s -> {ANY2 with s:int})",
    "array<struct<a:KEY,b:SCALAR>> = array_sort({array<struct<a:KEY,b:SCALAR>>}, (l, r) ->"
    " CASE WHEN l.a {<|>} r.a THEN -1 WHEN l.a {=|<=>} r.a THEN 0 ELSE 1 END)",
    "map<KEY,ANY> = map_filter({map<KEY,ANY>}, (k, v) -> {boolean with k:KEY, v:ANY})",
    "map<KEY,ANY> = transform_keys({map<KEY,ANY>}, (k, v) -> {KEY with k:KEY, v:ANY})",
    "map<KEY,ANY2> = transform_values({map<KEY,ANY>}, (k, v) -> {ANY2 with k:KEY, v:ANY})",
    "map<EXACT,ANY> = map_zip_with({map<EXACT,ANY>}, {map<EXACT,ANY>}, (k, x, y) ->"
    " {ANY with k:EXACT, x:ANY, y:ANY})",
    # Casts
    "array<NUMBER2> = {CAST|try_cast}({array<NUMBER>} AS {@array<NUMBER2>})",
    "array<BASIC> = {CAST|try_cast}({array<string>} AS {@array<BASIC>})",
    "map<string,NUMBER2> = {CAST|try_cast}({map<string,NUMBER>} AS {@map<string,NUMBER2>})",
    "struct<a:NUMBER2,b:string> = {CAST|try_cast}({struct<a:NUMBER,b:ANY>}"
    " AS {@struct<a:NUMBER2,b:string>})",
    "string = CAST({array<ANY>} AS STRING)",
    "string = CAST({map<KEY,ANY>} AS STRING)",
]

# Not any int: Spark reads outside an array at the least one, and fills memory at the greatest.
DOMAINS = {"place": ("int", [*range(-4, 6), 40, -40])}

SETTINGS = {
    "spark.sql.mapKeyDedupPolicy": ["LAST_WIN"],
    "spark.sql.legacy.disableMapKeyNormalization": ["true"],
    "spark.sql.legacy.sizeOfNull": ["false"],
    "spark.sql.legacy.negativeIndexInArrayInsert": ["true"],
    "spark.sql.legacy.followThreeValuedLogicInArrayExists": ["false"],
    "spark.sql.legacy.castComplexTypesToString.enabled": ["true"],
}
