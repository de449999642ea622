package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"tarn/internal/catalog"
	"tarn/internal/diag"
	"tarn/internal/job/crawl"
)

// crawlReport prints the summary of a crawl: prose for people, or a record for each table.
type crawlReport struct {
	crawl.Summary
	dryRun  bool
	elapsed time.Duration
}

func (r crawlReport) print(ctx context.Context, s *settings) error {
	if s.output != "table" {
		records := make([][]member, len(r.Tables))
		for i, t := range r.Tables {
			records[i] = r.record(t)
		}
		return s.printRecords(ctx, r.record(crawl.Report{}), records)
	}
	var text strings.Builder
	for _, t := range r.Tables {
		r.describe(&text, t)
	}
	_, err := fmt.Fprintln(stdout{}, printable(text.String()+r.sentence()))
	return err
}

func (r crawlReport) record(t crawl.Report) []member {
	return []member{
		{"database", t.Database}, {"table", t.Table.Table}, {"change", string(t.Outcome)},
		{"format", t.FormatName()}, {"location", t.Storage.Location},
		{"files", t.Files}, {"files_read", t.FilesRead}, {"bytes", t.Bytes}, {"rows", t.Rows},
		{"columns", t.Columns}, {"partition_keys", t.PartitionKeys}, {"partitions", t.Partitions},
		{"columns_added", t.ColumnsAdded}, {"columns_removed", t.ColumnsRemoved}, {"columns_changed", t.ColumnsChanged},
		{"partitions_added", len(t.PartitionsAdded)}, {"partitions_removed", len(t.PartitionsRemoved)},
		{"why", t.Why}, {"athena_warnings", t.AthenaWarnings}, {"dry_run", r.dryRun},
	}
}

func (r crawlReport) describe(text *strings.Builder, t crawl.Report) {
	verb := string(t.Outcome)
	if r.dryRun && t.Outcome != crawl.Unchanged {
		verb = "would " + strings.TrimSuffix(verb, "d")
	}
	fmt.Fprintf(text, "%s %s%s\n", verb, t.Name, contents(t))
	line := func(label string, values ...string) {
		if len(values) > 0 {
			fmt.Fprintf(text, "  %-19s %s\n", label, oneLine(strings.Join(values, ", ")))
		}
	}
	if t.Outcome == crawl.Unchanged {
		return
	}
	line("location", t.Storage.Location)
	for _, why := range t.Why {
		line("why", why)
	}
	if t.Outcome == crawl.Created {
		line("columns", spellColumns(t.Columns)...)
		line("partitioned by", spellColumns(t.PartitionKeys)...)
		return
	}
	line("columns added", spellColumns(t.ColumnsAdded)...)
	line("columns removed", spellColumns(t.ColumnsRemoved)...)
	for _, c := range t.ColumnsChanged {
		line("column changed", c.Name+" from "+c.From+" to "+c.To)
	}
	line("partitions added", somePartitions(t, t.PartitionsAdded)...)
	line("partitions removed", somePartitions(t, t.PartitionsRemoved)...)
}

func contents(t crawl.Report) string {
	if t.Outcome == crawl.Removed {
		return ""
	}
	text := fmt.Sprintf("%s (%s)", diag.Count(t.Files, t.FormatName()+" file"), diag.Size(t.Bytes))
	if t.Rows != nil {
		text = diag.Count(*t.Rows, "row") + " in " + text
	}
	if len(t.PartitionKeys) > 0 {
		text += ", " + diag.Count(t.Partitions, "partition")
	}
	return ": " + text
}

func spellColumns(columns []catalog.Column) (spelled []string) {
	for _, c := range columns {
		spelled = append(spelled, c.Name+" "+c.Type)
	}
	return spelled
}

func somePartitions(t crawl.Report, partitions []catalog.Partition) (folders []string) {
	const most = 5
	for _, p := range partitions[:min(len(partitions), most)] {
		folders = append(folders, strings.TrimPrefix(p.Location, strings.TrimSuffix(t.Storage.Location, "/")+"/"))
	}
	if len(partitions) > most {
		folders = append(folders, fmt.Sprintf("and %d more", len(partitions)-most))
	}
	return folders
}

func (r crawlReport) sentence() string {
	text := fmt.Sprintf("found %s and read %s (%s)", diag.Count(r.Files, "file"), diag.Count(r.FilesRead, "file"), diag.Size(r.BytesRead))
	if r.FilesExcluded > 0 {
		text += ", excluding " + diag.Count(r.FilesExcluded, "file") + ","
	}
	text += " in " + spellElapsed(r.elapsed)
	switch {
	case r.dryRun:
		return text + "; nothing was changed"
	case r.NewDatabase:
		return text + "; the database " + r.Database + " is new"
	}
	return text
}
