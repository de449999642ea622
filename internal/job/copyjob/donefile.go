package copyjob

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
)

const maxDoneFileBytes = 64 << 20

// doneFile is a control file: the files that should have arrived, and their numbers of rows.
type doneFile struct {
	url    string
	rows   map[string]int64 // by the file's name below the source
	absent []string         // the listed files that the source lacks
}

// readDoneFile reads the control file, and pairs its lines with the source's files.
func (j *job) readDoneFile(ctx context.Context) (*doneFile, error) {
	control, err := j.env.Locations.Source(ctx, j.DoneFile)
	if err != nil {
		return nil, err
	}
	defer control.Close()
	if !control.Single || control.Files[0].Size > maxDoneFileBytes {
		return nil, diag.New("a control file is one file of at most %d MiB", maxDoneFileBytes>>20).In(j.DoneFile)
	}
	j.from.Exclude(control.Place)
	var text strings.Builder
	if err := control.Files[0].CopyTo(ctx, &text); err != nil {
		return nil, err
	}
	listed, err := parseDoneFile(j.DoneFile, text.String())
	if err != nil {
		return nil, err
	}
	return matchDoneFile(j.DoneFile, listed, j.from.Files)
}

type listedFile struct {
	name string
	rows int64
}

func parseDoneFile(url, text string) (listed []listedFile, err error) {
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	first := true
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		bar := strings.LastIndexByte(line, '|')
		count := strings.TrimSpace(line[bar+1:])
		rows, err := strconv.ParseUint(count, 10, 63)
		isHeader := first && bar > 0 && count != "" && !strings.ContainsAny(count, "0123456789")
		if first = false; isHeader {
			continue
		}
		if bar <= 0 || err != nil {
			return nil, diag.New("%s is not of the form name|count", diag.Quote(line)).At(diag.Place{File: url, Line: int64(i + 1)})
		}
		listed = append(listed, listedFile{strings.TrimSpace(line[:bar]), int64(rows)})
	}
	return listed, nil
}

// matchDoneFile pairs lines with files: by the name below the source, or else by
// the last part of it if only one file has that.
func matchDoneFile(url string, listed []listedFile, files []dataset.File) (*doneFile, error) {
	done := &doneFile{url: url, rows: map[string]int64{}}
	names, byBase := map[string]bool{}, map[string][]string{}
	for _, f := range files {
		names[f.Name], byBase[path.Base(f.Name)] = true, append(byBase[path.Base(f.Name)], f.Name)
	}
	for _, line := range listed {
		name := line.name
		if same := byBase[path.Base(name)]; !names[name] && len(same) == 1 {
			name = same[0]
		} else if names[""] && len(listed) == 1 { // a pipe has no name
			name = ""
		}
		if _, twice := done.rows[name]; twice {
			return nil, diag.New("%s is listed twice", diag.Quote(line.name)).In(url)
		}
		if done.rows[name] = line.rows; !names[name] {
			done.absent = append(done.absent, line.name)
		}
	}
	return done, nil
}

// checkNames makes sure that all the listed files have arrived, and that those to be loaded are listed.
func (d *doneFile) checkNames(loading []dataset.File) error {
	var unlisted []string
	for _, f := range loading {
		if _, ok := d.rows[f.Name]; !ok {
			unlisted = append(unlisted, f.Name)
		}
	}
	if how := mismatch("the source lacks", d.absent, "it does not list", unlisted); how != "" {
		return d.errMismatch(how)
	}
	return nil
}

func (d *doneFile) errMismatch(how string) error {
	return diag.New("the control file does not match: %s", how).In(d.url).Try("nothing was published")
}

// check compares the numbers of rows that were read.
func (d *doneFile) check(files []dataset.File, rows []int64) error {
	var wrong []string
	for i, f := range files {
		if want := d.rows[f.Name]; rows[i] != want {
			wrong = append(wrong, fmt.Sprintf("%s has %s where %d are listed", f.URL, diag.Count(rows[i], "row"), want))
		}
	}
	if wrong == nil {
		return nil
	}
	if len(wrong) > 5 {
		wrong = append(slices.Clip(wrong[:5]), fmt.Sprintf("and %d more differ", len(wrong)-5))
	}
	return d.errMismatch(strings.Join(wrong, ", "))
}

// checkCounts counts the rows of each file without copying them, compares them with the control file, and returns their total.
func (j *job) checkCounts(ctx context.Context) (int64, error) {
	source, err := dataset.Open(ctx, j.from.Files, j.read)
	if err == nil {
		_, err = data.Drain(ctx, source.Rows(format.Wishes{Only: true}, dataset.IgnoreBadRows()), j.read.Threads)
	}
	if err != nil {
		return 0, err
	}
	return sum(source.RowCounts()), j.done.check(j.from.Files, source.RowCounts())
}
