// Package memo lets a parsed page carry the last reading of its posts, so that
// learning from a page and then extracting it reads them once. It is apart from
// package tree so that this stays out of the public API.
package memo

import "sync/atomic"

// A Slot holds one value and the key that it was computed for. It is safe for concurrent use.
type Slot struct{ held atomic.Pointer[entry] }

type entry struct {
	key   string
	value any
}

// Of returns the slot of a *tree.Page. Package tree sets it.
var Of func(page any) *Slot

// Get returns the value for a key, computing it unless it was the last one asked for.
func Get[T any](s *Slot, key string, compute func() T) T {
	if held := s.held.Load(); held != nil && held.key == key {
		if value, ok := held.value.(T); ok {
			return value
		}
	}
	value := compute()
	s.held.Store(&entry{key, value})
	return value
}
