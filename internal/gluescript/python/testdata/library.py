import base64, calendar, copy, hashlib, io, json, logging, math, os.path, re, sys, time, uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, asdict
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal, ROUND_HALF_UP
from functools import partial, reduce, wraps
from itertools import chain, count, groupby, product
from typing import Dict, List, Optional
from urllib.parse import urlparse, quote, unquote_plus
from zoneinfo import ZoneInfo

at = datetime(2024, 2, 29, 13, 5, 9, 120000)
print(at, repr(at), at.date(), at.isoformat(), f"{at:%Y/%m/%d %I%p %-d %j %a %B %f %y %U}", at.weekday(), at.replace(day=1, microsecond=0), at.date().toordinal())
print(at - timedelta(days=60, hours=14), at.date() + timedelta(1), at - datetime(2024, 3, 1), repr(timedelta(hours=-1)), timedelta(minutes=90) / 2, timedelta(1).total_seconds())
print(datetime.strptime("20240105 7:03 pm", "%Y%m%d %I:%M %p"), datetime.strptime("1 mar 99 +0530", "%d %b %y %z"), datetime.fromisoformat("2024-01-02T03:04:05.5+00:00"), date.fromisoformat("2024-01-02") < at.date())
utc = datetime.fromtimestamp(1720000000, timezone.utc)
print(repr(utc), utc.astimezone(ZoneInfo("America/New_York")), utc.timestamp(), utc.astimezone(timezone(timedelta(hours=9))).strftime("%H %z %Z"), time.strftime("%F %T", time.gmtime(86400)), calendar.monthrange(2023, 2)[1])
for bad in [lambda: date(2023, 2, 29), lambda: datetime.strptime("x", "%Y"), lambda: datetime.strptime("2024-1", "%Y"), lambda: json.dumps(at), lambda: math.sqrt(-1)]:
    try:
        bad()
    except (ValueError, TypeError) as e:
        print(type(e).__name__)

doc = json.loads('{"b": [1, 2.5, null, true, 12345678901234567890], "a": {"é": "\\n"}, "c": []}')
print(doc, json.dumps(doc), json.dumps({1: at}, default=str, separators=(",", ":")), json.dumps("é😀"))
print(json.dumps(doc, indent=2, sort_keys=True, ensure_ascii=False))
try:
    json.loads("{bad")
except json.JSONDecodeError:
    print("not JSON")

m = re.search(r"(?P<year>\d{4})-(\d\d)(x)?", "é on 2024-05")
print(m.group(), m["year"], m.groups(), m.groupdict(), m.span(2), re.match("b", "ab"), bool(re.fullmatch("a|ab", "AB", re.I)))
print(re.sub(r"(?<!^)(?=[A-Z])", "_", "OrderId").lower(), re.sub(r"(\w+)@(?P<h>\w+)", r"\g<h>:\1", "a@b"), re.sub(r"\d", lambda m: str(int(m[0]) * 2), "1 6", count=1))
print(re.findall(r"\w+", "a bc"), re.findall(r"(\w)=(\d)", "a=1 b=2"), re.split(r"(,)\s*", "a, b"), re.compile("[^a-z_]+").sub("", "a-b_C"), re.escape("a.b"))

print(Decimal("1.10") + Decimal("2.205"), Decimal(1) / 3, Decimal("10") / 4, Decimal("2.50") * 2, Decimal("2.665").quantize(Decimal("0.01"), ROUND_HALF_UP), repr(Decimal(0.5)), Decimal("1e3"), f"{Decimal('1234.5'):,.2f}", Decimal("1.0") == 1)
print(math.floor(-1.5), math.ceil(1.2), math.sqrt(16), math.isnan(math.nan), os.path.join("s3://b", "k/", "f"), os.path.splitext("a/b.tar.gz"), os.path.basename("a/b"), os.path.dirname("a/b/"), os.getenv("NO_SUCH_VARIABLE", "d"))
url = urlparse("s3://bucket/a b/c.csv")
print(url.scheme, url.netloc, url.path, quote("a b/é"), unquote_plus("a+b%3D1%"), hashlib.md5(b"a").hexdigest(), base64.b64decode(base64.b64encode(b"hi")), len(str(uuid.uuid4())))

logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(levelname)-8s %(name)s %(funcName)s: %(message)s")
log = logging.getLogger("job.load")
log.debug("hidden")
log.info("read %d rows", 3)
logging.getLogger("job").setLevel("ERROR")
log.warning("hidden")
logging.error("root")

@dataclass
class Table:
    name: str
    keys: List[str] = field(default_factory=list)
    limit: Optional[int] = None
print(Table("t"), Table("t", ["k"]) == Table(name="t", keys=["k"]), asdict(Table("t", limit=1)))

def logged(f):
    @wraps(f)
    def wrapper(*args, **keywords):
        return f.__name__, f(*args, **keywords)
    return wrapper
