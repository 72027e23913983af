-- Functions of dates and timestamps where clocks skip or repeat a midnight, half an hour or a day.
SET spark.sql.session.timeZone=America/Sao_Paulo;
CREATE TABLE t (id INT, ts TIMESTAMP, z TIMESTAMP_NTZ, d DATE, n INT, zone STRING) USING parquet;
INSERT INTO t VALUES
  (1, TIMESTAMP'2018-11-04 03:30:00.5Z', TIMESTAMP_NTZ'2018-11-04 00:30:00', DATE'2018-11-04', 1, 'America/Sao_Paulo'),
  (2, TIMESTAMP'2018-02-18 01:30:00Z', TIMESTAMP_NTZ'2018-02-17 23:30:00', DATE'2018-02-28', -1, 'America/Sao_Paulo'),
  (3, TIMESTAMP'2018-02-18 02:30:00.000001Z', TIMESTAMP_NTZ'2017-10-01 02:15:00', DATE'2020-02-29', 12, 'Australia/Lord_Howe'),
  (4, TIMESTAMP'2017-10-01 03:00:00Z', TIMESTAMP_NTZ'2011-12-30 12:00:00', DATE'2011-12-30', 0, 'Pacific/Apia'),
  (5, TIMESTAMP'2023-04-01 15:10:00Z', TIMESTAMP_NTZ'2023-04-02 01:45:00', DATE'2021-01-03', 31, '+05:45'),
  (6, TIMESTAMP'1969-12-31 23:59:59.999999Z', TIMESTAMP_NTZ'1969-12-31 23:59:59.25', DATE'1969-12-31', -13, 'PST'),
  (7, TIMESTAMP'1850-06-15 12:00:00.123456Z', TIMESTAMP_NTZ'0001-01-01 00:00:00', DATE'1582-10-10', 400, 'Europe/Amsterdam'),
  (8, TIMESTAMP'2500-10-31 00:59:59Z', TIMESTAMP_NTZ'9999-12-31 23:59:59.999999', DATE'2024-12-30', -400, 'GMT+1:07'),
  (9, NULL, NULL, NULL, NULL, NULL);
CREATE VIEW zoned AS SELECT id,
  date_trunc('microsecond', ts) a, date_trunc('millisecond', ts) b, date_trunc('second', ts) c, date_trunc('minute', ts) e, date_trunc('hour', ts) f,
  date_trunc('dd', ts) g, date_trunc('week', ts) h, date_trunc('mon', ts) i, date_trunc('quarter', ts) j, date_trunc('yy', ts) k, date_trunc('day', z) l,
  months_between(ts, d) m, months_between(d, z, false) o, unix_timestamp(d) p, to_timestamp_ntz(d, 'y') q, from_unixtime(n * 86399L, 'yyyy-MM-dd HH:mm[:ss] XXX') r,
  timestampadd(DAY, n, ts) s, timestampadd(HOUR, n, ts) u, timestampadd(QUARTER, n, ts) v, timestampadd(WEEK, n, z) w, timestampdiff(MINUTE, z, ts) x,
  timestampdiff(DAY, ts, d) y, timestampdiff(MONTH, d, ts) aa, timestampdiff(YEAR, ts, z) ab, ts - d ac, extract(SECOND FROM ts) ad,
  ts + make_dt_interval(n, 1) ae, ts - make_ym_interval(0, n) af, ts - make_interval(0, n, 0, n, 1) ag,
  make_timestamp(year(z), month(z), day(z), hour(z), minute(z), extract(SECOND FROM z)) ah,
  to_timestamp(CAST(z AS STRING), 'yyyy-MM-dd HH:mm:ss[.SSSSSS]') ai FROM t;
SELECT * FROM zoned;
SET spark.sql.session.timeZone=Australia/Lord_Howe;
SELECT * FROM zoned;
SET spark.sql.session.timeZone=Pacific/Apia;
SELECT * FROM zoned;
SET spark.sql.session.timeZone=UTC;
SELECT * FROM zoned;
SELECT id, trunc(d, 'week'), trunc(d, 'MM'), trunc(d, 'quarter'), trunc(d, 'year'), trunc(d, 'day'), last_day(d), next_day(d, 'SUN'), next_day(d, 'thursday'), weekday(d), dayname(d), monthname(d), extract(YEAROFWEEK FROM d), date_part('DOW_ISO', z), d - DATE'2000-01-01', d + make_interval(0, n, 1), d + INTERVAL '1' DAY * n, z - TIMESTAMP_NTZ'2000-01-01 00:00:00' FROM t;
SELECT id, unix_date(d), date_from_unix_date(n), unix_seconds(ts), unix_millis(ts), unix_micros(ts), unix_timestamp(ts), to_unix_timestamp(z), timestamp_seconds(n), timestamp_seconds(n / 7D), timestamp_seconds(n * 0.001), timestamp_millis(n), timestamp_micros(n) FROM t;
SELECT id, from_utc_timestamp(ts, zone), to_utc_timestamp(z, zone), convert_timezone(zone, 'Asia/Tokyo', z), from_utc_timestamp(ts, 'Europe/Berlin'), to_utc_timestamp(z, 'America/Sao_Paulo'), convert_timezone('Pacific/Apia', '-3:30', z), convert_timezone('EST', z), make_timestamp_ltz(year(z), month(z), day(z), hour(z), minute(z), 60, zone) FROM t;
SELECT id, try_make_timestamp(2023, n, 31, 23, 59, 60), try_make_timestamp_ntz(2024, 2, 28 + n, 0, 0, 59.5 + n), try_make_timestamp_ltz(n, 1, 1, n, n, 0, 'Asia/Kolkata'), try_to_date(zone, 'yyyy'), try_to_timestamp(zone, 'XXX') FROM t;
SELECT window.start, window.end, count(*) FROM t GROUP BY window(ts, '1 day', '6 hours', '1 hour');
SELECT make_date(2023, 2, 28 + n), make_date(n, n, n) FROM t;
SELECT from_utc_timestamp(ts, concat(zone, '/Nowhere')) FROM t WHERE id = 1;
SELECT timestampadd(YEAR, n * 1000, ts) FROM t;
SELECT timestamp_seconds(n * 1000000000000L) FROM t;
