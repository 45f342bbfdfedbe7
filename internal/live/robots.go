package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/live/robots"
	"github.com/threadmill/threadmill/internal/text/urls"
)

const (
	robotsPath = "/robots.txt"
	// robotsLife and maxRedirects are the figures of RFC 9309.
	robotsLife   = 24 * time.Hour
	maxRedirects = 5
	// robotsBytes is twice the least that the RFC wants read.
	robotsBytes = 1 << 20
)

type robotsFile struct {
	rules   robots.Rules
	expires time.Time
}

func (f *fetcher) rulesFor(ctx context.Context, origin string) (robots.Rules, error) {
	if file, ok := f.robots[origin]; ok && time.Now().Before(file.expires) {
		return file.rules, nil
	}
	text, err := f.readRobots(ctx, origin+robotsPath)
	if failed := new(failure); errors.As(err, &failed) {
		err = fmt.Errorf("%w; while robots.txt cannot be read, nothing may be fetched", err)
		if len(f.robots) > 0 && f.robots[origin].expires.IsZero() {
			// A stray link to a dead twin of the site, such as www., costs only itself.
			f.options.Notify(err.Error())
			text, err = "User-agent: *\nDisallow: /", nil
		}
	}
	if err != nil {
		return robots.Rules{}, err
	}
	rules := robots.Parse(text, f.options.UserAgent)
	f.robots[origin] = robotsFile{rules, time.Now().Add(robotsLife)}
	if rules.Delay > f.client.delay {
		f.client.delay = rules.Delay
		f.options.Notify(fmt.Sprintf("robots.txt asks for %v between requests", rules.Delay))
	}
	return rules, nil
}

// readRobots returns no text where the site has no robots.txt, and a *failure
// where it may have one that cannot be read.
func (f *fetcher) readRobots(ctx context.Context, address string) (string, error) {
	for range maxRedirects + 1 {
		capture, err := f.client.get(ctx, address, robotsBytes)
		if err != nil {
			return "", err
		}
		if f.onSite(address) {
			f.unsaved = append(f.unsaved, capture)
		}
		location := capture.Header.Get("Location")
		switch {
		case capture.Status < http.StatusMultipleChoices:
			return robotsText(capture)
		case capture.Status >= http.StatusBadRequest || location == "":
			return "", nil
		}
		next := resolve(address, location)
		if urls.Acts(next) || !f.onSite(next) && !mayRedirect(ctx, address, next) {
			return "", &failure{address, fmt.Errorf("redirects to %s, which this crawl may not fetch", location)}
		}
		address = next
	}
	return "", nil
}

// mayRedirect says whether to follow robots.txt to another host, as RFC 9309 asks.
// A public site may not lead the crawler into the user's own network.
func mayRedirect(ctx context.Context, from, to string) bool {
	source, sourceErr := url.Parse(from)
	target, err := url.Parse(to)
	if sourceErr != nil || err != nil || target.Scheme != "http" && target.Scheme != "https" || target.User != nil {
		return false
	}
	return !isInternal(ctx, target.Hostname()) || isInternal(ctx, source.Hostname())
}

func isInternal(ctx context.Context, host string) bool {
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // a name that only a proxy knows is not ours
	return slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.IsPrivate() || !a.IsGlobalUnicast() })
}

// robotsText takes the body for text whatever its Content-Type says.
func robotsText(capture archive.Capture) (string, error) {
	if !strings.Contains(strings.ToLower(capture.Header.Get("Content-Encoding")), "gzip") {
		return string(capture.Body), nil
	}
	var text []byte
	unpacker, err := gzip.NewReader(bytes.NewReader(capture.Body))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(unpacker, robotsBytes))
	}
	if err != nil {
		return "", &failure{capture.URL, err}
	}
	return string(text), nil
}
