package lexer

import (
	"fmt"
	"strings"
	"testing"

	"tarn/internal/sql/ast"
)

func spell(text string, dialect ast.Dialect) string {
	marks := map[Kind]string{Word: "%s", QuotedName: "name%q", String: "%q", Bytes: "x%q", Number: "#%s", Symbol: "%s", Invalid: "<%s>", Unclosed: "<%s…>"}
	var spelled []string
	l := New(text, dialect)
	for t := l.Next(); t.Kind != End; t = l.Next() {
		spelled = append(spelled, fmt.Sprintf(marks[t.Kind], t.Text))
	}
	return strings.Join(spelled, " ")
}

func expecter(t *testing.T, dialect ast.Dialect) func(text, want string) {
	return func(text, want string) {
		t.Helper()
		if got := spell(text, dialect); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestHive(t *testing.T) {
	expect := expecter(t, ast.Hive)
	expect(`'it''s' "a""b" 'a"b' 'it\'s'`, `"it's" "a\"b" "a\"b" "it's"`)
	expect(`'\0\b\n\r\t\Z\\\q'`, `"\x00\b\n\r\t\x1a\\q"`)
	expect(`'\%\_' '\101\001\200' '\01'`, `"\\%\\_" "A\x01200" "\x001"`)
	expect(`'\u00e9\U0001F600\ud83d\ude00' '\ud83d' '\u12'`, `"é😀😀" "?" "u12"`)
	expect(`r'a\n' R"\" r'a''b'`, `"a\\n" "\\" "a" "b"`)
	expect("`a``b` `a\\`", `name"a`+"`"+`b" name"a\\"`)
	expect(`x'abc' X'' x'zz'`, `x"\n\xbc" x"" <"zz" is not pairs of hexadecimal digits>`)
	expect(`1 1. .5 1.e2 1E-2 1L 1s 1Y 1.5d 1F 1e2BD`, `#1 #1. #.5 #1.e2 #1E-2 #1L #1s #1Y #1.5d #1F #1e2BD`)
	expect(`1a 1e db.2024_sales 1.5L 0x1F é_1`, `1a 1e db . 2024_sales #1 . #5L 0x1F é_1`)
	expect(`a<=>b>>>c==d!>e::f||g|h->i<-1`, `a <=> b >>> c == d !> e :: f || g | h -> i < - #1`)
	expect("a /* b /* c */ d */ e /*+ hint(x) */ f -- g\r\nh", `a e f h`)
	expect("a -- b\\\nc\nd", `a d`)
	expect("\ufeffa\u00a0b", `a b`)
	expect("\xff\xfea\x00", `<the text is UTF-16; save it as UTF-8>`)
	expect(`a $ b`, `a <the character "$" is not expected here> b`)
	expect(`a 'b\'`, `a <this quote is never closed…>`)
	expect(`a /* /* */`, `a <this comment is never closed…>`)
	expect("'\xff'", `<the text in these quotes is not UTF-8>`)
}

func TestAthena(t *testing.T) {
	expect := expecter(t, ast.Athena)
	expect(`'it''s' 'a\' "a""b" r'x'`, `"it's" "a\\" name"a\"b" r "x"`)
	expect(`""`, `<a name cannot be empty>`)
	expect(`U&'\00e9\+01F600\\' u&'#0041' UESCAPE '#' x`, `"é😀\\" "A" x`)
	expect(`U&'\d83d' U&'\12'`, `<"\\d83d" is not a Unicode escape> <"\\12" is not a Unicode escape>`)
	expect(`x'ab cd' x'abc'`, `x"\xab\xcd" <"abc" is not pairs of hexadecimal digits>`)
	expect(`1_000 1_0.0_1 0x1F 0o17 0b11 017 1.5a`, `#1000 #10.01 #31 #15 #3 #017 #1.5 a`)
	expect(`10L`, `<"10L" is not a number, and a name that begins with a digit needs quotes>`)
	expect(`a /* /* */ b==c`, `a b = = c`)
	expect(`é`, `<the character "é" is not expected here>`)
}

func TestAthenaDDLIsHives(t *testing.T) {
	expect := expecter(t, ast.Athena)
	expect(`CREATE '\t' "a" WITH SERDEPROPERTIES '\''; SELECT '\t'`, `CREATE "\t" "a" WITH SERDEPROPERTIES "'" ; SELECT "\\t"`)
	expect(`CREATE TABLE AS SELECT '\t' "a"`, `CREATE TABLE AS SELECT "\\t" name"a"`)
	expect(`CREATE (view int, values int) '\t'`, `CREATE ( view int , values int ) "\t"`)
	expect(`CREATE TABLE WITH ('\')`, `CREATE TABLE WITH ( "\\" )`)
}
