package activity

import (
	"testing"

	"tarn/internal/task/activity/spec"
)

func TestDatabaseURL(t *testing.T) {
	const cluster = "c.x.us-east-1.redshift.amazonaws.com:5439"
	for want, d := range map[string]spec.Database{
		"postgres://u:p%40$%7Bx%7D@h:1/d?sslmode=require": {JDBC: "jdbc:postgresql://h:1/d?ssl=true&tcpKeepAlive=true", Username: "u", Password: "p@${x}"},
		"mysql://u:p@h/d?ssl-mode=required":               {JDBC: "jdbc:mariadb://h?user=u", Properties: []string{"password=p", "useSSL=true"}, Name: "d"},
		"oracle://u:p@h:1521?sid=orcl":                    {JDBC: "jdbc:oracle:thin:u/p@h:1521:orcl"},
		"oracle://u:p@h/pdb":                              {JDBC: "jdbc:oracle:thin:@//h/pdb", Username: "u", Password: "p"},
		"redshift://u:p@" + cluster + "/d?stage=s":        {JDBC: "jdbc:postgresql://" + cluster + "/d", Redshift: true, Username: "u", Password: "p"},
		"redshift:///d?cluster=c&db_user=u&stage=s":       {Cluster: "c", Name: "d", Username: "u", Password: "p"},
	} {
		if got, err := databaseURL(d, "s"); err != nil || got.String() != want {
			t.Errorf("got %v, %v, want %s", got, err, want)
		}
	}
	if _, err := databaseURL(spec.Database{JDBC: "jdbc:sqlserver://h;password=p"}, ""); err == nil {
		t.Error("a database with no connector was taken")
	}
}

func TestBindArguments(t *testing.T) {
	got, err := bindArguments(`SELECT ?, 'a\'?', "?" /* ? */, ?`, []string{`\'`, "?"}, true)
	if want := `SELECT '\\''', 'a\'?', "?" /* ? */, '?'`; got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
	if _, err := bindArguments("SELECT ?, ?", []string{"1"}, false); err == nil {
		t.Error("too few arguments were taken")
	}
}
