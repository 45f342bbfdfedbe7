package table

import (
	_ "embed"
	"fmt"
	"strings"
)

const loadSQLHead = `-- DuckDB views of this folder's tables: duckdb -init load.sql
-- If the folder has moved, start DuckDB inside it.
`

// views defines documents and qa. Package export makes the same rows in Go, and
// the notebooks read the file.
//
//go:embed views.sql
var views string

// LoadSQL returns the content of load.sql for a folder at location, which is
// an absolute path with forward slashes or an s3:// URL.
func LoadSQL(location string) []byte {
	// DuckDB reads a path as a glob, inside an SQL string.
	literal := strings.NewReplacer("'", "''", "[", "[[]", "*", "[*]", "?", "[?]").
		Replace(strings.TrimSuffix(location, "/"))
	sql := []byte(loadSQLHead)
	sql = fmt.Appendf(sql, "SET VARIABLE threadmill = (SELECT if(count(*) > 0, '%s', '.') FROM glob('%[1]s/%s'));\n\n",
		literal, ManifestFile)
	for _, name := range Names() {
		sql = fmt.Appendf(sql, "CREATE OR REPLACE VIEW %s AS FROM read_parquet(coalesce(getvariable('threadmill'), '%s') || '/%[1]s/*%[3]s');\n",
			name, literal, PartSuffix)
	}
	return append(sql, views...)
}
