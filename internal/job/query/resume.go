package query

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/lexer"
	"tarn/internal/store"
)

// createdBy is a property of a table: the token of the statement that creates it from a query.
const createdBy = "tarn.token"

const progressHeader = "tarn script progress 1"

// progress is how far the earlier tries of a script came, so that another goes on from
// there. A statement is known by its text, so the one that failed may be mended.
type progress struct {
	path string
	last map[string]string // what was last recorded of each statement
	keys []string          // of this try's statements

	recorded func(path string) error // may be nil
}

// What is recorded of a statement.
const (
	started  = "started"
	finished = "finished"
	failed   = "failed"
)

func (s *Session) loadProgress(script string, statements []ast.Statement) (*progress, error) {
	if s.options.Token == "" {
		return nil, nil
	}
	p := &progress{path: filepath.Join(s.env.Scratch, s.options.Token+".progress"), last: map[string]string{}, keys: keysOf(script, s.dialect, statements), recorded: s.env.Recorded}
	text, err := os.ReadFile(p.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return p, errors.Join(os.MkdirAll(s.env.Scratch, 0o700), os.WriteFile(p.path, []byte(progressHeader), 0o600))
	}
	lines := strings.Split(string(text), "\n")
	if err == nil && lines[0] != progressHeader {
		return nil, fmt.Errorf("%s was written by a later version of tarn", p.path)
	}
	for _, line := range lines[1:] {
		key, state, _ := strings.Cut(line, " ")
		p.last[key] = state
	}
	return p, err
}

// keysOf names each statement by its text, and by how many like it come before.
func keysOf(script string, dialect ast.Dialect, statements []ast.Statement) []string {
	lines := strings.SplitAfter(script, "\n")
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	offset := func(i int) int {
		if i == len(statements) {
			return len(script)
		}
		at := statements[i].Position()
		line := min(max(at.Line, 1), len(lines)) - 1
		characters := []rune(lines[line])
		return starts[line] + len(string(characters[:min(max(at.Char-1, 0), len(characters))]))
	}
	keys, seen := make([]string, len(statements)), map[string]int{}
	for i := range statements {
		text := script[min(offset(i), offset(i+1), len(script)):min(offset(i+1), len(script))]
		text = tokensOf(text, dialect)
		seen[text]++
		keys[i] = store.Digest(fmt.Sprint(seen[text], text))
	}
	return keys
}

// tokensOf spells a statement without its comments, layout and letter case, which mending its neighbours may change.
func tokensOf(text string, dialect ast.Dialect) string {
	var spelled strings.Builder
	tokens := lexer.New(text, dialect)
	for t := tokens.Next(); t.Kind != lexer.End; t = tokens.Next() {
		if t.Kind == lexer.Word {
			spelled.WriteString(strings.ToLower(t.Text) + " ")
		} else if !t.Is(";") {
			spelled.WriteString(text[t.Start:t.End] + " ")
		}
	}
	return spelled.String()
}

func (p *progress) record(key, state string) error {
	file, err := os.OpenFile(p.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + key + " " + state)
	if err = errors.Join(err, file.Close()); err != nil || p.recorded == nil {
		return err
	}
	return p.recorded(p.path)
}

// runOnce runs statement i, unless an earlier try has done it.
func (s *Session) runOnce(ctx context.Context, p *progress, i int, statement ast.Statement) error {
	if s.token = ""; p == nil || s.isOfSession(ctx, statement) {
		return s.run(ctx, statement)
	}
	key := p.keys[i]
	if p.last[key] == finished {
		s.tell("passed over the statement at line %d, which an earlier attempt completed", statement.Position().Line)
		return nil
	}
	s.token = store.Digest(s.options.Token + key)
	if err := errors.Join(s.undoCreation(ctx, statement), p.record(key, started)); err != nil {
		return err
	}
	err := s.run(ctx, statement)
	if p.last[key] == started && mayHaveBeenDone(statement, err) {
		err = nil
	}
	if err != nil && ctx.Err() == nil {
		return errors.Join(err, p.record(key, failed))
	} else if err != nil {
		return err
	}
	return p.record(key, finished)
}

// isOfSession reports whether a statement's effect ends with the session, and so is needed by every try.
func (s *Session) isOfSession(ctx context.Context, statement ast.Statement) bool {
	var name ast.Name
	switch st := statement.(type) {
	case *ast.Set, *ast.Reset, *ast.Use:
		return true
	case *ast.CreateView:
		return st.Temporary
	case *ast.CreateTable:
		return st.Temporary
	case *ast.Insert:
		name = st.Table
	case *ast.Load:
		name = st.Table
	case *ast.Truncate:
		name = st.Table
	case *ast.DropTable:
		name = st.Name
	}
	if len(s.temporary) == 0 || name.Parts == nil {
		return false
	}
	f, err := s.find(ctx, name)
	return err == nil && f.temporary != nil
}

// mayHaveBeenDone reports whether err is what a definition gives the second time. Writes have tokens instead.
func mayHaveBeenDone(statement ast.Statement, err error) bool {
	switch st := statement.(type) {
	case *ast.CreateTable:
		return st.Query == nil && errors.Is(err, catalog.ErrExists)
	case *ast.CreateDatabase, *ast.CreateView:
		return errors.Is(err, catalog.ErrExists)
	case *ast.DropDatabase, *ast.DropTable:
		return errors.Is(err, catalog.ErrNotFound)
	case *ast.AlterTable:
		return errors.Is(err, catalog.ErrExists) || errors.Is(err, catalog.ErrNotFound)
	}
	return false
}

// undoCreation removes the table that this very statement had begun to create from a query when it was killed.
func (s *Session) undoCreation(ctx context.Context, statement ast.Statement) error {
	st, ok := statement.(*ast.CreateTable)
	if !ok || st.Query == nil {
		return nil
	}
	f, err := s.findIn(ctx, st.Name, s.database, false)
	if err != nil || f.Properties[createdBy] != s.token {
		return nil // the statement itself will say what is wrong
	}
	t, err := s.open(f.Table)
	if err == nil {
		err = t.Empty(ctx)
	}
	if err != nil {
		return err
	}
	return s.env.Lake.Drop(ctx, f.Table)
}

// tokenOf returns that of the running statement's nth write, if the script has one.
func (s *Session) tokenOf(n int) string {
	if s.token == "" {
		return ""
	}
	return fmt.Sprint(s.token, n)
}
