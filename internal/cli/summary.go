package cli

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/output/table"
	"github.com/threadmill/threadmill/internal/site/merge"
)

// printSummary says what a job found and what to do next.
func printSummary(w io.Writer, options job.Options, result *job.Result, took time.Duration) {
	m, out := result.Manifest, strings.TrimRight(options.Out, `/\`)
	took = took.Round(10 * time.Millisecond)
	switch {
	case result.AlreadyDone:
		fmt.Fprintf(w, "Nothing to do: %s is already finished.\n", out)
	case m.Rows == nil:
		fmt.Fprintf(w, "Stage %s is done, in %s, with %s.\n", options.Stage, took, counted(result.Errors, "error"))
		return
	default:
		fmt.Fprintf(w, "Read %s of %s from %s in %s.\n",
			counted(m.Counts["pages"], "page"), counted(m.Counts["sites"], "site"), counted(m.Counts["inputs"], "input"), took)
	}
	fmt.Fprintln(w, describeFindings(m))
	if n := m.Counts["pages_need_javascript"]; n > 0 {
		fmt.Fprintf(w, "Without their posts, which only JavaScript shows: %s.\n", counted(n, "page"))
	}
	printWarnings(w, out, m.Counts[merge.CountWarned])
	if result.Errors > 0 {
		fmt.Fprintf(w, "Damaged or skipped: %s of input, listed in the errors table.\n", counted(result.Errors, "piece"))
	}
	if !m.Complete {
		fmt.Fprintf(w, "Not finished: %s failed. The same command tries again.\n", counted(m.Counts["fetches_failed"], "read"))
	}
	query := "SELECT site, thread_title, author, posted_at, text FROM posts LIMIT 10"
	if m.Rows[table.Posts.Name] == 0 && result.Errors > 0 {
		query = "FROM errors"
	}
	fmt.Fprintf(w, "\nReport: %s/%s\n", out, table.ReportHTMLFile)
	if store.IsRemote(out) {
		fmt.Fprintf(w, "Query:  duckdb -c %s\n", shellQuote(fmt.Sprintf("FROM '%s/posts/*.parquet' LIMIT 10", out)))
		return
	}
	fmt.Fprintf(w, "Query:  duckdb -init %s -c \"%s\"\n", shellQuote(out+"/"+table.LoadSQLFile), query)
}

// printWarnings shows the first warning of a few forums, where the folder is at hand.
func printWarnings(w io.Writer, out string, forums int64) {
	const maxShown = 2
	if forums == 0 {
		return
	}
	fmt.Fprintf(w, "Warnings on %s, listed in the report and in sites.warnings.\n", counted(forums, "forum"))
	shown := 0
	for site, err := range table.Sites.Read(out) {
		if err != nil || shown == maxShown {
			return
		}
		if len(site.Warnings) > 0 {
			fmt.Fprintf(w, "  %s\n", inert(site.Site+strings.TrimSuffix(site.BasePath, "/")+": "+site.Warnings[0]))
			shown++
		}
	}
}

func describeFindings(m *table.Manifest) string {
	switch {
	case m.Counts["pages"] == 0 && m.Counts["responses_on_other_sites"] > 0:
		return "The input holds no page of the sites that --site names, so the tables are empty."
	case m.Counts["pages"] == 0:
		return "The input holds no HTML pages, so there are no forums and the tables are empty."
	case m.Rows[table.Sites.Name] == 0:
		return "Found no forums, so there are no posts."
	}
	return fmt.Sprintf("Found %s: %s, %s, %s.", counted(m.Rows[table.Sites.Name], "forum"),
		counted(m.Rows[table.Boards.Name], "board"), counted(m.Rows[table.Threads.Name], "thread"), counted(m.Rows[table.Posts.Name], "post"))
}

// counted returns a phrase such as "1 page" or "1,200 pages".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// shellQuote quotes a word for pasting, if it needs that.
func shellQuote(word string) string {
	switch {
	case !strings.ContainsAny(word, " \t'\"$&()*;<>?[]`{|}~!#") && (runtime.GOOS == "windows" || !strings.Contains(word, `\`)):
		return word
	case runtime.GOOS == "windows" || !strings.ContainsAny(word, "\"$`\\!"):
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
