package hive

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/codec"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func encodingFuncs() []expr.Func {
	return []expr.Func{
		{Names: "hex", Args: "any", Result: "string", Bind: func(c *expr.Call) (expr.Expr, error) {
			x, err := textOrBinary(c, c.Args...)
			if c.Args[0].Type.Kind.IsNumber() {
				x[0], err = c.Coerce(c.Args[0], types.BigInt.Type())
			}
			if err != nil {
				return expr.Expr{}, err
			}
			return c.SQL(c.Result, "hex($1)", x...), nil
		}},
		{Names: "unhex", Args: "string", Result: "binary", Go: kernel.Text1(orNullText(fromHex))},
		{Names: "base64", Args: "binary", Result: "string", Go: kernel.Text1(codec.AppendMIME)},
		{Names: "unbase64", Args: "string", Result: "binary", Go: kernel.Text1(codec.MIME)},
		{Names: "to_binary, try_to_binary", Args: "string", Bind: shared.WithDefaults(expr.String("hex"))},
		{Names: "to_binary, try_to_binary", Args: "string, string", Result: "binary", Bind: bindToBinary},
		{Names: "encode", Args: "string, string", Result: "binary", Go: kernel.Text2(codec.Encode)},
		{Names: "decode", Args: "binary, string", Result: "string", Go: kernel.Text2(codec.Decode)},
	}
}

type textConverter = func(dst []byte, s string) ([]byte, error)

func orNullText(convert textConverter) textConverter {
	return func(dst []byte, s string) ([]byte, error) {
		dst, err := convert(dst, s)
		if err != nil {
			return nil, kernel.ErrNull
		}
		return dst, nil
	}
}

func fromHex(dst []byte, s string) ([]byte, error) {
	dst, err := hex.AppendDecode(dst, []byte("0"[:len(s)%2]+s))
	if err != nil {
		return nil, fmt.Errorf("%s is not hexadecimal digits", diag.Quote(s))
	}
	return dst, nil
}

func bindToBinary(c *expr.Call) (expr.Expr, error) {
	written, isConstant := c.Args[1].Literal.(string)
	format, orNull := strings.ToLower(written), c.Name == "try_to_binary"
	var convert textConverter
	switch {
	case format == "hex":
		convert = fromHex
	case format == "utf-8" || format == "utf8":
		return c.Coerce(c.Args[0], c.Result)
	case format == "base64":
		convert = func(dst []byte, s string) ([]byte, error) {
			if _, err := codec.Base64(nil, strings.Join(strings.FieldsFunc(s, unicode.IsSpace), ""), base64.StdEncoding); err != nil {
				return nil, err
			}
			return codec.MIME(dst, s)
		}
	case c.Args[1].IsNull() || isConstant && orNull:
		return expr.Null(c.Result), nil
	default:
		return expr.Expr{}, errors.New("the format of a binary value must be 'hex', 'base64' or 'utf-8'")
	}
	if orNull {
		convert = orNullText(convert)
	}
	return c.Go(c.Name+format, c.Result, kernel.Text1(convert), c.Args[0]), nil
}
