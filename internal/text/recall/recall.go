// Package recall remembers recent results of a pure function of two short
// texts. The pages of a site repeat the same links many times over.
package recall

import (
	"hash/maphash"
	"sync/atomic"
)

const (
	slots = 1 << 13
	// maxBytes bounds both texts together, and so the memory of a function.
	maxBytes = 256
)

type entry[V any] struct {
	a, b   string
	result V
}

// Func returns a function that gives what f gives. It is safe for concurrent
// use. Callers share a result, and must not change what it points to.
func Func[V any](f func(a, b string) V) func(a, b string) V {
	seed, table := maphash.MakeSeed(), new([slots]atomic.Pointer[entry[V]])
	return func(a, b string) V {
		if len(a)+len(b) > maxBytes {
			return f(a, b)
		}
		slot := &table[(maphash.String(seed, a)+31*maphash.String(seed, b))%slots]
		e := slot.Load()
		if e == nil || e.a != a || e.b != b {
			// The texts are copied, as they are parts of a page that must not stay alive.
			both := a + "\x00" + b
			e = &entry[V]{a: both[:len(a)], b: both[len(a)+1:]}
			e.result = f(e.a, e.b)
			slot.Store(e)
		}
		return e.result
	}
}
