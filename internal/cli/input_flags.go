package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/threadmill/threadmill/internal/scan/fetch"
	"github.com/threadmill/threadmill/internal/scan/input"
)

// addInputFlags adds the flags that name remote inputs and say how to fetch them.
func addInputFlags(cmd *cobra.Command, spec *input.Spec) {
	f := cmd.Flags()
	f.StringSliceVar(&spec.Crawls, "crawl", nil, "read the Common Crawl crawl with this `ID`, such as CC-MAIN-2024-22 (repeatable); with --site, only those sites' pages")
	f.StringSliceVar(&spec.Segments, "segment", nil, "read only the segment with this `ID` of a crawl or path list (repeatable)")
	f.Var((*positiveFlag)(&spec.MaxFiles), "max-files", "read only the first `N` files of each crawl or path list")
	f.StringVar(&spec.IndexURL, "index-url", input.DefaultIndexURL, "the `URL` of the CDX server that --crawl with --site asks")
	addNetworkFlags(cmd, spec)
}

func addNetworkFlags(cmd *cobra.Command, spec *input.Spec) {
	f := cmd.Flags()
	f.StringVar(&spec.BaseURL, "base-url", "", "the `URL` or directory under which crawls and listed files are (default "+input.DefaultBaseURL+")")
	spec.Network.Connections, spec.Network.Attempts = fetch.DefaultConnections, fetch.DefaultAttempts
	f.Var((*positiveFlag)(&spec.Network.Connections), "connections", "download at most `N` files or ranges at a time")
	f.Var((*positiveFlag)(&spec.Network.Attempts), "attempts", "give a file up after `N` requests in a row that bring nothing")
	spec.Network.Rate = fetch.DefaultRate
	f.Var((*rateFlag)(&spec.Network.Rate), "rate", "make at most `N` requests a second to one server; shards do not share it")
	f.DurationVar(&spec.Network.StallTimeout, "stall-timeout", fetch.DefaultStallTimeout, "reconnect when a server has sent nothing for this `long`")
	f.DurationVar(&spec.Network.BlockPause, "block-pause", fetch.DefaultBlockPause, "pause all requests for this `long` when Common Crawl answers 403")
}

// A positiveFlag refuses 0, which as --max-files would start a whole crawl.
type positiveFlag int

func (p *positiveFlag) Type() string   { return "int" }
func (p *positiveFlag) String() string { return strconv.Itoa(int(*p)) }

func (p *positiveFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("write a whole number of at least 1")
	}
	*p = positiveFlag(n)
	return nil
}

type rateFlag float64

func (r *rateFlag) Type() string   { return "float" }
func (r *rateFlag) String() string { return fmt.Sprint(float64(*r)) }

func (r *rateFlag) Set(text string) error {
	const oneADay = 1.0 / 86400
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || n < oneADay {
		return errors.New("write a number above 0, such as 10 or 0.5")
	}
	*r = rateFlag(n)
	return nil
}
