"""Random scalar values. Each type has ordinary ones, and ones at the edges that break engines."""

import math
import struct
from datetime import datetime, timedelta
from decimal import Decimal

DAY = 86_400_000_000  # microseconds
EPOCH = datetime(1970, 1, 1)

SPECIAL_DOUBLES = [0.0, 1.0, 0.5, 2.0, math.nan, math.inf, 5e-324, 2.0**-1022, 2.0**31, 2.0**63]
SPECIAL_DOUBLES += [1.7976931348623157e308, 1e7, 1e-3, 2e23, 0.49999999999999994, math.pi, 709.9]

WORDS = ["a", "b", "ab", "abc", "A", "Spark", "SQL", "x y", "0", "12", "twelve bytes", ",", "-"]
WORDS += ["a long common prefix ", " "]
ODD_TEXTS = ["", "  ", "\t", "\n", "\r\n", "\0", "\x7f", "%", "_", "\\", "'", '"', "$1", ".", "*"]
ODD_TEXTS += list("\xe9\xdf\u0130\u0131\u03a3\u01c5\ufb01\u0301\u0663\u65e5\u3000\xa0\u2028\ufffd")
ODD_TEXTS += ["\U0001f600", "\U00010400", "z" * 70]
# None ends within a character, for which Spark has no determined results.
MALFORMED = [b"\x80", b"\xff", b"\xc3a", b"\xe2\x82a", b"\xf0\x9fab", b"\xc0\x80", b"\xed\xa0\x80"]

# In UTC: clock changes in the fuzzer's zones, calendar changes, leap days and ends of years.
MOMENTS = ["2021-03-14T10:00", "2021-11-07T09:00", "2018-11-04T03:00", "2011-12-30T10:00"]
MOMENTS += ["2021-04-03T15:00", "2021-10-02T15:30", "1883-11-18T20:00", "2045-03-12T10:00"]
MOMENTS += ["1582-10-10", "0001-01-01", "9999-12-31T23:59:59", "1970-01-01", "1900-03-01"]
MOMENTS += ["2000-02-29", "2024-02-29", "2021-01-01", "2023-01-31"]


def ordinary_integer(rng, bits):
    bound = min(rng.choice([3, 10, 100, 20_000]), 2 ** (bits - 2))
    return rng.randint(-bound // 3, bound)


def edge_integer(rng, bits):
    bound = 2 ** rng.choice([rng.randrange(bits), min(bits, 32) - 1, bits - 1])
    return rng.choice([-bound, bound - 1, rng.randrange(-bound, bound), -1, 0])


def ordinary_double(rng):
    short = rng.randint(-(10**5), 10**6) / 10 ** rng.randint(0, 5)
    return rng.choice([short, rng.uniform(-2, 2), rng.uniform(0, 1000), rng.randint(-9, 9) / 2])


def edge_double(rng):
    special = rng.choice(SPECIAL_DOUBLES)
    magnitude = rng.choice(
        [
            special,
            special,
            math.nextafter(rng.choice([special, ordinary_double(rng)]), rng.choice([0, math.inf])),
            rng.random() * 10.0 ** rng.randint(-25, 25),
            rng.choice([2.0, 10.0]) ** rng.randint(-70, 70),
            struct.unpack("d", rng.randbytes(8))[0],
        ]
    )
    return math.nan if math.isnan(magnitude) else rng.choice([magnitude, -magnitude])


def ordinary_decimal(rng, precision, scale):
    bound = 10 ** rng.randint(1, min(precision, scale + 3, 17))
    return Decimal(f"{rng.randrange(-bound // 4, bound)}E-{scale}")


def edge_decimal(rng, precision, scale):
    digits = rng.choice([precision, rng.randint(1, precision)])
    edges = [0, 10**digits - 1, 5 * 10 ** (digits - 1), 10 ** (digits - 1)]
    unscaled = rng.choice([rng.choice(edges), rng.randrange(10**digits)])
    return Decimal(f"{rng.choice([unscaled, -unscaled])}E-{scale}")


def ordinary_text(rng):
    return "".join(rng.choices(WORDS, k=rng.choice([1, 1, 2, 4]))).encode()


def edge_text(rng):
    pieces = [text.encode() for text in WORDS + ODD_TEXTS]
    if rng.random() < 0.2:
        pieces += MALFORMED * 3
    return b"".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 3, 9])))


def ordinary_micros(rng):
    micros = rng.randrange(10_000 * DAY, 22_000 * DAY)
    return micros - micros % rng.choice([1, 1000, 10**6, DAY])


def edge_micros(rng):
    moment = (datetime.fromisoformat(rng.choice(MOMENTS)) - EPOCH) // timedelta(microseconds=1)
    nearby = moment + rng.randint(-30, 30) * DAY // 48
    anytime = rng.randrange(-800_000 * DAY, 3_000_000 * DAY)
    return rng.choice([moment, moment - 1, nearby, nearby, anytime, edge_integer(rng, 64)])


def edge_days(rng):
    return edge_micros(rng) // DAY if rng.random() < 0.9 else edge_integer(rng, 32)


def edited(rng, text, alphabet):
    """The text with at most one character dropped, replaced or added."""
    at = rng.randint(0, len(text))
    return text[:at] + rng.choice(["", *alphabet]) + text[at + rng.randint(0, 1) :]


def mutated(rng, text, alphabet):
    """The text as it is, or with a few characters dropped, replaced or added."""
    for _ in range(rng.choice([0, 0, 0, 1, 1, 3])):
        text = edited(rng, text, alphabet)
    return text
