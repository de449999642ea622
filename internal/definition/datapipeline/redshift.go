package datapipeline

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/task/activity/spec"
)

func (s scope) redshiftCopy() []spec.Work {
	from, to, ok := s.ends()
	if !ok {
		return nil
	}
	work := &spec.Copy{From: from, To: to, Transform: s.text("transformSql")}
	files, field := &work.From, "input"
	if to.Table != nil {
		s.required("insertMode")
		work.Mode = spec.InsertMode(s.choice("insertMode", string(spec.Append), string(spec.Truncate), string(spec.KeepExisting), string(spec.OverwriteExisting)))
	} else if files, field = &work.To, "output"; from.Table == nil || to.Files == nil {
		s.problem("output", errors.New("a RedshiftCopyActivity loads a RedshiftDataNode, or unloads one to an S3DataNode"))
	} else if work.Transform != "" {
		s.problem("transformSql", errors.New("it is only supported when a table is loaded"))
	}
	if files.Files == nil {
		return []spec.Work{{Copy: work}}
	}
	s.requireDelimited(field, *files)
	files.Format.Null = `\N`
	if node, _ := s.ref(field, nodeRole); node.has("dataFormat") && s.has("commandOptions") {
		s.note("the commandOptions of " + s.id + " are ignored, as on AWS, since " + node.id + " has a dataFormat")
	} else if options := strings.Join(s.texts("commandOptions"), " "); options != "" {
		if err := applyCopyOptions(options, files); err != nil {
			s.problem("commandOptions", err)
		}
	}
	return []spec.Work{{Copy: work}}
}

// applyCopyOptions says in a node what the options of Redshift's COPY or UNLOAD say.
func applyCopyOptions(options string, node *spec.Node) error {
	words := regexp.MustCompile(`'(?:[^']|'')*'|[^\s']+`).FindAllString(options, -1)
	next := func() (word string) {
		for len(words) > 0 && (word == "" || strings.EqualFold(word, "AS")) {
			word, words = words[0], words[1:]
		}
		if len(word) >= 2 && word[0] == '\'' {
			return strings.ReplaceAll(word[1:len(word)-1], "''", "'")
		}
		return word
	}
	f, delimiter := &node.Format, "|"
	f.Quote = new("")
	for len(words) > 0 {
		switch option := strings.ToUpper(next()); option {
		case "CSV":
			delimiter, f.Quote = ",", nil
		case "REMOVEQUOTES":
			f.Quote = nil
		case "QUOTE":
			f.Quote = new(next())
		case "DELIMITER":
			f.Delimiter = unescapeCharacter(next())
		case "ESCAPE":
			f.Escape = `\`
		case "NULL":
			f.Null = strings.ReplaceAll(next(), `\\`, `\`)
		case "GZIP":
			node.Files.Gzip = true
		case "IGNOREHEADER":
			n, err := strconv.ParseUint(next(), 10, 24)
			if f.HeaderLines = int(n); err != nil {
				return errors.New("IGNOREHEADER needs a number of lines")
			}
		case "DATEFORMAT", "TIMEFORMAT":
			if pattern := strings.ToUpper(next()); pattern != "AUTO" && pattern != "YYYY-MM-DD" && pattern != "YYYY-MM-DD HH:MI:SS" {
				return errors.New(option + " is only supported as 'auto'")
			}
		case "REGION", "READRATIO", "COMPROWS":
			next() // they change no data
		case "COMPUPDATE", "STATUPDATE", "PARALLEL": // nor do these, whose values may be left out
			if len(words) > 0 && slices.Contains([]string{"ON", "OFF", "TRUE", "FALSE", "PRESET"}, strings.ToUpper(words[0])) {
				next()
			}
		case "FORMAT", "EMPTYASNULL", "IGNOREBLANKLINES", "ALLOWOVERWRITE":
		default:
			return errors.New("the option " + diag.Quote(option) + " is not supported")
		}
	}
	f.Delimiter = cmp.Or(f.Delimiter, delimiter)
	return nil
}

// unescapeCharacter reads one that is written as \t, \\ or \001.
func unescapeCharacter(text string) string {
	if c, _, rest, err := strconv.UnquoteChar(text, 0); err == nil && rest == "" {
		return string(c)
	}
	return text
}
