package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	neturl "net/url"
	"strconv"
	"strings"
	"time"
)

const (
	maxErrorBody = 4 << 10
	maxRedirects = 10
)

func (c *Client) newHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment,
			// Offsets count stored bytes, so the transport must not unpack any.
			DisableCompression: true,
			// HTTP/2 would put all streams on one connection, and retry a
			// stalled one there.
			Protocols:           http1(),
			MaxIdleConnsPerHost: c.opts.Connections,
			IdleConnTimeout:     time.Minute,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) >= maxRedirects {
				return finalError{fmt.Errorf("more than %d redirects", maxRedirects)}
			}
			c.serverOf(next.URL.String()).charge()
			return nil
		},
	}
}

func http1() *http.Protocols {
	var p http.Protocols
	p.SetHTTP1(true)
	return &p
}

// getHTTP asks once for the bytes from start up to end.
func (c *Client) getHTTP(ctx context.Context, url string, start, end int64) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return reply{}, finalError{withoutURL(err)}
	}
	req.Header.Set("User-Agent", c.opts.UserAgent)
	req.Header.Set("Accept-Encoding", "identity")
	if end != ToEnd {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", start, end-1))
	} else if start > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", start))
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return reply{}, withoutURL(err)
	}
	r := reply{body: resp.Body, Info: Info{
		Size: resp.ContentLength, Version: cmp.Or(resp.Header.Get("ETag"), resp.Header.Get("Last-Modified")),
		Unframed: resp.ContentLength < 0 && len(resp.TransferEncoding) == 0,
	}}
	switch resp.StatusCode {
	case http.StatusOK:
		return r, nil
	case http.StatusPartialContent:
		r.start, r.Size, err = parseContentRange(resp.Header.Get("Content-Range"))
		return r, err
	case http.StatusRequestedRangeNotSatisfiable:
		if start == 0 { // only an empty file lacks its first byte
			r.Size = 0
			return r, nil
		}
		return r, finalError{ErrPastEnd}
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status says enough without it
	return r, &StatusError{Code: resp.StatusCode, Body: string(body), retryAfter: RetryAfter(resp.Header, time.Now())}
}

// withoutURL drops the URL that net/http puts in its errors, as Error has it.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*neturl.Error](err); ok {
		return e.Err
	}
	return err
}

// parseContentRange reads "bytes 0-99/1000", where the size may be "*".
func parseContentRange(header string) (start, size int64, err error) {
	var last int64
	var total string
	if _, err := fmt.Sscanf(header, "bytes %d-%d/%s", &start, &last, &total); err != nil {
		return 0, 0, finalError{fmt.Errorf("unreadable Content-Range %q", header)}
	}
	if size, err = strconv.ParseInt(total, 10, 64); err != nil {
		size = -1
	}
	return start, size, nil
}

// RetryAfter returns the pause that a response asks for, in seconds or as a date.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent // the server's clock may differ from ours
	}
	return until.Sub(now)
}

// Redact returns a URL without its user name and password, for messages and tables.
func Redact(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); ok && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return url
}
