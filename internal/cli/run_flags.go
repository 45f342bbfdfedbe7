package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/threadmill/threadmill/internal/job"
)

// A sizeFlag is a number of bytes. K, KB and KiB all mean 1,024, and so on.
type sizeFlag int64

func (s *sizeFlag) Type() string { return "size" }

func (s *sizeFlag) String() string { return strconv.FormatInt(int64(*s), 10) }

func (s *sizeFlag) Set(text string) error {
	n, err := units.RAMInBytes(strings.TrimRight(strings.TrimSpace(text), "iI")) // Kubernetes writes 512Mi
	if err != nil || n < 1 || n >= 1<<60 {
		return errors.New("write a size such as 512MiB or 2G")
	}
	*s = sizeFlag(n)
	return nil
}

// A shardFlag is I/N. Shard N/N is shard 0/N, so schedulers may count from either.
type shardFlag job.Shard

func (s *shardFlag) Type() string { return "shard" }

func (s *shardFlag) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shardFlag) Set(text string) error {
	left, right, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(left)
	count, errCount := strconv.Atoi(right)
	if errIndex != nil || errCount != nil || index < 0 || count < 1 || index > count {
		return errors.New("write I/N, with I from 0 to N-1, such as 0/8")
	}
	*s = shardFlag{Index: index % count, Count: count}
	return nil
}

// hostsOf returns the hosts that a flag's values name, or list as @FILE.
func hostsOf(cmd *cobra.Command, flag string, values []string) (hosts []string, err error) {
	// An unset shell variable must not quietly give a whole crawl.
	if cmd.Flags().Changed(flag) && len(values) == 0 {
		return nil, usageErrorf("--%s needs a host name", flag)
	}
	for _, value := range values {
		named := []string{value}
		if file, isList := strings.CutPrefix(value, "@"); isList {
			if named, err = readSiteList(file); err != nil {
				return nil, fmt.Errorf("--%s: %w", flag, err)
			}
		}
		hosts = append(hosts, named...)
	}
	return hosts, nil
}

// readSiteList reads a host from each line of a file. A # starts a comment.
func readSiteList(name string) (hosts []string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		if host := strings.Trim(line, " \t\u00a0\""); host != "" {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		return nil, fmt.Errorf("%s lists no host", name)
	}
	return hosts, nil
}
