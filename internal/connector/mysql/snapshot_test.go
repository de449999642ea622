package mysql

import (
	"slices"
	"testing"
	"time"

	"tarn/internal/connector"
	"tarn/internal/connector/texttest"
)

// testReplacedTable reads a table that another session, which holds its lock, is about to replace.
func testReplacedTable(t *testing.T, reader, other connector.Connector) {
	for _, change := range []string{
		"TRUNCATE live; INSERT INTO live VALUES ('new')",
		"INSERT INTO next VALUES ('new'); RENAME TABLE live TO last, next TO live",
	} {
		texttest.Run(t, other, `USE shop; DROP TABLE IF EXISTS live, next, last; CREATE TABLE live (v text) ENGINE = InnoDB; CREATE TABLE next LIKE live;
			INSERT INTO live VALUES ('old'); LOCK TABLES live WRITE, next WRITE`)
		var rows []string
		done := make(chan error, 1)
		go func() {
			var err error
			_, rows, err = texttest.Extract(t, reader, "live")
			done <- err
		}()
		for len(done) == 0 && texttest.Run(t, other, "SELECT 1 FROM information_schema.processlist WHERE state = 'Waiting for table metadata lock'") == nil {
			time.Sleep(5 * time.Millisecond)
		}
		texttest.Run(t, other, change+"; UNLOCK TABLES")
		if err := <-done; err != nil || !slices.Equal(rows, []string{"new"}) {
			t.Errorf("after %s: read %q, %v", change, rows, err)
		}
	}
}
