package postgres_test

import (
	"net/url"
	"slices"
	"testing"

	"tarn/internal/connector"
	"tarn/internal/connector/postgres"
	"tarn/internal/connector/texttest"
	"tarn/internal/store/storetest"
	"tarn/internal/testenv"
)

// server is the URL of a user of a server that lasts as long as the test.
type server struct{ url.URL }

func start(t *testing.T) server {
	address, err := url.Parse(testenv.Postgres(t))
	storetest.Must(t, err)
	return server{*address}
}

func (s server) open(t *testing.T) connector.Connector {
	db, err := postgres.Open(t.Context(), &s.URL, connector.Options{Threads: 2})
	storetest.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// newUser makes one that has no rights yet.
func (s server) newUser(t *testing.T, name, options string) server {
	texttest.Run(t, s.open(t), "CREATE USER "+name+" PASSWORD 'hush' "+options)
	s.User = url.UserPassword(name, "hush")
	return s
}

func wantRows(t *testing.T, db connector.Connector, query string, want ...string) {
	t.Helper()
	if got := texttest.Run(t, db, query); !slices.Equal(got, want) {
		t.Errorf("%s gave %q, want %q", query, got, want)
	}
}
