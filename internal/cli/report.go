package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
)

// report prints the summary of a copy.
type report struct {
	copyjob.Summary
	options copyjob.Options
	elapsed time.Duration
}

func (r report) bytesWritten() (total int64) {
	for _, file := range r.Written {
		total += file.Bytes
	}
	return total
}

func (r report) figures() []member {
	figures := []member{
		{"rows_read", r.RowsRead}, {"rows_written", r.RowsWritten}, {"rows_rejected", r.RowsRejected},
		{"files_read", r.FilesRead}, {"files_written", len(r.Written)}, {"files_removed", len(r.Removed)},
		{"bytes_read", r.BytesRead}, {"bytes_written", r.bytesWritten()},
		{"seconds", seconds(r.elapsed)}, {"dry_run", r.options.DryRun},
	}
	if m := r.Merged; m != nil && m.Put > 0 {
		figures = append(figures, member{"rows_put", m.Put}, member{"rows_duplicate", m.Repeated})
	} else if m != nil {
		figures = append(figures, member{"rows_inserted", m.Inserted}, member{"rows_updated", m.Updated},
			member{"rows_unchanged", m.Unchanged}, member{"rows_duplicate", m.Repeated})
	}
	return figures
}

func (r report) print(out io.Writer, style string) error {
	switch style {
	case "jsonl":
		return r.printJSON(out)
	case "csv":
		var names, values []string
		for _, figure := range r.figures() {
			names, values = append(names, figure.name), append(values, fmt.Sprint(figure.value))
		}
		return csv.NewWriter(out).WriteAll([][]string{names, values})
	}
	var text strings.Builder
	if r.options.DryRun {
		r.describe(&text)
	}
	_, err := fmt.Fprintln(out, printable(text.String()+r.sentence()))
	return err
}

func (r report) printJSON(out io.Writer) error {
	members := r.figures()
	if r.options.DryRun {
		columns, written := []map[string]string{}, []string{}
		for _, field := range r.Schema {
			columns = append(columns, map[string]string{"name": field.Name, "type": field.Type.String()})
		}
		for _, file := range r.Written {
			written = append(written, file.URL)
		}
		members = append(members, member{"columns", columns}, member{"would_write", written}, member{"would_remove", append([]string{}, r.Removed...)})
	}
	_, err := fmt.Fprintln(out, jsonObject(members))
	return err
}

// describe lists the columns and files of a dry run.
func (r report) describe(text *strings.Builder) {
	if len(r.Schema) > 0 {
		rows := "column\ttype\n"
		for _, field := range r.Schema {
			rows += strings.Join(strings.Fields(field.Name), " ") + "\t" + field.Type.String() + "\n"
		}
		table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
		_, _ = io.WriteString(table, rows+"\n") // a Builder takes anything
		_ = table.Flush()
	}
	for _, file := range r.Written {
		fmt.Fprintf(text, "would write   %s (%s)\n", file.URL, diag.Size(file.Bytes))
	}
	for _, url := range r.Removed {
		fmt.Fprintf(text, "would remove  %s\n", url)
	}
}

func (r report) sentence() string {
	verb, what := "copied", diag.Count(r.RowsWritten, "row")+" from "
	if r.options.DryRun {
		verb = "would copy"
	}
	if r.options.Raw && r.options.DoneFile == "" {
		what = ""
	}
	text := fmt.Sprintf("%s %s%s to %s", verb, what, filesOr(r.options.From, r.FilesRead, r.BytesRead), filesOr(r.options.To, len(r.Written), r.bytesWritten()))
	if m := r.Merged; m != nil && m.Put > 0 {
		text += fmt.Sprintf(" (%d put, %s)", m.Put, diag.Count(m.Repeated, "duplicate"))
	} else if m != nil {
		text += fmt.Sprintf(" (%d new, %d updated, %d unchanged, %s)", m.Inserted, m.Updated, m.Unchanged, diag.Count(m.Repeated, "duplicate"))
	}
	if r.RowsRejected > 0 {
		text += ", rejecting " + diag.Count(r.RowsRejected, "row")
	}
	if len(r.Removed) > 0 {
		text += ", replacing " + diag.Count(len(r.Removed), "file")
	}
	if r.options.DryRun {
		return text + "; nothing was changed"
	}
	return text + " in " + spellElapsed(r.elapsed)
}

// filesOr spells a number of files, or names the location if it has none, as a database's table does.
func filesOr(location string, files int, bytes int64) string {
	if files == 0 {
		return location
	}
	return fmt.Sprintf("%s (%s)", diag.Count(files, "file"), diag.Size(bytes))
}
