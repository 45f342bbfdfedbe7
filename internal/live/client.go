package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/threadmill/threadmill/archive"
	"github.com/threadmill/threadmill/internal/scan/fetch"
)

const (
	// attempts is how often a URL is tried before it counts as failed.
	attempts = 4
	// leastBackoff is the first pause after a failure, where the delay is shorter.
	leastBackoff = 100 * time.Millisecond
	// longestPause is the longest Retry-After that is sat out. A server that
	// asks for more ends the crawl, which can be resumed later.
	longestPause = time.Hour
	// maxHeaderBytes is far above the cookies and policies of real sites.
	maxHeaderBytes = 256 << 10
)

// A client makes GET requests one at a time, spaced by a delay. It keeps
// cookies, and leaves redirects to its caller, who must vet each step.
type client struct {
	options   Options
	transport *http.Transport
	jar       http.CookieJar
	// delay is Options.Delay, or the site's Crawl-delay if that is longer.
	delay time.Duration
	// ended is when the last response ended, and pause is any longer rest that
	// it asked for.
	ended time.Time
	pause time.Duration
}

func newClient(options Options) *client {
	jar, _ := cookiejar.New(nil) // never fails; with one site, no suffix list is needed
	return &client{
		options: options, jar: jar, delay: options.Delay,
		transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            new(net.Dialer).DialContext, // also keeps to HTTP/1.1, which WARC records
			DisableCompression:     true,                        // bodies are archived as they were sent
			MaxResponseHeaderBytes: maxHeaderBytes,
			IdleConnTimeout:        time.Minute,
		},
	}
}

// A failure is a URL that kept failing. It costs the crawl that page only.
type failure struct {
	url   string
	cause error
}

func (f *failure) Error() string { return fmt.Sprintf("%s: %v", f.url, f.cause) }

// get fetches a URL, and tries again after errors that may pass. With a
// *failure it also returns the last capture, if there was any response.
func (c *client) get(ctx context.Context, url string, maxBytes int64) (archive.Capture, error) {
	waits := &backoff.ExponentialBackOff{InitialInterval: 2 * max(c.delay, leastBackoff), Multiplier: 2, MaxInterval: longestPause}
	return backoff.Retry(ctx, func() (archive.Capture, error) { return c.try(ctx, url, maxBytes) },
		backoff.WithBackOff(waits), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, wait time.Duration) {
			c.options.Notify(fmt.Sprintf("%v; trying again in %v", err, max(wait, c.pause).Round(time.Millisecond)))
		}))
}

// try makes one request, once the rest after the last one is over.
func (c *client) try(ctx context.Context, url string, maxBytes int64) (archive.Capture, error) {
	if err := c.rest(ctx); err != nil {
		return archive.Capture{}, err
	}
	capture, err := c.request(ctx, url, maxBytes)
	if c.ended = time.Now(); ctx.Err() != nil {
		return archive.Capture{}, ctx.Err()
	}
	if err == nil && isTemporary(capture.Status) {
		err = fmt.Errorf("HTTP %d %s", capture.Status, http.StatusText(capture.Status))
	}
	asked := fetch.RetryAfter(capture.Header, c.ended)
	c.pause = min(asked, longestPause)
	switch {
	case err == nil:
		return capture, nil
	case asked > longestPause:
		return capture, backoff.Permanent(fmt.Errorf("%s: the server asks for a pause of %v; repeat the command after that", url, asked.Round(time.Minute)))
	}
	return capture, &failure{url, err}
}

func isTemporary(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

func (c *client) rest(ctx context.Context) error {
	select {
	case <-time.After(time.Until(c.ended.Add(max(c.delay, c.pause)))):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// request makes one exchange within the limits of time and size.
func (c *client) request(ctx context.Context, url string, maxBytes int64) (archive.Capture, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout, fmt.Errorf("no complete response in %v", c.options.Timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return archive.Capture{}, err
	}
	request.Header.Set("User-Agent", c.options.UserAgent)
	request.Header.Set("Accept", "text/html,application/xhtml+xml,*/*;q=0.1")
	request.Header.Set("Accept-Encoding", "gzip")
	for _, cookie := range c.jar.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	capture := archive.Capture{URL: url, Time: time.Now(), RequestHeader: request.Header}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return archive.Capture{}, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK {
		return archive.Capture{}, fmt.Errorf("unexpected HTTP status %d", response.StatusCode)
	}
	c.jar.SetCookies(request.URL, response.Cookies())
	capture.Status, capture.Header = response.StatusCode, response.Header
	capture.Body, err = io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	switch {
	case int64(len(capture.Body)) > maxBytes:
		capture.Body, capture.Truncated, err = capture.Body[:maxBytes], cutForLength, nil
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		capture.Truncated = "time"
	case err != nil:
		capture.Truncated = "disconnect"
	}
	return capture, err
}

// cutForLength is the one kind of truncation that another try would not mend.
const cutForLength = "length"
