package frame

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
)

// DatabaseTable is rows to be read from a database, or from the connection dynamodb.
type DatabaseTable struct {
	Connection string
	Table      string // or else
	Query      string // in the database's own SQL
	connector.Stage
	// Bookmark, if set, names one that keeps only the rows whose BookmarkColumn is greater than any before.
	Bookmark, BookmarkColumn string
}

// ReadDatabase makes a frame of a table as it is now: the rows are fetched at once, to a temporary file.
func (s *Session) ReadDatabase(from DatabaseTable) (*Frame, error) {
	fetch := s.extract
	if from.Query != "" {
		fetch = s.ask
	}
	read, err := fetch(from)
	if err != nil {
		return nil, err
	}
	read.name = from.Connection + ":" + from.Table
	return s.takeNewRows(from.Bookmark, from.BookmarkColumn, s.frameOf(read))
}

func (s *Session) extract(from DatabaseTable) (*source, error) {
	file, err := s.tempFile("rows.parquet")
	if err != nil {
		return nil, err
	}
	if _, err := copyjob.Run(s.ctx, copyjob.Options{From: from.Connection + ":" + from.Table, To: file, Stage: from.Location, IAMRole: from.IAMRole}, s.env.Env); err != nil {
		return nil, err
	}
	files, err := s.list(Files{Locations: []string{file}})
	if err != nil {
		return nil, err
	}
	t, err := s.env.OpenFiles(s.ctx, files, dataset.ReadOptions{})
	return &source{Table: t}, err
}

func (s *Session) ask(from DatabaseTable) (read *source, err error) {
	err = s.send(from.Connection, from.Query, func(rows data.Source) (err error) {
		read, err = s.spool(rows)
		return err
	})
	if err == nil && read == nil {
		err = diag.New("the statement gives no rows to read").In(from.Connection)
	}
	return read, err
}

func (s *Session) send(connection, text string, each func(data.Source) error) error {
	database, err := s.env.Locations.Connections.Open(s.ctx, connection, connector.Options{Threads: s.env.Threads, Stores: s.env.Stores, Note: s.env.Note})
	if err != nil {
		return err
	}
	return errors.Join(database.Run(s.ctx, text, each), database.Close())
}

// Execute sends statements to a database as they are, unless an earlier try of the script has.
func (s *Session) Execute(connection, text string) error {
	return s.Once(connection+" "+text, func() error {
		return s.send(connection, text, func(rows data.Source) error {
			_, err := data.Drain(s.ctx, rows, 1)
			return err
		})
	})
}

// oracleThin matches what follows jdbc:oracle:thin:, as in user/password@//host:1521/service.
const oracleThin = `^(?:([^/@]*)/(.*))?@(?://)?([^/:()]+(?::\d+)?)([/:])([\w.$#-]+)$`

// Connection returns the name of the connection that a JDBC URL stands for. Any other text is a name already.
func (s *Session) Connection(jdbc, user, password string) (string, error) {
	rest, isURL := strings.CutPrefix(jdbc, "jdbc:")
	if !isURL {
		_, err := s.env.Locations.Connections.IsRemote(jdbc)
		return jdbc, err
	}
	address, err := parseJDBC(rest)
	if err != nil {
		return "", err
	}
	connections := s.env.Locations.Connections
	if host := address.Hostname(); connections.Mounted && strings.HasSuffix(strings.ToLower(host), ".amazonaws.com") {
		return "", diag.Usage("%s is real AWS, which is refused while a mount is in force", host).Try("give --allow-aws")
	}
	if user = cmp.Or(user, address.User.Username()); user != "" && address.Scheme != "duckdb" {
		inURL, _ := address.User.Password()
		address.User = url.UserPassword(user, cmp.Or(password, inURL))
	}
	return connections.Give(address, "the script's JDBC URL"), nil
}

func parseJDBC(text string) (*url.URL, error) {
	scheme, rest, _ := strings.Cut(text, ":")
	switch scheme {
	case "duckdb":
		file, err := filepath.Abs(rest)
		return &url.URL{Scheme: scheme, Path: file}, err
	case "oracle":
		if m := regexp.MustCompile(oracleThin).FindStringSubmatch(strings.TrimPrefix(rest, "thin:")); m != nil && m[4] == "/" {
			return &url.URL{Scheme: scheme, User: url.UserPassword(m[1], m[2]), Host: m[3], Path: "/" + m[5]}, nil
		} else if m != nil {
			return &url.URL{Scheme: scheme, User: url.UserPassword(m[1], m[2]), Host: m[3], RawQuery: "sid=" + url.QueryEscape(m[5])}, nil
		}
	case "postgresql", "mysql", "mariadb", "redshift":
		if address, err := url.Parse(strings.Replace(scheme, "mariadb", "mysql", 1) + ":" + rest); err == nil && address.Host != "" {
			return withoutDriverOptions(address), nil
		}
	case "snowflake":
		if address, err := url.Parse(text); err == nil && address.Host != "" {
			return snowflakeURL(address), nil
		}
	default:
		return nil, diag.Usage("JDBC URLs of the kind %s are not supported", diag.Quote(scheme)).Try("use postgresql, mysql, oracle, redshift or snowflake, or give the name of a connection in place of the URL")
	}
	return nil, diag.Usage("the JDBC URL for %s cannot be read", scheme).Try("write it with a host, a port and a database, or give the name of a connection in its place")
}

// withoutDriverOptions keeps what a JDBC URL says of who signs in, of TLS and of the schema. The rest tunes a Java driver.
func withoutDriverOptions(address *url.URL) *url.URL {
	given, kept := address.Query(), url.Values{}
	if given.Has("user") {
		address.User = url.UserPassword(given.Get("user"), given.Get("password"))
	}
	mode := strings.ToLower(cmp.Or(given.Get("sslmode"), given.Get("sslMode")))
	if address.Scheme == "mysql" {
		if given.Get("useSSL") == "false" {
			mode = "disabled"
		} else if given.Get("requireSSL") == "true" {
			mode = cmp.Or(mode, "required")
		}
		given = url.Values{"ssl-mode": {mode}}
	} else {
		if given.Get("ssl") == "true" {
			mode = cmp.Or(mode, "verify-full")
		}
		given = url.Values{"sslmode": {mode}, "sslrootcert": {given.Get("sslrootcert")}, "search_path": {given.Get("currentSchema")}}
	}
	for name, values := range given {
		if values[0] != "" {
			kept[name] = values
		}
	}
	address.RawQuery = kept.Encode()
	return address
}

func snowflakeURL(jdbc *url.URL) *url.URL {
	given, kept := jdbc.Query(), url.Values{}
	for _, name := range []string{"warehouse", "role"} {
		if given.Get(name) != "" {
			kept.Set(name, given.Get(name))
		}
	}
	return &url.URL{
		Scheme: jdbc.Scheme, User: url.UserPassword(given.Get("user"), given.Get("password")), Host: strings.TrimSuffix(jdbc.Hostname(), ".snowflakecomputing.com"),
		Path: path.Join("/", given.Get("db"), given.Get("schema")), RawQuery: kept.Encode(),
	}
}
