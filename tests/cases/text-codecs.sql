-- Digests, encodings, character sets and bases, on well-formed and malformed input.
CREATE TABLE t (id INT, s STRING, n BIGINT) USING parquet;
INSERT INTO t VALUES (1, '', 0), (2, NULL, NULL), (3, 'QUJD', -1), (4, 'QQ==', 9223372036854775807), (5, 'Q Q\n', -9223372036854775808), (6, 'a b+c/é😀*~', 255), (7, repeat('0123456789abcdefABC', 6), 224), (8, CAST(X'61F09F98C0E080EDA080F4' AS STRING), 256), (9, '%41%c3%A9+', 384), (10, '%4', 512), (11, '%ff%-0', 2), (12, ' -18446744073709551615 ', 36), (13, '79927398713', -16), (14, 'QQ=', 16), (15, '-', -10), (16, '٧', 1), (17, 'QUI=\n', 37);
SELECT id, md5(s), sha1(s), sha2(s, 224), sha2(s, int(n % 1000)), crc32(s), luhn_check(s), hex(s), hex(binary(s)), hex(n), bin(n), unhex(s), base64(s), unbase64(base64(s) || '\n'), to_binary(hex(s)), to_binary(base64(s), 'base64'), try_to_binary(s), try_to_binary(s, 'base64'), try_to_binary(s, 'utf-8'), url_encode(s), url_decode(url_encode(s)), try_url_decode(s), try_parse_url(s, 'PATH') FROM t;
SELECT id, is_valid_utf8(s), make_valid_utf8(s), try_validate_utf8(s), encode(s, 'UTF-8'), encode(s, 'utf-16'), encode(s, 'UTF-16LE'), encode(s, 'UTF-32'), decode(binary(s), 'ISO-8859-1'), decode(encode(s, 'UTF-16'), 'UTF-16'), decode(encode(s, 'UTF-16'), 'UTF-16BE'), decode(X'FFFE' || encode(s, 'UTF-16LE'), 'UTF-16'), decode(X'0000FEFF' || encode(s, 'UTF-32'), 'UTF-32') FROM t;
SELECT id, conv(s, 10, int(n % 100)), conv(s, 10, -10), conv(n, 10, -2), conv(left(s, 9), int(n % 100), 16) FROM t WHERE id != 7;
-- These fail, some in ANSI mode alone.
SELECT conv(s, 16, 10) FROM t;
SELECT unbase64(s) FROM t WHERE id = 14;
SELECT to_binary(s, 'base64') FROM t WHERE id = 17;
SELECT to_binary(s) FROM t;
SELECT url_decode(s) FROM t;
SELECT validate_utf8(s) FROM t;
SELECT decode(binary(s), 'UTF-8') FROM t;
SELECT encode(s, 'ISO-8859-1') FROM t;
SET spark.sql.legacy.codingErrorAction=true;
SET spark.sql.chunkBase64String.enabled=false;
SELECT id, base64(s), encode(s, 'US-ASCII'), encode(s, 'ISO-8859-1'), decode(binary(s), 'US-ASCII'), decode(binary(s), 'UTF-8'), decode(binary(s), 'UTF-16'), decode(binary(s), 'UTF-32') FROM t;
