package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/explore/search"
	"github.com/threadmill/threadmill/internal/job"
	"github.com/threadmill/threadmill/internal/output/table"
)

type searchFlags struct {
	search.Request
	index string
	limit int
	json  bool
}

func newSearchCommand() *cobra.Command {
	var flags searchFlags
	cmd := &cobra.Command{
		Use:   "search DIR QUERY",
		Short: "Search the posts of an output folder",
		Long: `Search prints the posts that have every word of the query, best first. A query
may also have "exact phrases", prefixes* and -exclusions. Case and accents are
ignored. The first search of a folder builds its index.`,
		Example: `  threadmill search out 'chain slips'
  threadmill search out '"bottom bracket" -carbon' --since 2019 --json
  threadmill search out --author ann --site forum.example`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give an output folder and a query")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.Text = strings.Join(args[1:], " ")
			return flags.run(cmd, args[0])
		},
	}
	cmd.Flags().StringVar(&flags.Site, "site", "", "only posts on this `HOST`")
	cmd.Flags().StringVar(&flags.Author, "author", "", "only posts by this `NAME`")
	cmd.Flags().StringVar(&flags.Since, "since", "", "only posts from this `DATE` on: 2020, 2020-03 or 2020-03-25")
	cmd.Flags().StringVar(&flags.Until, "until", "", "only posts up to the end of this `DATE`")
	cmd.Flags().IntVar(&flags.limit, "limit", 10, "the most posts to print")
	cmd.Flags().BoolVar(&flags.json, "json", false, "print one JSON object a line")
	addIndexFlag(cmd, &flags.index)
	return cmd
}

func addIndexFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "index", "", "keep the search index in this `FOLDER` (default DIR/.index)")
}

func (f searchFlags) run(cmd *cobra.Command, dir string) error {
	query, err := search.Parse(f.Request)
	if err != nil {
		return usageError{err}
	}
	if f.limit < 1 {
		return usageErrorf("--limit must be at least 1")
	}
	display := newDisplay(cmd.ErrOrStderr())
	index, err := search.Open(cmd.Context(), dir, search.Options{Dir: f.index, Progress: display.indexProgress})
	display.close()
	if err != nil {
		return err
	}
	defer index.Close()
	result, err := index.Search(cmd.Context(), query, 0, f.limit)
	if err != nil {
		return err
	}
	out, highlight := bufio.NewWriter(cmd.OutOrStdout()), [2]string{"**", "**"}
	if isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" {
		highlight = [2]string{"\x1b[1;33m", "\x1b[0m"}
	}
	for _, hit := range result.Hits {
		if !f.json {
			printHit(out, hit, highlight)
		} else if err := printHitJSON(out, hit); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%d of %s\n", len(result.Hits), counted(result.Total, "matching post"))
	f.explainUnknown(cmd.ErrOrStderr(), result)
	return nil
}

func (f searchFlags) explainUnknown(w io.Writer, result search.Result) {
	switch {
	case result.UnknownSite:
		fmt.Fprintf(w, "No post is on the site %q.\n", f.Site)
	case result.UnknownAuthor:
		fmt.Fprintf(w, "No post is by %q.\n", f.Author)
	}
	if len(result.Suggestions) > 0 {
		fmt.Fprintln(w, "These names hold it:")
	}
	for _, s := range result.Suggestions {
		fmt.Fprintf(w, "  %s (%s)\n", inert(s.Name), counted(s.Posts, "post"))
	}
}

// indexProgress shows the building of an index as run shows its stages.
func (d *display) indexProgress(done, total int64) {
	if done == total {
		d.close()
		fmt.Fprintf(d, "Indexed %s for search.\n", counted(total, "post"))
		return
	}
	d.show(job.Progress{Stage: "index", Done: done, Total: total}, func(time.Duration) string {
		return fmt.Sprintf("%d%% of %s", 100*done/total, counted(total, "post"))
	})
}

func markSnippet(fragments []search.Fragment, highlight [2]string) string {
	var text strings.Builder
	for _, f := range fragments {
		if f.Match {
			text.WriteString(highlight[0] + inert(f.Text) + highlight[1])
		} else {
			text.WriteString(inert(f.Text))
		}
	}
	return text.String()
}

func printHit(w io.Writer, hit search.Hit, highlight [2]string) {
	byline := cmp.Or(hit.Author, "unknown author")
	if hit.PostedAt != nil {
		byline += ", " + table.Day(*hit.PostedAt, hit.Precision)
	}
	fmt.Fprintf(w, "%s (%s)\n  %s\n  %s\n\n", inert(cmp.Or(hit.ThreadTitle, "Untitled thread")), inert(byline),
		markSnippet(hit.Snippet, highlight), inert(cmp.Or(hit.Permalink, hit.PageURL)))
}

func printHitJSON(w io.Writer, hit search.Hit) error {
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	postedAt := ""
	if hit.PostedAt != nil {
		postedAt = table.Time(*hit.PostedAt).Format("2006-01-02T15:04:05")
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		PostID      string  `json:"post_id"`
		Score       float64 `json:"score"`
		Site        string  `json:"site"`
		ThreadID    string  `json:"thread_id"`
		ThreadTitle *string `json:"thread_title"`
		Author      *string `json:"author"`
		PostedAt    *string `json:"posted_at"`
		Precision   *string `json:"posted_at_precision"`
		URL         string  `json:"url"`
		Snippet     string  `json:"snippet"`
		Text        *string `json:"text"`
	}{
		hit.PostID, hit.Score, hit.Site, hit.ThreadID, orNull(hit.ThreadTitle), orNull(hit.Author), orNull(postedAt), orNull(hit.Precision),
		cmp.Or(hit.Permalink, hit.PageURL), markSnippet(hit.Snippet, [2]string{"**", "**"}), orNull(hit.Text),
	})
}
