package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"tarn/internal/catalog"
	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/store/local"
)

const settingsFile = "tarn.yaml"

// settings are what every command shares.
type settings struct {
	output   string
	mounts   []string
	allowAWS bool
	threads  int
	quiet    bool

	memoryLimit, cacheLimit byteSize

	hasHeader bool // standard output has, so further rows in CSV need none

	connections location.Connections
	home        string
	catalogKind string
	opened      catalog.Catalog
	opening     sync.Mutex
}

var (
	settingNames = []string{"output", "mount", "allow-aws", "threads", "quiet", "catalog", "memory-limit", "cache-limit"}
	outputs      = []string{"table", "csv", "jsonl"}
)

func (s *settings) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&s.output, "output", "table", "how results are printed: table, csv or jsonl")
	flags.StringArrayVar(&s.mounts, "mount", nil, "serve URLs from a folder, as `s3://bucket=./lake`; repeatable")
	flags.BoolVar(&s.allowAWS, "allow-aws", false, "reach real AWS although a mount is in force")
	flags.IntVar(&s.threads, "threads", 0, "how many cores to use (default all that the memory can feed)")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "show no progress and no summary; notes and errors still appear")
	flags.StringVar(&s.catalogKind, "catalog", "local", "where tables are recorded: local, under $TARN_HOME, or glue")
	flags.Var(&s.memoryLimit, "memory-limit", "what a query may hold before it spills to disk, such as 4GB (default most of the memory)")
	flags.Var(&s.cacheLimit, "cache-limit", "what queries may keep under $TARN_HOME/cache (default 10GiB)")
	complete(root, "output", outputs...)
	complete(root, "catalog", "local", "glue")
}

// load fills in what the flags leave unsaid: from the environment, and then from the file.
func (s *settings) load(flags *pflag.FlagSet) error {
	s.connections.Variables, s.connections.Defined = environment(), map[string]location.Definition{}
	file, err := s.readFile()
	if err != nil {
		return err
	}
	for _, name := range settingNames {
		values, from := file[name], settingsFile
		variable := "TARN_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if text := os.Getenv(variable); text != "" {
			values, from = strings.Split(text, ","), variable
		}
		if flags.Lookup(name) == nil || flags.Changed(name) {
			continue
		}
		for _, text := range values {
			if flags.Set(name, text) != nil {
				return diag.Usage("%s is no value for %s", diag.Quote(text), name).In(from)
			}
		}
	}
	s.home, s.connections.Mounted = local.ExpandHome(os.Getenv("TARN_HOME")), len(s.mounts) > 0 && !s.allowAWS
	for variable, url := range s.connections.Variables {
		if name, ok := strings.CutPrefix(variable, "TARN_CONN_"); ok && url != "" {
			s.connections.Defined[location.ConnectionName(name)] = location.Definition{URL: url, From: variable}
		}
	}
	switch {
	case s.catalogKind != "local" && s.catalogKind != "glue":
		return diag.Usage("--catalog %s is not supported", diag.Quote(s.catalogKind)).Try("use local or glue")
	case !slices.Contains(outputs, s.output):
		return diag.Usage("--output %s is not supported", diag.Quote(s.output)).Try("use table, csv or jsonl")
	case s.threads < 0:
		return diag.Usage("--threads cannot be negative")
	case s.threads == 0:
		s.threads = defaultThreads()
	}
	return nil
}

// readFile takes the connections from the file, if there is one, and returns the values of each other setting.
func (s *settings) readFile() (map[string][]string, error) {
	text, err := os.ReadFile(settingsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var nodes map[string]yaml.Node
	if err == nil {
		err = yaml.Unmarshal(text, &nodes)
	}
	if err != nil {
		return nil, diag.Usage("%w", err).In(settingsFile)
	}
	values := map[string][]string{}
	for key, node := range nodes {
		name, at := strings.ReplaceAll(key, "_", "-"), diag.Place{File: settingsFile, Line: int64(node.Line)}
		if name == "connections" {
			var urls map[string]string
			if node.Decode(&urls) != nil { // its error would quote the URL
				return nil, diag.Usage("connections takes a URL for each name").At(at)
			}
			for name, url := range urls {
				s.connections.Defined[location.ConnectionName(name)] = location.Definition{URL: url, From: settingsFile}
			}
			continue
		}
		if !slices.Contains(settingNames, name) {
			return nil, diag.Usage("%s is not a setting", diag.Quote(key)).At(at).Try("the settings are connections and %s", diag.List(settingNames))
		}
		list := []string{node.Value}
		if node.Kind != yaml.ScalarNode && node.Decode(&list) != nil {
			return nil, diag.Usage("%s takes a value or a list of values", key).At(at)
		}
		values[name] = list
	}
	return values, nil
}

// byteSize is a flag such as 512MB or 1.5GiB.
type byteSize int64

func (b *byteSize) Type() string   { return "size" }
func (b *byteSize) String() string { return strconv.FormatInt(int64(*b), 10) }

func (b *byteSize) Set(text string) error {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit := map[string]float64{"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40}
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= unit[strings.ToLower(text[len(number):])]; err != nil || n < 1 || n > 1<<62 {
		return errors.New("give a size with its unit, such as 512MB or 4GiB")
	}
	*b = byteSize(n)
	return nil
}

func environment() map[string]string {
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	return variables
}

func (s *settings) region() string {
	return cmp.Or(s.connections.Variables["AWS_REGION"], s.connections.Variables["AWS_DEFAULT_REGION"])
}
