package postgres_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"tarn/internal/connector"
	"tarn/internal/connector/texttest"
	"tarn/internal/store/storetest"
)

// blocked starts something, and returns once that is waiting for a lock.
func blocked(t *testing.T, watcher connector.Connector, do func() error) chan error {
	done := make(chan error, 1)
	go func() { done <- do() }()
	for len(done) == 0 && texttest.Run(t, watcher, "SELECT 1 FROM pg_locks WHERE NOT granted") == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return done
}

func TestExtractionBesideChangesThatLockTheTable(t *testing.T) {
	s := start(t)
	reader, other, watcher := s.open(t), s.open(t), s.open(t)
	texttest.Run(t, other, "CREATE TABLE t AS SELECT 'old' AS v")

	texttest.Run(t, other, "BEGIN; TRUNCATE t; INSERT INTO t VALUES ('new')")
	var snapshot connector.Snapshot
	extracted := blocked(t, watcher, func() (err error) {
		snapshot, err = reader.Extract(t.Context(), "t", connector.Stage{})
		return err
	})
	texttest.Run(t, other, "COMMIT")
	storetest.Must(t, <-extracted)

	altered := blocked(t, watcher, func() error {
		_, err := texttest.Try(t.Context(), other, "ALTER TABLE t ADD w int")
		return err
	})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	source, err := snapshot.Read(ctx, []int{0}, nil)
	storetest.Must(t, err)
	if rows, err := texttest.Spell(ctx, source); err != nil || !slices.Equal(rows, []string{"new"}) {
		t.Errorf("read %q, %v", rows, err)
	}
	storetest.Must(t, snapshot.Close())
	storetest.Must(t, <-altered)
}

func TestExtractionWithRightsToColumnsOnly(t *testing.T) {
	s := start(t)
	reader, other, watcher := s.newUser(t, "reader", "").open(t), s.open(t), s.open(t)
	const (
		plain  = "CREATE TABLE t AS SELECT 'old' AS v"
		reload = "TRUNCATE t; INSERT INTO t VALUES ('new')"
		grant  = "; GRANT SELECT (v) ON t TO reader"
	)
	for name, c := range map[string]struct{ before, change string }{
		"truncated": {plain, reload},
		"rewritten": {plain, "ALTER TABLE t ALTER v TYPE text USING 'new'"},
		"made anew": {plain, "DROP TABLE t; CREATE TABLE t AS SELECT 'new' AS v" + grant},
		"swapped":   {plain + "; CREATE TABLE u (v text)", "INSERT INTO u VALUES ('new'); ALTER TABLE t RENAME TO w; ALTER TABLE u RENAME TO t" + grant},
		"partition": {"CREATE TABLE t (v text) PARTITION BY LIST (v); CREATE TABLE u PARTITION OF t DEFAULT", "TRUNCATE u; INSERT INTO u VALUES ('new')"},
		"view":      {`CREATE SCHEMA "Shut off"; CREATE TABLE "Shut off"."U" (v text); CREATE VIEW t AS TABLE "Shut off"."U"`, `TRUNCATE "Shut off"."U"; INSERT INTO t VALUES ('new')`},
	} {
		t.Run(name, func(t *testing.T) {
			texttest.Run(t, other, "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO reader; "+c.before+grant)
			texttest.Run(t, other, "BEGIN; "+c.change)
			var rows []string
			extracted := blocked(t, watcher, func() (err error) {
				_, rows, err = texttest.Extract(t, reader, "t")
				return err
			})
			texttest.Run(t, other, "COMMIT")
			if err := <-extracted; err != nil || !slices.Equal(rows, []string{"new"}) {
				t.Errorf("read %q, %v", rows, err)
			}
		})
	}
}
