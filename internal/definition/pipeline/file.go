package pipeline

import (
	"time"

	"tarn/internal/job/copyjob"
	"tarn/internal/job/crawl"
	"tarn/internal/job/query"
	"tarn/internal/task/native"
)

// The keys of a pipeline file are these types' fields, spelled as flags are. Tags say how one is read:
//
//	short    a plain value in place of the mapping is this field's
//	verbatim ${…} is not replaced, or not yet
//	required it must be given

type file struct {
	Name        string            `key:"verbatim"`
	Description string            `key:"verbatim"`
	Params      map[string]string `key:"verbatim"`
	Schedule    string
	Timezone    string
	Trigger     *trigger
	Overlap     string
	Catchup     string
	Notify      []notice
	Steps       []step `key:"required"`
}

type trigger struct {
	located
	Files string `key:"short,required,verbatim"`
	Param string `key:"verbatim"`
	Every time.Duration
}

type notice struct {
	located
	On []string
	To string `key:"short,required,verbatim"`
}

type step struct {
	located
	ID      string `key:"verbatim"`
	Needs   *[]string
	Retry   retry
	Timeout time.Duration

	Copy   *copyjob.Options
	Crawl  *crawl.Options
	SQL    *sqlStep
	Assert *sqlStep
	Wait   *waitStep
	Shell  *command `key:"verbatim"`
	Run    *runStep
	Spark  *native.SparkOptions
	EMR    *emrStep
}

type retry struct {
	Attempts int `key:"short"`
	Delay    time.Duration
	Backoff  float64
}

type sqlStep struct {
	Query string `key:"short"`
	Conn  string
	query.Options
}

type waitStep struct {
	For     string
	Timeout time.Duration `key:"short"`
	Every   time.Duration
}

type runStep struct {
	File   string `key:"short,required"`
	Params map[string]string
}

// command is a line for the shell, or a program and its arguments.
type command []string

// located is where a mapping is in the file.
type located struct {
	line, char int
	unfilled   bool // it lacks a value, so more may seem wrong with it than is
}
