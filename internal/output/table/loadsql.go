package table

import (
	"fmt"
	"strings"
)

const loadSQLHead = `-- DuckDB views of this folder's tables: duckdb -init load.sql
-- If the folder has moved, start DuckDB inside it.
`

const documentsView = `
-- A row for each captured thread, with its posts' text in order.
CREATE OR REPLACE VIEW documents AS
SELECT t.thread_id, t.site, t.board_id, b.name AS board, t.url, t.title, t.lang,
       p.posts, p.authors, p.first_posted_at, p.last_posted_at, p.confidence,
       t.has_opening, t.complete, p.text
FROM threads t
JOIN (SELECT thread_id, count(*) AS posts, count(DISTINCT author) AS authors,
             min(posted_at) AS first_posted_at, max(posted_at) AS last_posted_at,
             avg(confidence) AS confidence,
             string_agg(text, chr(10) || chr(10) ORDER BY position) AS text
      FROM posts GROUP BY thread_id) p USING (thread_id)
LEFT JOIN boards b ON b.board_id = t.board_id;
`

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
	return append(sql, documentsView...)
}
