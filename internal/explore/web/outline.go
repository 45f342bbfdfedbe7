package web

import (
	"slices"

	"github.com/threadmill/threadmill/internal/explore/seek"
)

// An outline is a whole thread without its words: enough to order its posts as
// a tree, and to tell what is missing.
type outline struct {
	rows  seek.Range
	posts []outlinePost
	// parents has the place of the post that each one answers, or -1.
	parents []int
}

type outlinePost struct {
	PostID     string `parquet:"post_id"`
	ReplyTo    string `parquet:"reply_to,optional"`
	PageNumber int32  `parquet:"page_number,optional"`
	Truncated  bool   `parquet:"truncated"`
	Quotes     []struct {
		PostID string `parquet:"post_id,optional"`
	} `parquet:"quotes,list"`
}

func readOutline(folder *seek.Folder, site, thread string) (*outline, error) {
	rows, err := folder.Thread(folder.Posts, site, thread)
	if err != nil {
		return nil, err
	}
	o := &outline{rows: rows}
	if o.posts, err = seek.Collect[outlinePost](folder.Posts, rows); err != nil {
		return nil, err
	}
	places := make(map[string]int, len(o.posts))
	for i, p := range o.posts {
		places[p.PostID] = i + 1
	}
	for _, p := range o.posts {
		o.parents = append(o.parents, places[p.ReplyTo]-1)
	}
	return o, nil
}

// order returns the places of the posts as they are to be shown: as posted, or
// each followed by the replies to it.
func (o *outline) order(asTree bool) []int {
	children := make([][]int, len(o.posts))
	var starts, rest []int
	for i, parent := range o.parents {
		if parent < 0 || !asTree {
			starts = append(starts, i)
		} else {
			children[parent], rest = append(children[parent], i), append(rest, i)
		}
	}
	order, placed := make([]int, 0, len(o.posts)), make([]bool, len(o.posts))
	var place func(int)
	place = func(i int) {
		if !placed[i] {
			placed[i], order = true, append(order, i)
			for _, child := range children[i] {
				place(child)
			}
		}
	}
	// Posts that answer each other are below no start.
	for _, i := range append(starts, rest...) {
		place(i)
	}
	return order
}

func (o *outline) hasReplies() bool {
	return slices.ContainsFunc(o.parents, func(parent int) bool { return parent >= 0 })
}

// isTree reports whether the site itself keeps the thread as a tree. In a flat
// forum reply_to comes from quotes, and on an imageboard from references.
func (o *outline) isTree(kind string) bool {
	replies, quoting := 0, 0
	for i, p := range o.posts {
		if o.parents[i] < 0 {
			continue
		}
		if replies++; len(p.Quotes) > 0 && p.Quotes[0].PostID == p.ReplyTo {
			quoting++
		}
	}
	if kind == "mail" || kind == "imageboard" {
		return kind == "mail" && replies > 0
	}
	return 2*quoting < replies && (2*replies >= len(o.posts) || slices.IsSorted(o.order(true)))
}
