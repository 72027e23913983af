"""Aggregate and window functions. Their arguments come from the other families."""

SIGNATURES = []

# For groups and for frames, whatever the order of their rows. Quarters add up without rounding.
AGGREGATES = [
    "bigint = count(*)",
    "bigint = count({ANY})",
    "bigint = count({SCALAR}, {SCALAR2})",
    "EXACT = {min|max}({EXACT})",
    "FLOATING = {min|max}({FLOATING} + float(0))",
    "bigint = {sum|try_sum}({int})",
    "double = {sum|avg}({smallint} / 4)",
    "double = {avg|try_avg}({int})",
    "decimal = {sum|avg}(try_cast({decimal} AS {decimal(7,2)|decimal(17,4)|decimal(28,9)}))",
    "double ~ {stddev|stddev_pop|variance|var_pop}({tinyint})",
    "INTEGRAL = {bit_and|bit_or|bit_xor}({INTEGRAL})",
    "boolean = {bool_and|bool_or}({boolean})",
    "bigint = count_if({boolean})",
    "bigint = approx_count_distinct({KEY}, {0.05|0.3})",
    "other = sort_array({collect_list|collect_set}({EXACT}))",
    "int = size(collect_set({FLOATING}))",
    "other = percentile({INTEGRAL}, {0|0.3|0.5|1|array(0.9, 0.1)})",
    "other = percentile_approx({INTEGRAL}, {0|0.3|1|array(0.9, 0.1)})",
]

# For groups only.
DISTINCT = [
    "bigint = count(DISTINCT {KEY})",
    "bigint = count(DISTINCT {SCALAR}, {SCALAR2})",
    "other = {sum|avg}(DISTINCT {int})",
]

# For frames whose rows are in a total order.
IN_ORDER = [
    "ANY = {first|last}({ANY}, {true|false})",
    "ANY = nth_value({ANY}, {1|2|5}) {IGNORE NULLS|RESPECT NULLS}",
    "FLOATING = {min|max}({FLOATING})",
    "ANY = {min_by|max_by}({ANY}, {KEY})",
    "other = {sum|try_sum}({bigint})",
]

# For windows without a frame: first those that allow ties.
RANKINGS = ["other = {rank|dense_rank|percent_rank|cume_dist}()"]
POSITIONS = [
    "int = row_number()",
    "int = ntile({1|3|100})",
    "ANY = {lag|lead}({ANY}, {0|1|2|-1|50}) {IGNORE NULLS|RESPECT NULLS}",
    "ANY = {lag|lead}({ANY}, {1|3}, {=ANY})",
]

DOMAINS = {}

SETTINGS = {"spark.sql.legacy.statisticalAggregate": ["true"]}
