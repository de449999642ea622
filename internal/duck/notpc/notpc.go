// Package notpc keeps the data generators of TPC-H and TPC-DS out of a program that imports it, on Linux.
// They come with DuckDB's libraries, and their licence restricts how they may be passed on.
package notpc

// #cgo linux LDFLAGS: -Wl,--wrap=duckdb_register_static_extension
import "C"

import _ "github.com/duckdb/duckdb-go-bindings" // for the function that is wrapped
