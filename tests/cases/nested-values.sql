-- Structs, arrays and maps pass through every operator, and serve as keys.
CREATE TABLE t USING orc AS
SELECT id,
  CASE WHEN id % 11 = 0 THEN NULL WHEN id % 7 = 0 THEN array()
    ELSE array(id % 3, IF(id % 5 = 0, NULL, id % 2 - 1)) END AS numbers,
  array_repeat(CASE id % 4 WHEN 0 THEN '' WHEN 1 THEN 'a\0' WHEN 2 THEN 'a' ELSE 'a longer piece of text' END, CAST(id % 3 AS INT)) AS words,
  IF(id % 13 = 0, NULL, named_struct(
    'f', CASE id % 5 WHEN 0 THEN double('NaN') WHEN 1 THEN -0.0D WHEN 2 THEN 0.0D WHEN 3 THEN -1.5D END,
    'wide', CAST(IF(id % 6 = 0, NULL, id % 4 - 2) AS DECIMAL(30, 2)) * 1000000000,
    'inner', array(named_struct('b', CAST(id % 2 AS TINYINT), 's', string(id % 3))))) AS record,
  map(id % 2, array(id % 3), 7, NULL) AS lookup
FROM range(5000);
SELECT /*+ REPARTITION(3, numbers, record) */ * FROM t WHERE id % 9 = 1;
SELECT hash(numbers, words, record), xxhash64(numbers, words, record) FROM t WHERE id < 200;
SELECT record.f, record.wide, record.inner, struct(id, record.wide, numbers, NULL, lookup) FROM t WHERE id < 200;
SELECT IF(id % 2 = 0, numbers, array(1L)), coalesce(record, NULL), numbers IS NULL FROM t WHERE id < 200;
SELECT numbers < array(1L, 0L), numbers <=> array(0L, NULL), words = array('a', 'a'), record >= record FROM t WHERE id < 200;
SELECT numbers, words, record, count(*) FROM t GROUP BY ALL;
SELECT id % 4, first(id % 4), first(struct(id % 4, 'a constant long text')) FROM t GROUP BY 1;
-- ordered
SELECT id, lookup FROM t ORDER BY record DESC, words, numbers NULLS LAST, id;
-- ordered
SELECT id, lookup FROM t ORDER BY words DESC, numbers, id LIMIT 40;
SELECT id, rank() OVER (PARTITION BY numbers ORDER BY record), lag(lookup) OVER (ORDER BY id) FROM t;
SELECT /*+ MERGE(b) */ a.id, b.lookup FROM t a JOIN t b ON a.record = b.record AND a.numbers = b.numbers WHERE a.id < 50 AND b.id < 300;
SELECT /*+ SHUFFLE_HASH(b) */ a.id, b.lookup FROM t a LEFT JOIN t b ON a.words = b.words AND b.id < 9 WHERE a.id < 50;
SELECT /*+ BROADCAST(b) */ a.id, b.record FROM t a JOIN t b ON a.numbers = b.numbers WHERE a.id < 50 AND b.id < 40;
