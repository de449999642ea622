package activity

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/task/activity/spec"
)

// databaseURL says what a definition gives as one of tarn's connections. Its errors show none of that.
func databaseURL(d spec.Database, stage string) (address *url.URL, err error) {
	switch withheld := requireRevealed(d.JDBC, d.Username, d.Password); {
	case len(d.Missing) > 0:
		return nil, errors.New("no value is given for " + diag.List(d.Missing))
	case withheld != nil:
		return nil, withheld
	case d.JDBC != "":
		if address, err = parseJDBC(d.JDBC, d.Properties); err != nil {
			return nil, err
		}
	case d.Cluster != "":
		address = &url.URL{Scheme: "redshift", RawQuery: url.Values{"cluster": {d.Cluster}, "db_user": {d.Username}}.Encode()}
	case d.Instance != "":
		return nil, errors.New("looking up an rdsInstanceId is not supported")
	default:
		return nil, errors.New("it has no connectionString")
	}
	query := address.Query()
	if strings.Trim(address.Path, "/") == "" && !query.Has("sid") {
		address.Path = "/" + d.Name
	}
	if password, _ := address.User.Password(); address.Host != "" {
		address.User = url.UserPassword(cmp.Or(d.Username, address.User.Username()), cmp.Or(d.Password, password))
	} else if d.Region != "" {
		query.Set("region", d.Region)
	}
	if d.Redshift && strings.Contains(address.Hostname(), ".amazonaws.") {
		address.Scheme = "redshift" // which older definitions reach with PostgreSQL's driver
	}
	if address.Scheme == "redshift" && stage != "" {
		query.Set("stage", stage)
	}
	address.RawQuery = query.Encode()
	return address, nil
}

func parseJDBC(text string, properties []string) (*url.URL, error) {
	oracle := regexp.MustCompile(`^jdbc:oracle:thin:(?:([^/@]+)/([^@]*))?@(?://)?([^:/()]+(?::\d+)?)([:/])([\w.$#-]+)$`)
	if m := oracle.FindStringSubmatch(text); m != nil {
		address := &url.URL{Scheme: "oracle", User: url.UserPassword(m[1], m[2]), Host: m[3], Path: "/" + m[5]}
		if m[4] == ":" {
			address.Path, address.RawQuery = "", url.Values{"sid": {m[5]}}.Encode()
		}
		return address, nil
	}
	address, err := url.Parse(strings.TrimPrefix(text, "jdbc:"))
	schemes := map[string]string{"postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql", "redshift": "redshift"}
	if err != nil || schemes[address.Scheme] == "" || address.Host == "" {
		return nil, errors.New("its connectionString is not a JDBC URL of PostgreSQL, MySQL, Oracle or Redshift")
	}
	given, _ := url.ParseQuery(strings.Join(slices.Concat([]string{address.RawQuery}, properties), "&"))
	address.Scheme, address.RawQuery = schemes[address.Scheme], ""
	if given.Has("user") || given.Has("password") {
		address.User = url.UserPassword(given.Get("user"), given.Get("password"))
	}
	// The other properties tune Java's driver, but a wish for encryption is kept.
	wantsTLS := slices.ContainsFunc([]string{"ssl", "useSSL", "requireSSL"}, func(name string) bool { return strings.EqualFold(given.Get(name), "true") })
	mode := strings.ToLower(cmp.Or(given.Get("sslmode"), given.Get("sslMode")))
	switch {
	case address.Scheme != "mysql" && mode != "":
		address.RawQuery = url.Values{"sslmode": {mode}}.Encode()
	case address.Scheme != "mysql" && wantsTLS:
		address.RawQuery = "sslmode=require"
	case strings.HasPrefix(mode, "verify") || given.Get("verifyServerCertificate") == "true":
		address.RawQuery = "ssl-mode=verify_identity"
	case wantsTLS || mode == "required":
		address.RawQuery = "ssl-mode=required"
	}
	return address, nil
}
