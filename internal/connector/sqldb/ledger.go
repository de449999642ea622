package sqldb

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/diag"
)

const (
	ledgerTable   = "tarn_loads"
	ledgerVersion = 1
	maxEntryName  = 500  // bytes of a token, or of the name of a table or bookmark
	maxLiteral    = 2000 // bytes of text that any database takes within a statement
)

// The kinds of entries. Tokens and bookmarks go with the table's rows, and count only while it exists.
const (
	kindToken    = "token"
	kindBookmark = "bookmark"
	kindPreset   = "preset" // a bookmark that was set before the table was there
)

// ledger is what tarn_loads, in a table's schema, says of that table. An entry's value is cut into numbered pieces, one to a row.
type ledger struct {
	Table
	db     *database
	of     place
	exists bool
}

func (db *database) ledgerOf(at place) *ledger {
	name := db.Plain(ledgerTable)
	l := &ledger{Table: Table{Name: at.beside(name)}, db: db, of: at, exists: slices.Contains(at.neighbours, name)}
	for _, c := range []struct {
		name  string
		bytes int // 0 for a number
	}{{"tarn_version", 0}, {"table_name", maxEntryName}, {"entry_kind", 20}, {"entry_name", maxEntryName}, {"piece", 0}, {"entry_value", db.Piece}} {
		t, sql := data.BigInt.Type(), db.BigInt
		if c.bytes > 0 {
			t, sql = data.String.Type(), Fill(db.Varchar, "n", strconv.Itoa(c.bytes))
		}
		column, _ := db.newColumn(data.Field{Name: db.Plain(c.name), Type: t}) // every database has these types
		column.SQL = sql
		l.Columns = append(l.Columns, column)
	}
	return l
}

// create commits on its own: the loads of other tables share tarn_loads, and may be creating it too.
func (l *ledger) create(ctx context.Context) error {
	if l.exists {
		return nil
	}
	if err := l.db.exec(ctx, l.db.create(l.db.Create, l.Table)); err != nil {
		if tables, _ := l.db.names(ctx, l.db.Tables, l.Name); !slices.Contains(tables, l.Name.Table) {
			return fmt.Errorf("cannot create %s, which holds bookmarks and the tokens of runs: %w", ledgerTable, err)
		}
	}
	l.exists = true
	return nil
}

func (l *ledger) lock() step { return unchecked(l.db.on(l.db.LockLedger, l.Name)) }

// where selects the table's entries of some kinds: those of one name, or all.
func (l *ledger) where(name string, kinds ...string) string {
	clauses := fmt.Sprintf("FROM %s WHERE table_name = %s AND entry_kind IN (%s)", l.db.Spell(l.Name), l.db.Literal(l.of.Table), join(kinds, ", ", l.db.Literal))
	if name != "" {
		clauses += " AND entry_name = " + l.db.Literal(name)
	}
	return clauses
}

func (l *ledger) read(ctx context.Context, name, kind string, into map[string]json.RawMessage) error {
	if !l.exists || !l.of.exists && kind != kindPreset {
		return nil
	}
	rows, err := Texts(ctx, l.db.session, "SELECT tarn_version, entry_name, piece, entry_value "+l.where(name, kind)+" ORDER BY piece")
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", ledgerTable, err)
	}
	pieces := map[string]int64{}
	for _, row := range rows {
		name := row[1]
		if version, _ := number(row[0]); version != ledgerVersion {
			return diag.New("the %s %s in %s has version %s, and this tarn knows %d", kind, diag.Quote(name), ledgerTable, row[0], ledgerVersion).Try("use a newer tarn")
		}
		if piece, _ := number(row[2]); piece != pieces[name] {
			return diag.New("the %s %s in %s is damaged", kind, diag.Quote(name), ledgerTable).Try("delete its rows there")
		} else if piece == 0 {
			into[name] = nil
		}
		into[name] = append(into[name], row[3]...)
		pieces[name]++
	}
	return nil
}

func (l *ledger) bookmarks(ctx context.Context, name string) (map[string]json.RawMessage, error) {
	found := map[string]json.RawMessage{}
	if err := l.read(ctx, name, kindPreset, found); err != nil {
		return nil, err
	}
	return found, l.read(ctx, name, kindBookmark, found)
}

func (l *ledger) state(ctx context.Context, token, bookmark string) (done bool, value json.RawMessage, err error) {
	if max(len(token), len(bookmark)) > maxEntryName {
		return false, nil, diag.Usage("the name of a bookmark, or a run's token, has more than the limit of %d bytes", maxEntryName)
	}
	found := map[string]json.RawMessage{}
	if token != "" {
		err = l.read(ctx, token, kindToken, found)
	}
	if done = len(found) > 0; err == nil && bookmark != "" {
		found, err = l.bookmarks(ctx, bookmark)
		value = found[bookmark]
	}
	return done, value, err
}

