-- Cutting, joining, splitting and changing strings, with empty, multi-byte, malformed and null arguments.
CREATE TABLE t (id INT, s STRING, u STRING, n INT) USING parquet;
INSERT INTO t VALUES (1, 'a,b,,c,,', ',', 2), (2, '', '', 0), (3, ' \tmixed CASE o\'clock  éTÉ ßa ǆ', 'c', -1), (4, 'ΟΔΟΣ İz', 'Σ', 9), (5, '😀x😀', '😀', 1), (6, NULL, 'q', 3), (7, 'word', '', 300), (8, 'word', NULL, NULL), (9, 'aaaaa', 'aa', -2), (10, CAST(X'61FF2C62E28278' AS STRING), ',', 1), (11, 'a,b', CAST(X'80' AS STRING), 7), (12, 'Tymczak and Ashcraft, 1984: a longer line', 'é.', 45), (13, 'k:v,l,m:n:o', 'l', -9), (14, 'x\0y', '\0', 2);
SELECT id, split(s, ','), split(s, ',', n), split(s, ''), split(s, '', n), split(s, '\\s+'), split(s, 'a*', n), split(s, '(?=c)'), split(s, '\\.'), split(s, u), regexp_extract_all(s, '([a-z])([a-z])?', 2), regexp_count(s, '[aeiou]?'), regexp_count(s, u), regexp_instr(s, 'x|z'), regexp_substr(s, '[A-Z]+') FROM t;
SELECT id, split_part(s, u, 1), split_part(s, u, 2), split_part(s, u, -1), split_part(s, u, -2), split_part(s, ',', nullif(n, 0)), substring_index(s, u, n), substring_index(s, u, -n), left(s, n), right(s, n), btrim(s, u), overlay(s, u, n), overlay(s, u, 2, n), overlay(binary(s), binary(u), n, 1), locate(u, s, n), find_in_set(u, s), find_in_set('', s) FROM t;
SELECT id, concat_ws(u, s, NULL, s), concat_ws(u), concat_ws('-', IF(id = 3, NULL, array(s, NULL, u)), u, split(s, ',')), repeat(s, n), space(n), lpad(s, n, u), rpad(s, n, u), lpad(binary(s), abs(n), binary(u)), rpad(binary(s), abs(n)), elt(id % 2 + 1, s, u), elt(n % 1 + 1, binary(s), X'00'), chr(n), chr(id * 128 - 1), ascii(s), ascii(u), bit_length(s) FROM t;
SELECT id, initcap(s), reverse(s), replace(s, u), replace(s, u, '<long>'), translate(s, 'a😀oa,', 'é*\0'), translate(s, u, s), mask(s), mask(s, 'é', NULL, '0', '*'), quote(s), s ILIKE '%case%', startswith(binary(s), binary(u)), endswith(binary(s), binary(u)), contains(binary(s), binary(u)), levenshtein(s, u), levenshtein(repeat(s, 9), repeat(u, 70)), levenshtein(s, u, coalesce(n, 0)), soundex(s), soundex(substr(s, 13)) FROM t;
SELECT id, str_to_map(s), str_to_map(s, '[,:]', '') FROM t WHERE id IN (2, 6, 10, 11, 13);
-- These fail, some in ANSI mode alone.
SELECT str_to_map(s) FROM t WHERE id = 1;
SELECT split_part(s, u, n) FROM t;
SELECT elt(n, s, u) FROM t;
SELECT split(s, u || '(') FROM t;
SELECT lpad(binary(s), n) FROM t;
-- Spark stops at the first null argument.
SELECT locate(u, string(1 DIV (id - 8)), 1), split_part(s, string(1 DIV (id - 6)), 1), levenshtein(u, string(2 DIV (id - 8))), concat(u, string(3 DIV (id - 8))) FROM t;
SET spark.sql.mapKeyDedupPolicy=LAST_WIN;
SET spark.sql.icu.caseMappings.enabled=false;
SELECT id, str_to_map(s), str_to_map(s || ',k:w', ',', u), initcap(s) FROM t;
