"""The jobs. Each ends in a checksum of all its rows, so that none is spent on handing them out."""

from dataclasses import dataclass

from sne_dev import tpc

LOG = """time TIMESTAMP, level STRING, service STRING, user BIGINT, tags ARRAY<STRING>,
    request STRUCT<path: STRING, status: INT, seconds: DOUBLE>, message STRING"""

JOBS = {
    "sessions": """
        WITH marked AS (
            SELECT *, int(coalesce(
                unix_timestamp(time) - unix_timestamp(lag(time) OVER visits) > 1800, true)) starts
            FROM clicks WHERE user_id IS NOT NULL
            WINDOW visits AS (PARTITION BY user_id ORDER BY time, id))
        SELECT user_id, session, min(time), max(time), count(*), count_if(action = 'buy'),
            min_by(parse_url(url, 'PATH'), id)
        FROM (SELECT *, sum(starts) OVER (PARTITION BY user_id ORDER BY time, id) AS session
              FROM marked)
        GROUP BY user_id, session""",
    "funnel": """
        SELECT day, count(viewed), count_if(carted > viewed), count_if(bought > carted)
        FROM (SELECT user_id, to_date(time) AS day,
                  min(time) FILTER (WHERE action = 'view') AS viewed,
                  min(time) FILTER (WHERE action = 'cart') AS carted,
                  max(time) FILTER (WHERE action = 'buy') AS bought
              FROM clicks GROUP BY ALL)
        GROUP BY day""",
    "paths": """
        SELECT path, count(*) FROM (
            SELECT concat_ws('>', slice(transform(
                array_sort(collect_list(struct(time, id, action))), x -> x.action), 1, 4)) path
            FROM clicks WHERE user_id > 4 GROUP BY user_id)
        GROUP BY path""",
    "retention": """
        WITH active AS (SELECT DISTINCT user_id, date_trunc('WEEK', time) AS week FROM clicks)
        SELECT cohort, datediff(week, cohort) DIV 7, plan, count(DISTINCT user_id)
        FROM (SELECT *, min(week) OVER (PARTITION BY user_id) AS cohort FROM active)
        JOIN (SELECT user_id, max_by(plan, version) AS plan FROM users GROUP BY 1) USING (user_id)
        GROUP BY ALL""",
    "latency": """
        SELECT date_trunc('HOUR', from_utc_timestamp(time, 'America/New_York')), action,
            percentile(millis, array(0.5, 0.95, 0.99)), approx_count_distinct(user_id), max(millis)
        FROM clicks GROUP BY ALL""",
    "campaigns": """
        SELECT parse_url(url, 'HOST'), split(parse_url(url, 'PATH'), '/')[1],
            coalesce(parse_url(url, 'QUERY', 'source'), 'direct'),
            url_decode(parse_url(url, 'QUERY', 'q')), count(*), bit_or(millis)
        FROM clicks GROUP BY ALL""",
    "browsers": r"""
        SELECT * FROM (
            SELECT date_format(time, 'yyyy-MM-dd') AS day, action,
                lower(regexp_extract(agent, '(\\w+)/\\d+\\.\\d+$', 1)) AS browser
            FROM clicks)
        PIVOT (count(*) FOR action IN ('view', 'search', 'cart', 'buy'))""",
    "devices-udf": """
        SELECT device_of(agent), hour(time), count(*), count(DISTINCT user_id)
        FROM clicks WHERE action != 'search' GROUP BY ALL""",
    "log-errors": """
        SELECT get_json_object(line, '$.service'), get_json_object(line, '$.request.status'),
            count(*), max(double(get_json_object(line, '$.request.seconds')))
        FROM logs WHERE get_json_object(line, '$.level') != 'INFO' GROUP BY ALL""",
    "log-flatten": f"""
        SELECT id, entry.time, entry.user, entry.request.*, entry.message, tag
        FROM (SELECT id, from_json(line, '{LOG}') AS entry FROM logs)
        LATERAL VIEW OUTER explode(entry.tags) AS tag""",
    "order-lines": """
        SELECT address.country, line.category, to_date(time), attributes['channel'],
            sum(line.price * line.quantity), count(*), sort_array(collect_set(address.city))
        FROM orders LATERAL VIEW explode(lines) AS line GROUP BY ALL""",
    "baskets": """
        SELECT id, aggregate(lines, 0L, (total, line) -> total + line.quantity),
            array_distinct(lines.category), size(filter(lines, line -> line.price > 100)),
            exists(lines, line -> line.category = 'kelp'), array_max(lines.price)
        FROM orders WHERE attributes['coupon'] IS NULL""",
    "order-export": """
        SELECT sha2(string(id), 256), to_json(struct(id, user_id, time, address, lines, attributes))
        FROM orders""",
    "clean-users": r"""
        SELECT user_id, initcap(trim(name)), md5(lower(email)), split_part(lower(email), '@', 2),
            lpad(regexp_replace(phone, '\\D', ''), 12, '0'), to_date(born, 'dd/MM/yyyy'),
            floor(months_between(DATE '2025-01-01', to_date(born, 'dd/MM/yyyy')) / 12)
        FROM (SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY version DESC) AS age
              FROM users)
        WHERE age = 1""",
}


@dataclass(frozen=True)
class Job(tpc.Query):
    may_tie = False


def queries() -> dict[str, Job]:
    return {
        name: Job("etl", name, f"SELECT count(*), sum(hash(*)) FROM ({sql})")
        for name, sql in JOBS.items()
    }
