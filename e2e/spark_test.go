package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tarn/internal/store/storetest"
)

// TestSpark has one cluster, which its last two tests take apart.
func TestSpark(t *testing.T) {
	c := startCluster(t)
	t.Run("copy", c.testCopies)
	t.Run("sql", c.testSQL)
	t.Run("refusals", c.testRefusals)
	t.Run("interrupt", c.testInterrupt)
	t.Run("worker killed", c.testWorkerKilled)
	t.Run("server killed", c.testServerKilled)
}

// workbenches returns two with the same files: for the embedded engine, and for Spark.
func (c *cluster) workbenches(t *testing.T, files map[string]string) (here, there workbench) {
	there = newWorkbench(t, files, "SPARK_REMOTE="+c.remote)
	there.flags = []string{"--engine", "spark"}
	return newWorkbench(t, files), there
}

// contents spells the types, the rows in order, and the folders that hold files.
func (d workbench) contents(location string) string {
	var dirs []string
	storetest.Must(d.t, fs.WalkDir(os.DirFS(d.dir), location, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, "left behind: "+name)
		} else if err == nil && !entry.IsDir() {
			dirs = append(dirs, path.Dir(name))
		}
		return err
	}))
	describe := fmt.Sprintf(`DESCRIBE SELECT * FROM '%s'`, location)
	return d.tarn("sql", "--dialect", "hive", "--output", "csv", describe).expect(done) +
		d.tarn("copy", location, "-", "--format", "json").expect(done) + strings.Join(slices.Compact(dirs), "\n")
}

func same(t *testing.T, here, there string) {
	t.Helper()
	if here == there {
		return
	}
	a, b := strings.Split(here+"\n(end)", "\n"), strings.Split(there+"\n(end)", "\n")
	i := 0
	for a[i] == b[i] {
		i++
	}
	t.Fatalf("line %d is\n%s\non Spark, and not\n%s", i+1, b[i], a[i])
}

// long returns rows past what a sample sees, of which the one in the middle is given.
func long(header, usual, middle string) string {
	half := strings.Repeat(usual+"\n", 700_000/len(usual))
	return header + "\n" + half + middle + "\n" + half
}

const untidyCSV = "\ufeffTitle of the report\r\n\r\nid,the name,ok,price,exact,day,at,zoned,code,key\r\n" +
	`1,"a,""b""",true,1.5,12345678901234567890.12,2024-02-29,2024-01-01 10:00:00.123456,2024-01-01T10:00:00+02:00,012,a/b` + "\r\n\r\n" +
	`-2,"",FALSE,-1e-7,0.5,1500-03-01,1969-12-31T23:59,2024-01-01 10:00:00Z,7,""` + "\r\n" +
	`9223372036854775807, é 5" ,,0.69999999999999996,,,,,NA,` + "\r\n"

// julianAvro holds 1 January of the year 1, as Hive writes it.
const julianAvro = "Obj\x01\x04\x16avro.schema\xbe\x01" + `{"type":"record","name":"r","fields":[{"name":"d","type":{"type":"int","logicalType":"date"}}]}` +
	"\x20writer.proleptic\x0afalse\x00the 16 byte mark\x02\x06\xf7\xe4\x57the 16 byte mark"

