package frame_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/frame/frametest"
	"tarn/internal/job/copyjob"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func put(t testing.TB, path, text string) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func csv(location string) frame.Files {
	return frame.Files{Locations: []string{location}, Reading: dataset.Reading{FromFormat: "csv", Header: new(true)}}
}

func parquet(location string) frame.Files { return frame.Files{Locations: []string{location}} }

// expect compares a frame's columns and rows, sorted by the first column, with their text.
func expect(t *testing.T, f *frame.Frame, want string) {
	t.Helper()
	var got []string
	for _, field := range f.Fields() {
		got = append(got, field.Name+":"+frame.Spell(field.Type))
	}
	batch := must(must(f.Sort([]ast.Order{{X: f.Ref(0)}})).Collect())
	for row := range batch.Rows {
		got = append(got, "|")
		for _, c := range batch.Columns {
			got = append(got, string(value.AppendJSON(nil, c, row)))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestSelectingRenamingAndCastingNeedNoQuery(t *testing.T) {
	dir, env := t.TempDir(), frametest.Env(t)
	withEngine := frametest.Open(t, env)
	env.Engine = nil // a query would panic
	s := frametest.Open(t, env)
	put(t, dir+"/in/year=2024/a.csv", "id,\"a, b\",price,unused\n007,x,1.5,u\n2,y,,u\n")
	f := must(must(s.ReadFiles(csv(dir+"/in"))).Select(
		frame.As(frame.Cast(frame.Name("price"), types.Double.Type()), "cost"), frame.Name("a, b"),
		frame.As(s.Convert(frame.Name("id"), types.BigInt.Type(), "id"), "key=1"), frame.Name("year"),
	))
	must(f.Write(copyjob.Options{To: "catalog:first"}))
	must(must(s.Table(ast.Name{Parts: []string{"first"}})).Drop("year").Write(copyjob.Options{To: dir + "/out"}))
	expect(t, must(withEngine.ReadTable(frame.CatalogTable{Name: catalog.Name{Database: "default", Table: "first"}})),
		`cost:double a, b:string key=1:bigint year:int | null "y" 2 2024 | 1.5 "x" 7 2024`)
	expect(t, must(withEngine.ReadFiles(parquet(dir+"/out"))), `cost:double a, b:string key=1:bigint | null "y" 2 | 1.5 "x" 7`)
}

func TestConvertFailsWhereACastGivesNull(t *testing.T) {
	dir := t.TempDir()
	s := frametest.Open(t, frametest.Env(t))
	f := must(s.ReadFiles(csv(put(t, dir+"/a.csv", "n\n1\nx\n"))))
	must(must(f.Select(frame.Cast(frame.Name("n"), types.Int.Type()))).Write(copyjob.Options{To: dir + "/cast"}))
	expect(t, must(s.ReadFiles(parquet(dir+"/cast"))), "n:int | null | 1")

	converted := must(f.WithColumn("n", s.Convert(frame.Name("n"), types.Int.Type(), "n")))
	_, err := converted.Write(copyjob.Options{To: dir + "/converted"})
	expectError(t, err, `a.csv, line 3, column "n": "x"`)
	_, err = must(converted.Select(frame.Cast(frame.Name("n"), types.TinyInt.Type()))).Collect()
	expectError(t, err, `column "n": "x"`)
}

func TestColumnsOfFilesPastTheSampleAreRead(t *testing.T) {
	dir := t.TempDir()
	for i := range 100 {
		put(t, fmt.Sprintf("%s/%03d.csv", dir, i), "a\n1\n")
	}
	put(t, dir+"/001.csv", "a,b\n1,rare\n")
	f := must(frametest.Open(t, frametest.Env(t)).ReadFiles(csv(dir)))
	expect(t, must(f.Filter(must(frame.Parse("b is not null")))), `a:string b:string | "1" "rare"`)
}

func TestAPredicateKeepsOtherPartitionsFromBeingRead(t *testing.T) {
	dir := t.TempDir()
	s := frametest.Open(t, frametest.Env(t))
	must(must(s.SQL("select * from values (1, 'a'), (2, 'b') t(n, k)")).Write(copyjob.Options{To: "catalog:t", Location: dir, PartitionBy: []string{"k"}}))
	put(t, dir+"/k=a/broken.parquet", "broken")
	from := frame.CatalogTable{Name: catalog.Name{Database: "default", Table: "t"}, Partitions: must(frame.Parse("k == 'b'"))}
	expect(t, must(s.ReadTable(from)), `n:int k:string | 2 "b"`)
	from.Partitions = must(frame.Parse("n = 1"))
	_, err := s.ReadTable(from)
	expectError(t, err, "a condition on partitions can name only their keys")
}

func TestASecondTryWritesNothingTwice(t *testing.T) {
	dir, env := t.TempDir(), frametest.Env(t)
	env.Token = "run"
	try := func(writes int) *frame.Session {
		s := frametest.Open(t, env)
		database := must(s.Connection("jdbc:duckdb:"+dir+"/a.db", "", ""))
		if err := s.Execute(database, "create table loaded (id bigint)"); err != nil {
			t.Fatal(err)
		}
		must(s.SQL("create table inserted (id bigint)"))
		for i := range int64(writes) {
			f := must(s.Range(i, i+1, 1))
			must(f.Write(copyjob.Options{To: dir + "/files", Mode: "append"}))
			must(f.Write(copyjob.Options{To: database + ":loaded", Mode: "append"}))
			s.SetView("v", f)
			must(s.SQL("insert into inserted select * from v"))
		}
		return s
	}
	try(1)
	s := try(2)
	database := must(s.Connection("jdbc:duckdb:"+dir+"/a.db", "", ""))
	for _, f := range []*frame.Frame{
		must(s.ReadFiles(parquet(dir + "/files"))), must(s.SQL("select * from inserted")),
		must(s.ReadDatabase(frame.DatabaseTable{Connection: database, Table: "loaded"})),
		must(s.ReadDatabase(frame.DatabaseTable{Connection: database, Query: "from loaded"})),
	} {
		expect(t, f, "id:bigint | 0 | 1")
	}
}

func TestBookmarksOfFiles(t *testing.T) {
	dir, env := t.TempDir(), frametest.Env(t)
	run := func(token string, commits bool, want string) {
		t.Helper()
		env.Token = token
		s, from := frametest.Open(t, env), csv(dir+"/in")
		if err := s.KeepBookmarks(dir + "/marks"); err != nil {
			t.Fatal(err)
		}
		from.Bookmark = "source"
		if expect(t, must(s.ReadFiles(from)), want); commits {
			if err := s.CommitBookmarks(); err != nil {
				t.Fatal(err)
			}
		}
	}
	put(t, dir+"/in/1.csv", "n\na\n")
	run("first", false, `n:string | "a"`)
	put(t, dir+"/in/2.csv", "n\nb\n")
	run("first", true, `n:string | "a"`) // its writes are not made again, so it must not take more
	run("second", true, `n:string | "b"`)
	run("third", true, `n:string`)
}

func TestBookmarksOfRows(t *testing.T) {
	dir, env := t.TempDir(), frametest.Env(t)
	for _, run := range [][2]string{
		{"create table t as select 9 as id", "id:int | 9"}, {"insert into t values (10), (11)", "id:int | 10 | 11"}, {"select 1", "id:int"},
	} {
		s := frametest.Open(t, env)
		database := must(s.Connection("jdbc:duckdb:"+dir+"/a.db", "", ""))
		if err := s.Execute(database, run[0]); err != nil {
			t.Fatal(err)
		}
		if err := s.KeepBookmarks(dir + "/marks"); err != nil {
			t.Fatal(err)
		}
		expect(t, must(s.ReadDatabase(frame.DatabaseTable{Connection: database, Table: "t", Bookmark: "source", BookmarkColumn: "id"})), run[1])
		if err := s.CommitBookmarks(); err != nil {
			t.Fatal(err)
		}
	}
}

// chains are the ways in which scripts build frames in loops. Each takes step i, on a frame that has the columns id and x.
func chains() map[string]func(f *frame.Frame, i int) (*frame.Frame, error) {
	plusOne := func(name string) ast.Expr { return frame.Call("+", frame.Name(name), frame.Int(1)) }
	return map[string]func(*frame.Frame, int) (*frame.Frame, error){
		"replacing": func(f *frame.Frame, _ int) (*frame.Frame, error) { return f.WithColumn("x", plusOne("x")) },
		"adding": func(f *frame.Frame, i int) (*frame.Frame, error) {
			return f.WithColumn(fmt.Sprint("c", i), frame.Call("+", frame.Name("id"), frame.Int(int64(i+1))))
		},
		"building": func(f *frame.Frame, i int) (*frame.Frame, error) {
			names := f.Names()
			return f.WithColumn(fmt.Sprint("c", i), plusOne(names[len(names)-1]))
		},
		"filtering": func(f *frame.Frame, _ int) (*frame.Frame, error) {
			return must(f.WithColumn("x", plusOne("x"))).Filter(must(frame.Parse("x > 0")))
		},
		"viewing": func(f *frame.Frame, _ int) (*frame.Frame, error) {
			f.Session().SetView("v", f)
			return f.Session().SQL("select id, x + 1 as x from v")
		},
	}
}

func runChain(t testing.TB, s *frame.Session, step func(*frame.Frame, int) (*frame.Frame, error), length int) {
	f := must(must(s.Range(0, 1, 1)).WithColumn("x", frame.Name("id")))
	for i := range length {
		f = must(step(f, i))
	}
	columns := must(f.Collect()).Columns
	if got := data.Values[int64](columns[len(columns)-1])[0]; got != int64(length) {
		t.Errorf("the last column is %d after %d steps", got, length)
	}
}

func TestLongChains(t *testing.T) {
	env := frametest.Env(t)
	for name, step := range chains() {
		t.Run(name, func(t *testing.T) { runChain(t, frametest.Open(t, env), step, 150) })
	}
}

func BenchmarkChains(b *testing.B) {
	env := frametest.Env(b)
	for name, step := range chains() {
		for _, length := range []int{200, 400, 800} {
			b.Run(fmt.Sprint(name, "/", length), func(b *testing.B) {
				for b.Loop() {
					runChain(b, frametest.Open(b, env), step, length)
				}
			})
		}
	}
}

func TestAnExpressionThatDoublesIsRefused(t *testing.T) {
	x := frame.Name("id")
	for range 64 {
		x = frame.Call("+", x, x)
	}
	_, err := must(frametest.Open(t, frametest.Env(t)).Range(0, 1, 1)).Select(x)
	expectError(t, err, "the expression has more than")
}

// Other tools record a table's location with a slash at the end.
func TestOverwritingPartitionsKeepsThoseWritten(t *testing.T) {
	env := frametest.Env(t)
	s := frametest.Open(t, env)
	must(s.SQL("CREATE TABLE u (id INT, a INT, b INT) USING parquet PARTITIONED BY (a, b)"))
	must(s.SQL("INSERT INTO u VALUES (1, 1, 1), (2, 1, 2), (3, 2, 1)"))
	tables := must(env.Catalog(t.Context()))
	def := must(tables.Table(t.Context(), catalog.Name{Database: "default", Table: "u"}))
	def.Storage.Location += "/"
	if err := tables.UpdateTable(t.Context(), def); err != nil {
		t.Fatal(err)
	}
	must(s.SQL("INSERT OVERWRITE u PARTITION (a=1, b) VALUES (4, 2)"))
	expect(t, must(s.SQL("SELECT * FROM u")), "id:int a:int b:int | 3 2 1 | 4 1 2")
}