// insert spells an entry out, in a statement for each piece.
func (l *ledger) insert(kind, name string, value []byte) (steps []step) {
	db := l.db
	for i, piece := range cut(value, maxLiteral) {
		steps = append(steps, step{rows: 1, sql: fmt.Sprintf("INSERT INTO %s (%s) VALUES (%d, %s, %s, %s, %d, %s)", db.Spell(l.Name), db.List(l.Columns),
			ledgerVersion, db.Literal(l.of.Table), db.Literal(kind), db.Literal(name), i, db.Literal(string(piece)))})
	}
	return steps
}

// rows returns an entry for the bulk path.
func (l *ledger) rows(kind, name string, value []byte) data.Held {
	held := data.Held{Columns: l.Schema()}
	held.Batch = data.NewBatch(held.Columns)
	for i, piece := range cut(value, l.db.Piece) {
		c := held.Batch.Columns
		data.Append(c[0], int64(ledgerVersion))
		c[1].AppendBytes([]byte(l.of.Table))
		c[2].AppendBytes([]byte(kind))
		c[3].AppendBytes([]byte(name))
		data.Append(c[4], int64(i))
		c[5].AppendBytes(piece)
		held.Batch.Rows++
	}
	return held
}

// cut splits text between characters.
func cut(text []byte, size int) (pieces [][]byte) {
	for len(text) > size {
		end := size
		for end > size-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}

// record returns the steps that store the load's token and bookmark.
func (l *load) record(ctx context.Context, bookmark json.RawMessage) (steps []step, err error) {
	db, ledger, name := l.db, l.ledger, l.options.Bookmark
	advances := name != "" && bookmark != nil
	if advances || l.options.Token != "" {
		if err := ledger.create(ctx); err != nil {
			return nil, err
		}
	}
	if !l.at.exists && ledger.exists {
		steps = append(steps, unchecked("DELETE "+ledger.where("", kindToken, kindBookmark)))
	} else if advances {
		steps = append(steps, unchecked("DELETE "+ledger.where(name, kindBookmark, kindPreset)))
	}
	var entries []step
	if l.options.Token != "" {
		entries = ledger.insert(kindToken, l.options.Token, []byte(l.options.Now.UTC().Format(`"2006-01-02T15:04:05Z"`)))
	}
	switch {
	case !advances:
		return append(steps, entries...), nil
	case len(bookmark) <= maxLiteral:
		return slices.Concat(steps, entries, ledger.insert(kindBookmark, name, bookmark)), nil
	case db.Direct:
		return append(append(steps, entries...), step{bulk: func(ctx context.Context) error {
			_, err := l.copy(ctx, ledger.Table, false, ledger.rows(kindBookmark, name, bookmark))
			return err
		}}), nil
	}
	stage := Table{db.working(l.at, roleState), ledger.Columns}
	if err := l.create(ctx, db.CreateStage, stage); err != nil {
		return nil, err
	}
	n, err := l.copy(ctx, stage, true, ledger.rows(kindBookmark, name, bookmark))
	move := fmt.Sprintf("INSERT INTO %s (%[2]s) SELECT %[2]s FROM %s", db.Spell(ledger.Name), db.List(ledger.Columns), db.Spell(stage.Name))
	return append(append(steps, entries...), step{sql: move, rows: n}), err
}

func (db *database) Bookmarks(ctx context.Context, table string) (map[string]json.RawMessage, error) {
	at, err := db.resolve(ctx, table)
	if err != nil {
		return nil, err
	}
	return db.ledgerOf(at).bookmarks(ctx, "")
}

func (db *database) SetBookmark(ctx context.Context, table, name string, value json.RawMessage) error {
	if name == "" || len(name) > maxEntryName {
		return diag.Usage("the name of a bookmark must have from 1 to %d bytes", maxEntryName)
	}
	l, err := db.begin(ctx, table, connector.LoadOptions{})
	if err != nil {
		return err
	}
	defer l.Abort()
	if value == nil && !l.ledger.exists {
		return nil
	}
	if err := l.ledger.create(ctx); err != nil {
		return err
	}
	steps := append([]step{l.ledger.lock()}, l.lock.fence()...)
	steps = append(steps, unchecked("DELETE "+l.ledger.where(name, kindBookmark, kindPreset)))
	if value != nil && l.at.exists {
		steps = append(steps, l.ledger.insert(kindBookmark, name, value)...)
	} else if value != nil {
		steps = append(steps, l.ledger.insert(kindPreset, name, value)...)
	}
	return l.transact(ctx, steps)
}
