"""The calls that expressions are made of: a few for each kind, since test_functions.py tries them all."""

from .kinds import Kind

INTEGER, DECIMAL, DOUBLE, BOOLEAN, TEXT = Kind.INTEGER, Kind.DECIMAL, Kind.DOUBLE, Kind.BOOLEAN, Kind.TEXT
EDGE_INTEGER, EDGE_DECIMAL = Kind.EDGE_INTEGER, Kind.EDGE_DECIMAL
JSON, BLOB, UUID = Kind.JSON, Kind.BLOB, Kind.UUID
DATE, TIME, TIMESTAMP, ZONED, INTERVAL = Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.ZONED, Kind.INTERVAL
LIST, STRUCT, MAP, NESTED = Kind.LIST, Kind.STRUCT, Kind.MAP, Kind.NESTED

# A template, and the kind of each of its slots.
Form = tuple[str, list[Kind]]

FUNCTIONS: dict[Kind, list[Form]] = {
    INTEGER: [
        ("({} + {})", [INTEGER, INTEGER]),
        ("({} - {})", [INTEGER, INTEGER]),
        ("({} + 1)", [INTEGER]),
        ("({}::BIGINT * 3)", [INTEGER]),
        ("({} % 3)", [INTEGER]),
        ("({} // 2)", [INTEGER]),
        ("(- {})", [INTEGER]),
        ("abs({})", [INTEGER]),
        ("({} % 100)::INTEGER", [EDGE_INTEGER]),
        ("sign({})::INTEGER", [EDGE_DECIMAL]),
        ("{}::INTEGER", [BOOLEAN]),
        ("length({})", [TEXT]),
        ("({} ->> 'n')::INTEGER", [JSON]),
        ("octet_length({})", [BLOB]),
        ("month({})", [DATE]),
        ("date_diff('day', {}, {})", [DATE, DATE]),
        ("minute({})", [TIME]),
        ("hour({})", [TIMESTAMP]),
        ("hour({})", [ZONED]),
        ("day({})", [INTERVAL]),
        ("({})[1]", [LIST]),
        ("len({})", [LIST]),
        ("({}).n", [STRUCT]),
        ("({})['a']", [MAP]),
        ("(({})[1]).l[1]", [NESTED]),
    ],
    DECIMAL: [
        ("({} + {})", [DECIMAL, DECIMAL]),
        ("({} - {} % 100)", [DECIMAL, INTEGER]),
        ("({} * 1.5)", [DECIMAL]),
        ("round({}, 1)", [DECIMAL]),
    ],
    EDGE_INTEGER: [
        ("{}", [INTEGER]),
        ("({}::HUGEINT + {})", [EDGE_INTEGER, EDGE_INTEGER]),
        ("({} // 3)", [EDGE_INTEGER]),
        *((f"TRY_CAST({{}} AS {name})", [EDGE_INTEGER]) for name in ("TINYINT", "UINTEGER", "BIGINT")),
    ],
    EDGE_DECIMAL: [
        ("(- {})", [EDGE_DECIMAL]),
        ("({}::DECIMAL(38,4) - {})", [EDGE_DECIMAL, EDGE_DECIMAL]),
        ("TRY_CAST({} AS DECIMAL(9,1))", [EDGE_DECIMAL]),
    ],
    DOUBLE: [
        ("({} + {})", [DOUBLE, DOUBLE]),
        ("({} * 2)", [DOUBLE]),
        ("(- {})", [DOUBLE]),
        ("({} % 1000 / 4)::DOUBLE", [INTEGER]),
        ("floor({})", [DOUBLE]),
    ],
    BOOLEAN: [
        ("({} AND {})", [BOOLEAN, BOOLEAN]),
        ("(({} AND {}) OR ({} AND {}))", [BOOLEAN] * 4),
        ("({} OR {})", [BOOLEAN, BOOLEAN]),
        ("({} OR {})", [BOOLEAN, BOOLEAN]),
        ("(NOT {})", [BOOLEAN]),
        ("({} IS NOT TRUE)", [BOOLEAN]),
        ("({} LIKE 'a%')", [TEXT]),
        ("({} NOT LIKE '%b_%')", [TEXT]),
        ("({} ILIKE '%B')", [TEXT]),
        ("regexp_matches({}, '^a.*[bl]')", [TEXT]),
        ("({} < {})", [INTEGER, DOUBLE]),
        ("({} % 100 = {})", [INTEGER, DECIMAL]),
        ("({} >= {})", [EDGE_INTEGER, INTEGER]),
        ("({} < {})", [EDGE_DECIMAL, EDGE_INTEGER]),
        ("isnan({})", [DOUBLE]),
        ("({}::TIMESTAMP < TIMESTAMP '1969-10-26 01:30:00')", [ZONED]),
        ("({}::DATE = DATE '1970-01-01')", [TIMESTAMP]),
        ("list_contains({}, 1)", [LIST]),
    ],
    TEXT: [
        ("({} || {})", [TEXT, TEXT]),
        ("concat({}, {})", [TEXT, INTEGER]),
        ("upper({})", [TEXT]),
        ("substring({}, 1, 2)", [TEXT]),
        ("replace({}, 'a', 'xy')", [TEXT]),
        ("hex({})", [BLOB]),
        ("({} ->> 's')", [JSON]),
        ("({}).s", [STRUCT]),
        *(("{}::VARCHAR", [kind]) for kind in (INTEGER, UUID, DATE, ZONED, LIST, MAP)),
    ],
    JSON: [("to_json({})", [STRUCT]), ("({} -> '$[1]')", [JSON])],
    BLOB: [("({} || {})", [BLOB, BLOB]), ("encode({})", [TEXT])],
    UUID: [("{}::VARCHAR::UUID", [UUID])],
    DATE: [
        ("({} + ({} % 40)::INTEGER)", [DATE, INTEGER]),
        ("date_trunc('month', {})::DATE", [DATE]),
        ("{}::DATE", [TIMESTAMP]),
        ("{}::DATE", [ZONED]),
    ],
    TIME: [("({} + {})", [TIME, INTERVAL])],
    TIMESTAMP: [
        ("({} + INTERVAL 7 HOUR)", [TIMESTAMP]),
        ("({} - {})", [TIMESTAMP, INTERVAL]),
        ("date_trunc('day', {})", [TIMESTAMP]),
        ("{}::TIMESTAMP", [ZONED]),
    ],
    ZONED: [("({} + {})", [ZONED, INTERVAL]), ("date_trunc('day', {})", [ZONED])],
    INTERVAL: [("({} + INTERVAL 1 MONTH)", [INTERVAL]), ("to_days(abs({} % 3)::INTEGER)", [INTEGER])],
    LIST: [
        ("[({} % 5)::INTEGER]", [INTEGER]),
        ("({})[2:]", [LIST]),
        ("list_sort({})", [LIST]),
        ("list_transform({}, lambda e: e // 2)", [LIST]),
        ("map_values({})", [MAP]),
    ],
    STRUCT: [("struct_pack(n := ({} % 5)::INTEGER, s := {})", [INTEGER, TEXT])],
    MAP: [("map(['a'], [({} % 5)::INTEGER])", [INTEGER])],
    NESTED: [("[struct_pack(s := {}, l := {}::BIGINT[])]", [TEXT, LIST]), ("({})[2:]", [NESTED])],
}

# The slots are for the argument, and for FILTER and OVER. An average is rounded, so that its last digit is
# the same however it is worked out. The argument of None is of any kind.
AGGREGATES: dict[Kind, list[tuple[str, Kind | None]]] = {
    INTEGER: [*[("count({}){}", None), ("sum({}){}", INTEGER)] * 3, ("bit_or({}){}", INTEGER)],
    DECIMAL: [("sum({}){}", DECIMAL)],
    EDGE_INTEGER: [("sum({}){}", EDGE_INTEGER), ("bit_xor({}){}", EDGE_INTEGER)],
    EDGE_DECIMAL: [("sum({}){}", EDGE_DECIMAL)],
    DOUBLE: [
        ("sum({}){}", DOUBLE),
        *(("(round(avg({}){} * 4) / 4)", kind) for kind in (INTEGER, DECIMAL, DOUBLE)),
        ("median({}){}", INTEGER),
    ],
    BOOLEAN: [("bool_and({}){}", BOOLEAN), ("bool_or({}){}", BOOLEAN)],
    MAP: [(f"histogram({{}}){{}}::{MAP}", TEXT)],
}
