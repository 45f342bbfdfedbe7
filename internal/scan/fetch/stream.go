package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/threadmill/threadmill/internal/disk/store"
)

// ToEnd as a length asks for all the rest of a file.
const ToEnd = -1

// Info describes a remote file.
type Info struct {
	Size    int64  // of the whole file; -1 if the server does not say
	Version string // the ETag, else the time of the last change, else ""
	// Unframed says that only the closing of the connection marks the end, so that a cut does not show.
	Unframed bool
}

// A reply is the answer to one request.
type reply struct {
	Info
	body  io.ReadCloser
	start int64 // where in the file the body starts
}

// A Stream reads one range of a remote file. It holds one of the client's
// connections until it is read to its end or closed. Its errors are *Error,
// or the context's.
type Stream struct {
	Info

	ctx    context.Context
	client *Client
	server *server
	url    string

	pos, end int64 // end is ToEnd while it is unknown
	answered bool  // Info is set
	failures int   // attempts since the last new byte
	refused  bool  // one of them met a block
	waits    backoff.ExponentialBackOff
	conn     *connection
	err      error
}

// Open starts to read length bytes at offset, or fewer if the file ends first.
// It fails with ErrNoRanges if offset is not 0 and the server sends the whole file.
func (c *Client) Open(ctx context.Context, url string, offset, length int64) (*Stream, error) {
	s := &Stream{ctx: ctx, client: c, server: c.serverOf(url), url: url, pos: offset, end: ToEnd, waits: c.newWaits()}
	if length != ToEnd {
		s.end = offset + length
	}
	if err := s.connect(); err != nil {
		return nil, err
	}
	return s, nil
}

// ReadRange fills p with the bytes at offset.
func (c *Client) ReadRange(ctx context.Context, url string, p []byte, offset int64) (int, error) {
	s, err := c.Open(ctx, url, offset, int64(len(p)))
	if err != nil {
		return 0, err
	}
	defer s.Close()
	n, err := io.ReadFull(s, p)
	if err != nil && !Failed(err) && ctx.Err() == nil {
		err = &Error{URL: url, Err: ErrPastEnd}
	}
	return n, err
}

func (s *Stream) Read(p []byte) (int, error) {
	for s.err == nil && len(p) > 0 {
		if s.end != ToEnd && s.pos >= s.end {
			s.finish(io.EOF)
		} else if s.conn == nil {
			s.err = s.connect()
		} else if n := s.readBody(p); n > 0 {
			return n, nil
		}
	}
	return 0, s.err
}

// readBody reads from the open connection, and drops it if it has failed.
func (s *Stream) readBody(p []byte) int {
	if s.end != ToEnd {
		p = p[:min(int64(len(p)), s.end-s.pos)]
	}
	n, err := s.conn.Read(p)
	if s.pos += int64(n); n > 0 {
		s.failures, s.refused = 0, false
		s.waits.Reset()
	}
	cleanEnd := err == io.EOF //nolint:errorlint // a reader returns io.EOF itself
	switch {
	case s.pos == s.end, cleanEnd && s.Size < 0:
		s.finish(io.EOF)
	case cleanEnd && s.conn.delivered > 0:
		s.disconnect() // the server caps the size of a range: ask for the rest
	case err != nil:
		s.disconnect()
		s.err = s.awaitRetry(fmt.Errorf("connection lost at byte %d: %w", s.pos, err), time.Now())
	}
	return n
}

// Close gives the connection back.
func (s *Stream) Close() error {
	s.finish(io.ErrClosedPipe)
	return nil
}

func (s *Stream) finish(err error) {
	s.disconnect()
	s.err = err
}

func (s *Stream) disconnect() {
	if s.conn != nil {
		s.conn.close()
		s.client.slots.Release(1)
		s.conn = nil
	}
}

// connect asks for the rest of the range until a server sends it.
func (s *Stream) connect() error {
	for {
		if err := s.takeTurn(); err != nil {
			return err
		}
		asked := time.Now()
		s.conn = newConnection(s.ctx, s.client.opts.StallTimeout)
		err := s.request()
		if err == nil {
			s.server.served(asked)
			return nil
		}
		s.disconnect()
		if err := s.awaitRetry(err, asked); err != nil {
			return err
		}
	}
}

// takeTurn takes a connection slot, then waits out any pause, which may have
// begun while this stream stood in line.
func (s *Stream) takeTurn() error {
	if err := s.client.slots.Acquire(s.ctx, 1); err != nil {
		return err
	}
	err := s.server.turn(s.ctx)
	if err != nil {
		s.client.slots.Release(1)
	}
	return err
}

func (s *Stream) request() error {
	get := s.client.getHTTP
	if strings.HasPrefix(s.url, "s3://") {
		get = getS3
	}
	r, err := s.conn.open(func(ctx context.Context) (reply, error) { return get(ctx, s.url, s.pos, s.end) })
	switch {
	case err != nil:
		return err
	case s.answered && (differ(r.Version, s.Version, "") || differ(r.Size, s.Size, -1)):
		return finalError{errChanged}
	case r.start > s.pos:
		return finalError{fmt.Errorf("asked for byte %d, but the reply starts at %d", s.pos, r.start)}
	case r.start < s.pos && !s.answered:
		s.Info = r.Info
		return finalError{ErrNoRanges}
	}
	if !s.answered {
		s.Info, s.answered = r.Info, true
	}
	if s.Size >= 0 && (s.end == ToEnd || s.end > s.Size) {
		s.end = s.Size
	}
	// A server without ranges is resumed by skipping what was already read.
	_, err = io.CopyN(io.Discard, s.conn, s.pos-r.start)
	s.conn.delivered = 0
	return err
}

func differ[T comparable](a, b, unknown T) bool { return a != b && a != unknown && b != unknown }

// awaitRetry waits as long as the cause of a failure calls for. It returns an
// error if there is to be no retry.
func (s *Stream) awaitRetry(cause error, asked time.Time) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	opts := s.client.opts
	status, _ := errors.AsType[*StatusError](cause)
	if status != nil && status.Code == http.StatusForbidden && s.client.blocksWith403(s.url) {
		if s.server.refused(asked, opts.BlockPause, s.refused) {
			opts.Log.Warn("the server refuses requests (403); pausing them all", "server", s.server.name, "for", opts.BlockPause)
		}
		s.refused = true
		return nil
	}
	if errors.Is(cause, store.ErrCredentials) {
		return s.server.giveUp(fmt.Errorf("%s: %w; %w", s.url, cause, ErrBlocked))
	}
	s.failures++
	if isFinal(cause) {
		return &Error{URL: s.url, Err: cause}
	}
	if s.failures >= opts.Attempts || s.failures >= unreachableAttempts && isUnreachable(cause) && !s.answered {
		s.server.failed(s.url, cause)
		return &Error{URL: s.url, Attempts: s.failures, Err: cause}
	}
	wait := s.waits.NextBackOff()
	if status != nil && status.asksToSlowDown() {
		s.server.pause(max(status.retryAfter, opts.FirstWait))
		wait = max(wait, status.retryAfter)
	}
	opts.Log.Info("retrying", "url", Redact(s.url), "cause", cause, "in", wait.Round(time.Second/10))
	return sleep(s.ctx, wait)
}
