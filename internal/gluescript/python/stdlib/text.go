package stdlib

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"

	"net/url"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	py "tarn/internal/gluescript/python"
)

type uuid [16]byte

var uuidType = &py.Type{Name: "UUID", Members: func() []py.Member {
	return []py.Member{
		py.Property("hex -> str", func(u uuid, _ *py.Call) py.Value { return hex.EncodeToString(u[:]) }),
		py.Method("__str__|__repr__()", func(u uuid, c *py.Call) py.Value {
			text := fmt.Sprintf("%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:])
			if c.Name == "__repr__" {
				return "UUID('" + text + "')"
			}
			return text
		}),
	}
}}

func (uuid) Type() *py.Type { return uuidType }

func uuidMembers() []py.Member {
	return []py.Member{py.Class(uuidType), py.Func("uuid4() -> UUID", func(*py.Call) py.Value {
		var u uuid
		py.Must(rand.Read(u[:]))
		u[6], u[8] = u[6]&0x0f|0x40, u[8]&0x3f|0x80
		return u
	})}
}

type digest struct{ hash.Hash }

var digestType = &py.Type{Name: "HASH", Members: func() []py.Member {
	return []py.Member{
		py.Procedure("update(data)", digest.update),
		py.Method("digest() -> bytes", func(d digest, _ *py.Call) py.Value { return d.Sum(nil) }),
		py.Method("hexdigest() -> str", func(d digest, _ *py.Call) py.Value { return hex.EncodeToString(d.Sum(nil)) }),
	}
}}

func (digest) Type() *py.Type { return digestType }

func (d digest) update(c *py.Call) { d.Write([]byte(py.Arg[py.Bytes](c, "data"))) }

func hashMembers() []py.Member {
	members := []py.Member{py.Class(digestType)}
	for name, start := range map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New} {
		members = append(members, py.Func(name+"(data=None, *, usedforsecurity=True) -> HASH", func(c *py.Call) py.Value {
			d := digest{start()}
			if c.Has("data") {
				d.update(c)
			}
			return d
		}))
	}
	return members
}

func base64Members() (members []py.Member) {
	for prefix, encoding := range map[string]*base64.Encoding{"": base64.StdEncoding, "urlsafe_": base64.URLEncoding} {
		members = append(members,
			py.Func(prefix+"b64encode(s) -> bytes", func(c *py.Call) py.Value { return encoding.AppendEncode(nil, []byte(py.Arg[py.Bytes](c, "s"))) }),
			py.Func(prefix+"b64decode(s) -> bytes", func(c *py.Call) py.Value {
				content, err := encoding.DecodeString(string(c.Invoke(py.BytesType, c.Arg("s")).(py.Bytes)))
				if err != nil {
					py.Raise(py.ValueError, "%s", err)
				}
				return content
			}))
	}
	return members
}

const (
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	letters   = lowercase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

func stringMembers() []py.Member {
	return []py.Member{
		py.Const("ascii_lowercase", lowercase), py.Const("ascii_uppercase", letters[len(lowercase):]), py.Const("ascii_letters", letters),
		py.Const("digits", digits), py.Const("whitespace", " \t\n\r\v\f"), py.Const("punctuation", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
	}
}

func textWrapMembers() []py.Member {
	return []py.Member{py.Func("dedent(text) -> str", func(c *py.Call) py.Value {
		lines := strings.Split(c.String("text"), "\n")
		var margin *string
		for i, line := range lines {
			if rest := strings.TrimLeft(line, " \t"); rest == "" {
				lines[i] = ""
			} else if margin == nil {
				margin = new(line[:len(line)-len(rest)])
			} else {
				for !strings.HasPrefix(line, *margin) {
					*margin = (*margin)[:len(*margin)-1]
				}
			}
		}
		for i, line := range lines {
			if line != "" {
				lines[i] = line[len(*margin):]
			}
		}
		return strings.Join(lines, "\n")
	})}
}

func unicodeMembers() []py.Member {
	return []py.Member{
		py.Func("normalize(form, text) -> str", func(c *py.Call) py.Value {
			form, ok := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}[c.String("form")]
			if !ok {
				py.Raise(py.ValueError, "invalid normalization form")
			}
			return form.String(c.String("text"))
		}),
		py.Func("combining(char) -> int", func(c *py.Call) py.Value { return int(norm.NFD.PropertiesString(c.String("char")).CCC()) }),
	}
}

type parsedURL struct{ scheme, netloc, path, query, fragment string }

var parsedURLType = &py.Type{Name: "ParseResult", Members: func() []py.Member {
	return []py.Member{
		py.Property("scheme|netloc|path|query|fragment -> str", func(u parsedURL, c *py.Call) py.Value {
			return map[string]string{"scheme": u.scheme, "netloc": u.netloc, "path": u.path, "query": u.query, "fragment": u.fragment}[c.Name]
		}),
		py.Property("hostname -> str", func(u parsedURL, _ *py.Call) py.Value {
			return strings.ToLower((&url.URL{Host: u.netloc[strings.LastIndex(u.netloc, "@")+1:]}).Hostname())
		}),
	}
}}

func (parsedURL) Type() *py.Type { return parsedURLType }

func urlMembers() []py.Member {
	return []py.Member{
		py.Class(parsedURLType),
		py.Func("urlparse|urlsplit(url, allow_fragments=True) -> ParseResult", func(c *py.Call) py.Value {
			u := parsedURL{path: c.String("url")}
			if c.Bool("allow_fragments") {
				u.path, u.fragment, _ = strings.Cut(u.path, "#")
			}
			u.path, u.query, _ = strings.Cut(u.path, "?")
			if scheme, rest, ok := strings.Cut(u.path, ":"); ok && strings.Trim(scheme, letters+digits+"+-.") == "" {
				u.scheme, u.path = strings.ToLower(scheme), rest
			}
			if rest, ok := strings.CutPrefix(u.path, "//"); ok {
				u.netloc, _, _ = strings.Cut(rest, "/")
				u.path = rest[len(u.netloc):]
			}
			return u
		}),
		py.Func("quote|quote_plus(string, safe=None) -> str", func(c *py.Call) py.Value {
			safe := c.String("safe")
			if c.Name == "quote" && !c.Has("safe") {
				safe = "/"
			}
			var b strings.Builder
			for _, char := range []byte(c.String("string")) {
				switch {
				case strings.IndexByte(letters+digits+"_.-~"+safe, char) >= 0:
					b.WriteByte(char)
				case char == ' ' && c.Name == "quote_plus":
					b.WriteByte('+')
				default:
					fmt.Fprintf(&b, "%%%02X", char)
				}
			}
			return b.String()
		}),
		py.Func("unquote|unquote_plus(string, encoding='utf-8') -> str", func(c *py.Call) py.Value {
			text := c.String("string")
			if c.Name == "unquote_plus" {
				text = strings.ReplaceAll(text, "+", " ")
			}
			var b []byte
			for i := 0; i < len(text); i++ {
				char := text[i]
				if char == '%' && i+3 <= len(text) {
					if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
						char, i = byte(n), i+2
					}
				}
				b = append(b, char)
			}
			return c.CallMethod(py.Bytes(b), "decode", c.Arg("encoding"), "replace")
		}),
	}
}
