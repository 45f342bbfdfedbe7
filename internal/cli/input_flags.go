package cli

import (
	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/fetch"
	"github.com/threadmill/threadmill/internal/input"
)

// addInputFlags adds the flags that name remote inputs and say how to fetch them.
func addInputFlags(cmd *cobra.Command, spec *input.Spec) {
	f := cmd.Flags()
	f.StringSliceVar(&spec.Crawls, "crawl", nil, "read the Common Crawl crawl with this `ID`, such as CC-MAIN-2024-22 (repeatable); with --site, only those sites' pages")
	f.StringSliceVar(&spec.Segments, "segment", nil, "read only the segment with this `ID` of a crawl or path list (repeatable)")
	f.IntVar(&spec.MaxFiles, "max-files", 0, "read only the first `N` files of each crawl or path list")
	f.StringVar(&spec.BaseURL, "base-url", "", "the `URL` or directory under which crawls and listed files are (default "+input.DefaultBaseURL+")")
	f.StringVar(&spec.IndexURL, "index-url", input.DefaultIndexURL, "the `URL` of the CDX server that --crawl with --site asks")
	f.IntVar(&spec.Network.Connections, "connections", fetch.DefaultConnections, "download at most `N` files or ranges at a time")
	f.IntVar(&spec.Network.Attempts, "attempts", fetch.DefaultAttempts, "give a file up after `N` requests in a row that bring nothing")
	f.DurationVar(&spec.Network.StallTimeout, "stall-timeout", fetch.DefaultStallTimeout, "reconnect when a server has sent nothing for this `long`")
	f.DurationVar(&spec.Network.BlockPause, "block-pause", fetch.DefaultBlockPause, "pause all requests for this `long` when Common Crawl answers 403")
}
