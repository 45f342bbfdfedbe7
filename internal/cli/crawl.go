package cli

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/term"

	"github.com/threadmill/threadmill/internal/live"
)

const crawlHelp = `Crawl a live forum into a WARC file that "run" reads.

From any page of a site, the crawler finds the forum's entry, learns its URLs
from a small sample, and then fetches each index and thread page once. It obeys
robots.txt, makes one request at a time, and stays on the site.

Repeat the command to resume it, or to try failed pages again.

Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some pages failed or
were cut; 130 interrupted.`

func newCrawlCommand() *cobra.Command {
	options := live.Options{MaxBytes: live.DefaultMaxBytes}
	cmd := &cobra.Command{
		Use:   "crawl URL --warc FILE",
		Short: "Crawl a live forum into a WARC file",
		Long:  crawlHelp,
		Example: `  threadmill crawl https://forum.example.org/ --warc may.warc.gz
  threadmill run --out may may.warc.gz
  threadmill crawl https://forum.example.org/ --warc june.warc.gz --since may
  threadmill run --out june may.warc.gz june.warc.gz`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.URL = args[0]
			if err := checkCrawlOptions(options); err != nil {
				return err
			}
			return runCrawl(cmd, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.WARC, "warc", "", "the `FILE` to write or resume, compressed with gzip")
	flags.StringVar(&options.Since, "since", "", "fetch only what has changed since the output folder `DIR`")
	flags.DurationVar(&options.Delay, "delay", live.DefaultDelay, "least time between requests; a longer Crawl-delay wins")
	flags.IntVar(&options.MaxPages, "max-pages", 0, "stop at `N` fetches, counting those already in the file (default no limit)")
	flags.DurationVar(&options.Timeout, "timeout", live.DefaultTimeout, "time limit for each response")
	flags.Var((*sizeFlag)(&options.MaxBytes), "max-size", "cut each response at this `SIZE`")
	flags.StringVar(&options.UserAgent, "user-agent", live.DefaultUserAgent(), "the User-Agent header; add a way to reach you")
	return cmd
}

func checkCrawlOptions(o live.Options) error {
	start, err := url.Parse(o.URL)
	switch {
	case err != nil || start.Host == "" || start.Scheme != "http" && start.Scheme != "https":
		return usageErrorf("%q is no URL that begins with http:// or https://", o.URL)
	case start.User != nil:
		return usageErrorf("the URL may not hold a user name or password: the crawler reads as a guest")
	case o.WARC == "":
		return usageErrorf("name the file to write with --warc FILE")
	case o.Delay < 0 || o.MaxPages < 0:
		return usageErrorf("--delay and --max-pages may not be negative")
	case o.Timeout <= 0 || o.MaxBytes <= 0:
		return usageErrorf("--timeout and --max-size must be positive")
	case strings.TrimSpace(o.UserAgent) == "" || !httpguts.ValidHeaderFieldValue(o.UserAgent):
		return usageErrorf("--user-agent must be one line of text")
	}
	return nil
}

func runCrawl(cmd *cobra.Command, options live.Options) error {
	status := newCrawlStatus(cmd.ErrOrStderr())
	status.isWhole = options.Since == "" && options.MaxPages == 0
	options.Progress, options.Notify = status.update, status.notify
	counts, err := live.Crawl(cmd.Context(), options)
	status.clear()
	if err != nil {
		if counts.Requested > 0 && cmd.Context().Err() != nil {
			status.notify(fmt.Sprintf("%s holds %d fetches; repeat the command to resume", options.WARC, counts.Fetches-counts.Failed))
		}
		return err
	}
	printCrawlSummary(cmd.OutOrStdout(), options, counts)
	if counts.Failed+counts.Cut > 0 {
		return errPartial
	}
	return nil
}

func printCrawlSummary(w io.Writer, options live.Options, c live.Counts) {
	line := func(show bool, name, format string, args ...any) {
		if show {
			fmt.Fprintf(w, "%-14s %s\n", name, fmt.Sprintf(format, args...))
		}
	}
	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	line(true, "fetches", "%d", c.Fetches)
	line(true, "threads", "%d, on %d pages", c.Threads, c.ThreadPages)
	line(c.Listed > 0, "coverage", "%.1f%% (%d of %d listed threads)", percent(c.ListedFound, c.Listed), c.ListedFound, c.Listed)
	line(c.Listed == 0 && options.Since == "", "coverage", "unknown: no fetched page lists threads")
	line(c.Listed == 0 && options.Since != "", "coverage", "no new or changed thread is listed")
	line(true, "effectiveness", "%.1f%% (thread pages over fetches, learning included)", percent(c.ThreadPages, c.Fetches))
	line(c.Unchanged > 0, "unchanged", "%d threads on the boards that were fetched", c.Unchanged)
	line(c.Forbidden > 0, "forbidden", "%d links, by robots.txt", c.Forbidden)
	line(c.Failed > 0, "failed", "%d pages; repeat the command to try them again", c.Failed)
	line(c.Cut > 0, "cut", "%d pages, at --max-size", c.Cut)
	switch {
	case c.Limited:
		fmt.Fprintln(w, "Stopped at --max-pages. Repeat the command with a higher limit to go on.")
	case c.Requested == 0:
		fmt.Fprintln(w, "The crawl was already finished; nothing was fetched.")
	}
	if options.Since == "" {
		fmt.Fprintf(w, "Next: threadmill run --out DIR %s\n", options.WARC)
	} else {
		fmt.Fprintf(w, "Next: threadmill run --out DIR EARLIER.warc.gz... %s\n", options.WARC)
	}
}

// A crawlStatus is one line that is redrawn on a terminal, and elsewhere is
// printed now and then. A crawl's size is at best a guess, so there is no bar.
type crawlStatus struct {
	w              io.Writer
	isTerminal     bool
	isWhole        bool // every thread that the entry announces is wanted
	started, shown time.Time
	drawn          int // the length of the line on the terminal
}

func newCrawlStatus(w io.Writer) *crawlStatus {
	file, isFile := w.(*os.File)
	return &crawlStatus{w: w, isTerminal: isFile && term.IsTerminal(int(file.Fd())), started: time.Now()}
}

func (s *crawlStatus) update(c live.Counts) {
	interval := 10 * time.Second
	if s.isTerminal {
		interval = 100 * time.Millisecond
	}
	if time.Since(s.shown) < interval {
		return
	}
	s.shown = time.Now()
	text := fmt.Sprintf("crawl: %d fetches, looking for the forum and learning its URLs", c.Fetches)
	if c.Listed+c.Unchanged > 0 {
		rate := float64(c.Requested) / time.Since(s.started).Seconds()
		text = fmt.Sprintf("crawl: %d fetches (%.1f/s), %d threads", c.Fetches, rate, c.Threads)
		if left := max(c.Announced, c.Listed) - c.Threads; left > 0 && s.isWhole {
			text += fmt.Sprintf(" of %d, at least %v left", c.Threads+left, time.Duration(float64(left)/rate)*time.Second)
		}
	}
	if !s.isTerminal {
		fmt.Fprintln(s.w, text)
		return
	}
	fmt.Fprintf(s.w, "\r%-*s", s.drawn, text)
	s.drawn = len(text)
}

func (s *crawlStatus) clear() {
	if s.drawn > 0 {
		fmt.Fprintf(s.w, "\r%*s\r", s.drawn, "")
		s.drawn = 0
	}
}

func (s *crawlStatus) notify(message string) {
	s.clear()
	fmt.Fprintln(s.w, "crawl:", message)
}
