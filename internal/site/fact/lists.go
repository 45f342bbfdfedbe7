package fact

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/disk/extsort"
)

// A forum shows the same posts under many URLs, and posts are most of a page's
// bytes. So a page's list of posts may be sorted as a record of its own, ahead
// of the facts that name it by its hash.

func listLayout(c *extsort.Codec, posts *[]forum.Post) { extsort.Slice(c, posts, postLayout) }

// AppendList appends the record of a list of posts to dst.
func AppendList(dst []byte, posts []forum.Post) []byte {
	return extsort.Append(dst, &posts, listLayout)
}

// ListID names the record of a list. It is never 0.
func ListID(record []byte) uint64 { return max(xxhash.Sum64(record), 1) }

// Lists holds the lists that the coming facts may name. The zero value is empty.
type Lists struct{ byID map[uint64][]forum.Post }

// Add takes the record of a list.
func (l *Lists) Add(record []byte) error {
	if l.byID == nil {
		l.byID = map[uint64][]forum.Post{}
	}
	var posts []forum.Post
	_, err := extsort.Decode(string(record), &posts, listLayout)
	l.byID[ListID(record)] = posts
	return err
}

// Decode is the package's Decode for a fact that may name a list, whose posts it then shares.
func (l *Lists) Decode(data []byte) (*Fact, error) {
	f, err := Decode(data)
	if err == nil && f.List != 0 {
		if f.Posts = l.byID[f.List]; f.Posts == nil {
			err = extsort.ErrDamaged
		}
	}
	return f, err
}

// OwnPosts must be called before a fact's posts are changed.
func (f *Fact) OwnPosts() {
	if f.List != 0 {
		f.Posts, f.List = slices.Clone(f.Posts), 0
	}
}