@logged
def add(a, b):
    return a + b
groups: Dict[str, list] = defaultdict(list)
groups["a"].append(1)
clone = copy.deepcopy(groups)
clone["a"].append(2)
print(add.__name__, partial(add, b=1)(2), reduce(lambda a, b: a * b, [2, 3], 4), dict(groups), list(chain([1], "a")), list(product("ab", [1])))
buffer = io.StringIO()
print("a", 1, file=buffer)
with ThreadPoolExecutor(max_workers=2) as pool:
    print(buffer.getvalue().split(), sorted(f.result() for f in as_completed([pool.submit(pow, n, 2) for n in (2, 3)])))
    print(pool.submit(int, "1").exception(), repr(pool.submit(lambda: {}["k"]).exception()))

import csv
table = 'a,b\n1,"x, ""y""\nz"\n\n"",q"r,extra\n"s"t\n"open'
print(list(csv.reader(io.StringIO(table))), list(csv.DictReader(io.StringIO(table))))
rows = csv.reader("k;v\r\n1;".splitlines(), delimiter=";")
print(next(rows), list(rows))
buffer = io.StringIO()
csv.writer(buffer).writerows([[1, None, 'a"b', "c,d", 2.5], [""]])
named = csv.DictWriter(buffer, fieldnames=["a", "b"], delimiter="|", lineterminator="\n")
named.writeheader()
named.writerow({"b": "x|y"})
print(repr(buffer.getvalue()))
ids = count(1)
print(next(ids), next(ids), list(zip("ab", count(0.5, step=2))))
print([(k, list(g)) for k, g in groupby([1, 3, 2, 5], key=lambda n: n % 2)], [k for k, _ in groupby("aab")])

import textwrap, unicodedata
from collections import Counter
from functools import lru_cache

seen = Counter("mississippi")
seen["z"] += 2
seen.update(["m"], q=1)
seen.subtract({"s": 5})
print(seen, seen["none"], "none" in seen, seen.most_common(2), seen.total(), json.dumps(seen), isinstance(seen, dict), Counter(), dict(seen)["p"])
print(seen + Counter(s=3), seen - Counter("ii"), seen.copy() == seen, bool(Counter()))
print(math.log10(1000), 1.1 ** 10, 10.0 ** -5, math.floor(Decimal("9007199254740993.5")), math.ceil(-0.5), math.floor(-0.5), math.ceil(Decimal("1.00000000000000000001")), math.trunc(-1.5))
print(repr(textwrap.dedent("\n    SELECT a\n  \n      FROM t\n    ")), "".join(c for c in unicodedata.normalize("NFKD", "Zoë ﬁ") if not unicodedata.combining(c)))


@lru_cache(maxsize=None)
def noisy(n, by=1):
    print("computing", n)
    return n * by


print(noisy(2), noisy(2), noisy(2, by=3), re.sub("a", "-", "aA"), re.sub("a", "-", "aA", flags=re.I))

from collections import namedtuple
from enum import Enum, auto
from typing import NamedTuple

Point = namedtuple("Point", "x, y", defaults=[0])
p = Point(1)
x, y = p._replace(y=5)
print(p, x, y, p[0], p[-1:], p == (1, 0), (1, 0) == p, {(1, 0): "hit"}[p], p._asdict(), Point._fields, len(p), isinstance(p, tuple), 0 in p)
print(sorted([Point(2, y=1), p]), p + (3,), json.dumps([p]), tuple(p), p.index(0), f"{p}", "%s-%s" % p, copy.deepcopy(p))


class Span(NamedTuple):
    start: int
    end: int = 9

    def size(self):
        return self.end - self.start


class Layer(Enum):
    RAW = "raw"
    CLEAN = "clean"
    BRONZE = "raw"

    @property
    def folder(self):
        return self.value + "/"


class Step(Enum):
    READ = auto()
    WRITE = auto()


@dataclass(frozen=True)
class Key:
    day: int


print(Span(2), Span(end=4, start=1).size(), len({Key(1), Key(1), Key(2)}), "abc"[1], "abc"[2:1], "abc"[-2:], "aéc"[1:])
print(Layer.RAW, [Layer.CLEAN], list(Layer), Layer("raw") is Layer.BRONZE, Layer["CLEAN"].folder, len(Layer), Layer.RAW == "raw", f"{Step.WRITE}")
print(Step.WRITE.value, Step.READ.name, {Step.READ: 1}[Step(1)], Step.READ in Step, copy.deepcopy([Step.READ]) == [Step.READ], list(Layer.__members__))
for wrong in (lambda: Layer("gold"), lambda: Layer["gold"], lambda: Point(1, 2, 3), lambda: Point(1, x=2), lambda: Span()):
    try:
        wrong()
    except (ValueError, KeyError, TypeError) as e:
        print(type(e).__name__)
