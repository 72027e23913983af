"""Functions of structs, arrays and maps."""

SIGNATURES = [
    "struct<a:ANY,b:ANY2> = named_struct('a', {ANY}, 'b', {ANY2})",
    "ANY = ({struct<a:ANY,b:ANY2>}).a",
    "ANY2 = ({struct<a:ANY,b:ANY2>}).b",
]

DOMAINS = {}

SETTINGS = {}
