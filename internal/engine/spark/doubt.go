package spark

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
)

// Doubt is text that Spark might not read as tarn does.
type Doubt struct {
	Input *Input
	Place diag.Place // with no column, the text is a whole line
	Text  string
}

// Error refuses the text, which is what is left once tarn has found no fault with it.
func (d *Doubt) Error() string {
	return diag.New("Spark cannot read %s as tarn does", diag.Quote(d.Text)).At(d.Place).Try(useEmbedded).Error()
}

// Note says why tarn is about to read the files itself.
func (d *Doubt) Note() string {
	return diag.New("%s needs a closer look than Spark can take, so tarn checks the files here first", diag.Quote(d.Text)).At(d.Place).Error()
}

const useEmbedded = "use the embedded engine, or let it copy the files to Parquet first"

func refuse(format string, args ...any) *diag.Error {
	return diag.New("--engine spark "+format, args...).Try(useEmbedded)
}

// doubt returns an expression that stops the job at some text, of a column of the plan or else -1.
func (r *reading) doubt(column int, text string) string {
	return fmt.Sprintf("raise_error(concat('tarn doubts %d %d ', %s, ' ', hex(%s), ' ', hex(left(%s, 100)), '.'))", r.number, column+1, runColumn, fileColumn, text)
}

// fail returns an expression that stops the job at a value that a type cannot hold.
func fail(column, value, typeName string) string {
	return fmt.Sprintf("raise_error(concat('tarn refuses %x %x ', hex(left(CAST(%s AS STRING), 100)), '.'))", column, typeName, value)
}

// explain finds in a failure what doubt, fail or stopAtDays put there.
func (s *Session) explain(err error) error {
	failure, ok := errors.AsType[*connect.Failure](err)
	if !ok {
		return err
	}
	text := func(digits string) string {
		decoded, _ := hex.DecodeString(digits) // the patterns take only digits
		return strings.ToValidUTF8(string(decoded), "\ufffd")
	}
	if m := regexp.MustCompile(`tarn refuses (\w*) (\w+) (\w*)\.`).FindStringSubmatch(failure.Message); m != nil {
		return diag.New("%s does not fit %s", diag.Quote(text(m[3])), text(m[2])).At(diag.Place{Column: text(m[1])})
	}
	if m := regexp.MustCompile(`tarn lacks days (\w*)\.`).FindStringSubmatch(failure.Message); m != nil {
		return refuse("would change a day of October 1582, since its calendar for ORC lacks the 5th to the 14th").At(diag.Place{Column: text(m[1])})
	}
	if strings.Contains(failure.Message, "FAILED_READ_FILE") { // whose cause stays in the server's log
		return diag.New("%w", err).Try(useEmbedded)
	}
	m := regexp.MustCompile(`tarn doubts (\d+) (\d+) (\d+) (\w*) (\w*)\.`).FindStringSubmatch(failure.Message)
	if m == nil {
		return err
	}
	number, _ := strconv.Atoi(m[1])
	column, _ := strconv.Atoi(m[2])
	run, _ := strconv.Atoi(m[3])
	if number >= len(s.readings) || column > len(s.readings[number].Schema) {
		return err
	}
	r := s.readings[number]
	d := &Doubt{Input: r.Input, Text: text(m[5])}
	if i := r.find(run, text(m[4])); i >= 0 {
		d.Place.File = r.Files[i].URL
	}
	if column > 0 {
		d.Place.Column = r.Schema[column-1].Name
	}
	return d
}
