package mysql

import (
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"

	"tarn/internal/connector"
	"tarn/internal/connector/connectortest"
	"tarn/internal/connector/texttest"
	"tarn/internal/testenv"
)

func openURL(t *testing.T, text string) connector.Connector {
	t.Helper()
	address, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	db, err := Open(t.Context(), address, connector.Options{Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// testServer has defaults that would change values, and a user with no rights beyond one database.
type testServer struct {
	root    connector.Connector
	address string // the user's, ready for parameters
	folder  string
}

func startServer(t *testing.T) (s testServer) {
	t.Helper()
	self, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	host := testenv.Server{
		Program: "mysqld",
		Args: func(port, home string) []string {
			s.folder = filepath.Join(home, "data")
			common := []string{"--no-defaults", "--user=" + self.Username, "--datadir=" + s.folder, "--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0", "--innodb-doublewrite=OFF"}
			if output, err := exec.Command("mysqld", append(common, "--initialize-insecure")...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			return append(common, "--bind-address=127.0.0.1", "--port="+port, "--socket=", "--mysqlx=OFF", "--local-infile",
				"--sql-mode=ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH", "--default-time-zone=+05:30", "--character-set-server=latin1",
				"--transaction-isolation=READ-UNCOMMITTED", "--autocommit=OFF", "--completion-type=CHAIN")
		},
		Answers: func(host string) bool {
			s.root = openURL(t, "mysql://root@"+host)
			_, err := s.root.Ping(t.Context())
			return err == nil
		},
	}.Start(t)
	texttest.Run(t, s.root, `SET GLOBAL sql_select_limit = 1, GLOBAL sql_safe_updates = 1, GLOBAL sql_notes = 0; CREATE DATABASE shop;
		CREATE USER loader IDENTIFIED BY 'hunter22'; GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER, CREATE VIEW, REFERENCES ON shop.* TO loader`)
	s.address = "mysql://loader:hunter22@" + host + "/shop?"
	return s
}

func TestServer(t *testing.T) {
	var started testServer
	server := func() testServer { // not sync.OnceValue, which turns a skip into a panic
		if started.address == "" {
			started = startServer(t)
		}
		return started
	}
	suite := connectortest.Suite{Name: "MYSQL", Start: func(*testing.T) string { return server().address }, Open: Open, Refuses: []string{"nan", "nanos"}}
	if connectortest.Run(t, suite); os.Getenv("TARN_TEST_MYSQL") != "" {
		return // the rest changes the server's settings
	}
	root, address := server().root, server().address
	type test = func(*testing.T, connector.Connector)
	runAll := func(t *testing.T, tests map[string]test) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, openURL(t, address)) })
		}
	}
	for _, way := range [][2]string{{"INSERT", "OFF"}, {"LOAD DATA", "ON"}} {
		t.Run(way[0], func(t *testing.T) {
			texttest.Run(t, root, "SET GLOBAL local_infile = "+way[1])
			runAll(t, map[string]test{"types": testTypes, "warnings": testWarnings, "many statements": testManyStatements, "interrupted load": testInterruptedLoad})
		})
	}
	runAll(t, map[string]test{
		"unsafe tables": testUnsafeTables, "keys": testKeys, "auto increment": testAutoIncrement, "interrupt": testInterrupt, "giving up": testGivingUp,
	})
	t.Run("zero dates", func(t *testing.T) {
		testZeroDates(t, func(parameters string) connector.Connector { return openURL(t, address+parameters) })
	})
	t.Run("replaced table", func(t *testing.T) { testReplacedTable(t, openURL(t, address), root) })
	t.Run("TLS", func(t *testing.T) { testTLS(t, address, server().folder) })
}

// testTLS uses the certificate that the server made for itself, which names no host.
func testTLS(t *testing.T, address, folder string) {
	authority, stranger := url.QueryEscape(filepath.Join(folder, "ca.pem")), url.QueryEscape(filepath.Join(folder, "client-cert.pem"))
	const encrypted = "SELECT variable_value <> '' FROM performance_schema.session_status WHERE variable_name = 'Ssl_cipher'"
	for parameters, want := range map[string]string{"": "1", "ssl-mode=disabled": "0", "ssl-mode=verify_ca&ssl-ca=" + authority: "1"} {
		wantRows(t, openURL(t, address+parameters), encrypted, want)
	}
	for _, parameters := range []string{"ssl-mode=verify_identity", "ssl-ca=" + authority, "ssl-mode=verify_ca&ssl-ca=" + stranger} {
		_, err := openURL(t, address+parameters).Ping(t.Context())
		wantError(t, err, "certificate")
	}
}
