package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"sync"
	"time"
)

// A bucket has no locks, so a lock there is a lease. Whoever wants it writes a
// claim of their own, keeps rewriting it, and then lists the others' claims. Of
// two rivals at least one sees the other, since S3 lists what has been written.
// A claim that changes has a live holder; one that stays the same for a whole
// term is a dead process's, and is removed. No two clocks are ever compared.
//
// A holder that is cut off for a whole term can lose the lock unawares. That
// wastes work but harms nothing, as both runs write the same whole files.
type leaseTiming struct {
	renewal time.Duration
	term    time.Duration
}

// defaultLease lets a holder miss several renewals, and keeps a restart waiting only briefly.
var defaultLease = leaseTiming{renewal: 2 * time.Second, term: 12 * time.Second}

func (b *bucketFolder) Lock(name string) (func(), error) {
	prefix := lockPrefix + name + "."
	claim := prefix + rand.Text()
	if err := WriteFile(b, claim, []byte("0")); err != nil {
		return nil, err
	}
	unlock := b.keepRenewing(claim)
	if err := b.outlastRivals(prefix, claim); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// keepRenewing rewrites a claim until the returned function removes it.
func (b *bucketFolder) keepRenewing(claim string) (release func()) {
	lasting := *b
	lasting.ctx = context.WithoutCancel(b.ctx)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for renewals := 1; ; renewals++ {
			select {
			case <-stop:
				_ = lasting.Remove(claim) // failing that, it runs out
				return
			case <-time.After(b.lease.renewal):
				_ = WriteFile(&lasting, claim, []byte(strconv.Itoa(renewals))) // the next may succeed
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stop)
		<-stopped
	})
}

// outlastRivals returns once every other claim is gone or has proved dead.
func (b *bucketFolder) outlastRivals(prefix, own string) error {
	claims, err := b.list(prefix)
	if err != nil {
		return err
	}
	rivals := map[string]string{} // claim -> its content when first read
	for _, claim := range claims {
		if claim.Name != own {
			rivals[claim.Name] = ""
		}
	}
	for deadline := time.Now().Add(b.lease.term); ; {
		expired := time.Now().After(deadline)
		if err := b.watch(rivals); err != nil {
			return err
		}
		if expired || len(rivals) == 0 {
			break
		}
		select {
		case <-b.ctx.Done():
			return b.ctx.Err()
		case <-time.After(b.lease.renewal / 2):
		}
	}
	for dead := range rivals {
		if err := b.Remove(dead); err != nil {
			return err
		}
	}
	return nil
}

// watch reads each rival claim again. It forgets those that are gone, and
// fails if one was renewed.
func (b *bucketFolder) watch(rivals map[string]string) error {
	for claim, first := range rivals {
		content, err := b.bucket.ReadAll(b.ctx, b.prefix+claim)
		switch err = b.explain("read", claim, err); {
		case errors.Is(err, fs.ErrNotExist):
			delete(rivals, claim)
		case err != nil:
			return err
		case first == "":
			rivals[claim] = string(content)
		case first != string(content):
			return fmt.Errorf("%s: %w", b.url, ErrLocked)
		}
	}
	return nil
}
