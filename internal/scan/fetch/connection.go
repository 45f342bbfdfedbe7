package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// A connection is one request under a watchdog. The watchdog runs only while
// the server is being waited for, so a slow reader never counts as a stall.
type connection struct {
	ctx       context.Context
	cancel    context.CancelCauseFunc
	timeout   time.Duration
	watchdog  *time.Timer
	body      io.ReadCloser
	delivered int64
}

func newConnection(ctx context.Context, timeout time.Duration) *connection {
	c := &connection{timeout: timeout}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.watchdog = time.AfterFunc(timeout, func() { c.cancel(errStalled) })
	return c
}

func (c *connection) open(get func(context.Context) (reply, error)) (reply, error) {
	r, err := get(c.ctx)
	c.watchdog.Stop()
	c.body = r.body
	return r, c.explain(err)
}

func (c *connection) Read(p []byte) (int, error) {
	c.watchdog.Reset(c.timeout)
	n, err := c.body.Read(p)
	c.watchdog.Stop()
	c.delivered += int64(n)
	return n, c.explain(err)
}

// explain keeps the watchdog's cancellation from passing for the caller's.
func (c *connection) explain(err error) error {
	if err != nil && errors.Is(context.Cause(c.ctx), errStalled) {
		return fmt.Errorf("%w for %v", errStalled, c.timeout)
	}
	return err
}

func (c *connection) close() {
	if c.body != nil {
		c.body.Close()
	}
	c.cancel(nil)
}