func (c *cluster) testCopies(t *testing.T) {
	trips := readFile(t, "../examples/trips.csv")
	header, rows, _ := strings.Cut(trips, "\n")
	files := map[string]string{
		"taxi/a.csv": trips, "taxi/b c.csv": header + "\n" + strings.Repeat(rows, 3), "taxi.done": "a.csv|208\nb c.csv|624\n",
		"awkward.csv": untidyCSV, "julian.avro": julianAvro, "late.csv": long("n,rare,never", "1234567,,", "2.5,2024-01-31,"),
		"mixed/y=1/a.tsv": "a\tb\n1\tx\n\t\n", "mixed/y=2/[b].csv": "B; c\ny; 2.5\n",
		"nested.jsonl": `{"a":1,"s":{"X":"\u00e9\n","l":[1.5,null]},"d":-12345678901234567890.10,"w":"a\"1 2","t":"2024-01-01 10:00:00"}` + "\n\n" + `{"A":null,"s":{"x":""},"z":[{"q":true}]}` + "\n",
	}
	here, there := c.workbenches(t, files)
	for _, args := range [][]string{
		{"taxi", "trips", "--done-file", "taxi.done"},
		{"taxi", "trips.parquet", "--resolve-choice", "make_struct", "--drop-null-fields", "--map", "vendor_id=vendor:int,pickup_datetime,fare_amount:decimal(8,2)"},
		{"trips", "by-vendor", "--partition-by", "vendor_id", "--compression", "zstd"},
		{"taxi/a.csv", "by-vendor", "--mode", "overwrite-partitions", "--where", "vendor_id = 1", "--dialect", "hive"},
		{"awkward.csv", "plain", "--partition-by", "key,day", "--null", "NA"},
		{"plain", "plain.orc", "--map", "id,price,exact,day,key"},
		{"plain.orc", "from-orc"},
		{"late.csv", "late", "--drop-null-fields"},
		{"mixed", "joined.csv"},
		{"nested.jsonl", "nested.avro"},
		{"nested.avro", "nested"},
		{"julian.avro", "julian"},
		{"nested", "nested", "--mode", "append"},
	} {
		args = append([]string{"copy", "--output", "jsonl"}, args...)
		t.Run(args[4], func(t *testing.T) {
			here.t, there.t = t, t
			counts := func(d workbench) string {
				before, _, _ := strings.Cut(d.onEngine(args...).expect(done), `"rows_rejected"`)
				return before
			}
			same(t, counts(here), counts(there))
			same(t, here.contents(args[4]), there.contents(args[4]))
		})
	}
}

const hiveScript = `
CREATE TABLE default.products (id STRING, name VARCHAR(6), size CHAR(3), tags ARRAY<INT>) STORED AS ORC;
INSERT INTO default.products VALUES ('012', 'TV', 'L', array(1L, 2L)), ('013', 'Tablet', 'XS', NULL);
CREATE TABLE pairs STORED AS AVRO AS SELECT map(1, 2) m;
CREATE VIEW sold AS SELECT * FROM final WHERE amount > 0;
CREATE TABLE totals AS
  WITH final AS (SELECT * FROM sold) SELECT product, sum(amount) total, max(timestamp(ordered)) latest FROM final GROUP BY product;
CREATE TABLE notes (product STRING, n INT) PARTITIONED BY (kind STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
FROM totals
  INSERT OVERWRITE TABLE notes PARTITION (kind = 'a b') SELECT concat(product, ', sold'), '7'
  INSERT INTO default.products SELECT product, product, NULL, array() WHERE total > 500;
SELECT * FROM final ORDER BY order_id;
SELECT products.*, size = 'L', map('k', struct(1.5 AS d)), NULL FROM default.products ORDER BY 1;
SELECT n.*, total, latest FROM notes n JOIN shop.totals ON n.product LIKE concat(totals.product, '%') ORDER BY 1;
SELECT count(*) FROM 'lake/final' WHERE process_date < '2000-01-01';
DESCRIBE totals; SHOW PARTITIONS final; SHOW PARTITIONS notes`

func (c *cluster) testSQL(t *testing.T) {
	orders := readFile(t, "../examples/orders/in/orders_20240131.dat")
	here, there := c.workbenches(t, map[string]string{
		"lake/stage/day=2024-01-31/orders.dat": orders + "1005|012\n", "lake/stage/day=2024-02-01/orders.dat": "never read\n",
		"flow.hql": readFile(t, "../examples/orders/final.hql") + hiveScript,
	})
	args := []string{"sql", "-f", "flow.hql", "--hivevar", "lake=lake", "--hivevar", "day=2024-01-31", "--output", "jsonl"}
	same(t, here.onEngine(args...).expect(done), there.onEngine(args...).expect(done))
	same(t, here.contents("lake/final"), there.contents("lake/final"))

	if got := there.onEngine("sql", "--output", "csv", "SELECT left(version(), 2) v").expect(done); got != "v\n4.\n" {
		t.Errorf("a function that only Spark has gave %q", got)
	}
	for statement, want := range map[string]string{
		"SELECT sum(order_id) FROM shop.stage":                        `line 1, column "order_id": "never read" does not fit int`,
		"INSERT INTO shop.notes SELECT 'x', 3000000000, 'y'":          `"3000000000" does not fit int`,
		"INSERT INTO products SELECT 'x', 'too long', 'y', NULL":      `"too long" does not fit varchar(6)`,
		"SELECT * FROM shop.pairs":                                    "a map whose keys are not text",
		"SELECT nothing FROM products":                                "UNRESOLVED_COLUMN",
		"SELECT * FROM product":                                       "default.product does not exist",
		"INSERT OVERWRITE TABLE shop.totals SELECT 'only one column'": "the query gives 1 column",
	} {
		if p := there.onEngine("sql", statement); p.status() != failed || !p.said(want) {
			t.Errorf("want %q of %s", want, p)
		}
	}
}

func (c *cluster) testRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,\"two\nlines\"\n":                 `Spark cannot read "1,\"two" as tarn does`,
		"a;b\n1,5;x\n":                            "only ISO dates and bare numbers",
		"a\n2024-01-01 00:00:00.123456789\n":      "Spark has no timestamp(9)",
		long("a,b", "1234567,x", "1,x,y"):         "line 77779: the row has 3 fields where 2 are expected",
		long("a,b", "1234567,x", "1,not \xff so"): "--encoding",
	} {
		_, there := c.workbenches(t, map[string]string{"in.csv": text})
		if p := there.onEngine("copy", "in.csv", "out"); p.status() != failed || !p.said(want) {
			t.Errorf("want %q of %s", want, p)
		}
		if left, _ := filepath.Glob(there.dir + "/out/*"); left != nil {
			t.Errorf("a copy that failed left %s", left)
		}
	}
	c.testDaysThatORCLacks(t)
	_, there := c.workbenches(t, nil)
	there.variables = []string{"SPARK_REMOTE=" + strings.Replace(c.remote, "sesame", "barley", 1)}
	if p := there.onEngine("sql", "SELECT 1"); p.status() != failed || !p.said("refused this client") || p.said("barley") {
		t.Errorf("want a refusal that does not show the token: %s", p)
	}
}

func (c *cluster) testDaysThatORCLacks(t *testing.T) {
	_, there := c.workbenches(t, map[string]string{"in.jsonl": `{"d":"1582-10-05","s":{"at":["1582-10-14 23:59:59"]}}` + "\n"})
	there.tarn("copy", "in.jsonl", "in.orc").expect(done)
	for _, args := range [][]string{
		{"copy", "in.jsonl", "out.orc", "--map", "d"}, {"sql", "SELECT d FROM 'in.orc'"}, {"sql", "SELECT s FROM 'in.orc'"},
	} {
		if p := there.onEngine(args...); p.status() != failed || !p.said("would change a day of October 1582") {
			t.Errorf("want a refusal of %s", p)
		}
	}
}

// midJob starts overwriting a folder with one row for each of six files, and returns once the first tasks are writing.
func (c *cluster) midJob(t *testing.T, millisecondsPerRow int) (_ workbench, _ *process, old string) {
	files := map[string]string{"old.csv": "id\n-1\n"}
	for i := range 6 {
		files[fmt.Sprintf("in/%d.csv", i)] = fmt.Sprintf("id\n%d\n", i)
	}
	_, there := c.workbenches(t, files)
	there.tarn("copy", "old.csv", "out").expect(done)
	old = there.contents("out")
	slow := fmt.Sprintf("java_method('java.lang.Thread', 'sleep', %dL * sign(id)::bigint) = 'null'", millisecondsPerRow)
	p := there.onEngine("copy", "in", "out", "--mode", "overwrite", "--where", slow).start()
	p.await("a task finished", func() bool {
		written, _ := filepath.Glob(there.dir + "/out/.tarn-work/*/_temporary/0/task_*")
		return written != nil
	})
	return there, p, old
}

func (c *cluster) testInterrupt(t *testing.T) {
	there, p, old := c.midJob(t, 600_000)
	p.signal(syscall.SIGINT)
	p.expect(interrupted)
	same(t, old, there.contents("out"))
	there.onEngine("sql", "SELECT count(*) FROM 'in'").expect(done) // which needs the cores that the job held
}

func (c *cluster) testWorkerKilled(t *testing.T) {
	there, p, _ := c.midJob(t, 2000)
	c.workers[0].kill()
	p.expect(done)
	c.await(c.server, "Lost task")
	same(t, "id\n0\n1\n2\n3\n4\n5\n", there.tarn("copy", "out", "-").expect(done))
}

func (c *cluster) testServerKilled(t *testing.T) {
	there, p, old := c.midJob(t, 600_000)
	c.server.kill()
	if p.expect(failed); !p.said("Spark at 127.0.0.1") { // lost during a call, or not reached for the next
		t.Errorf("the error does not say what happened: %s", p)
	}
	same(t, old, there.contents("out"))
}
