// Package datasets makes synthetic forum archives with their truth, and holds
// the small one that the demo reads. They suit tests and benchmarks. They say
// nothing about accuracy on real forums.
package datasets

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/threadmill/threadmill/internal/measure/synth"
)

// The files of a generated folder.
const (
	ArchiveFile = "crawl.warc.gz"
	TruthFile   = "truth.jsonl"
	// UsersFile lists the user names, one a line.
	UsersFile = "users.txt"
	// optionsFile records the options, and marks the other files as ours to replace.
	optionsFile = "synthetic.json"
)

// Options describes an archive. The same options always give the same bytes.
type Options struct {
	Seed uint64 `json:"seed"`
	// Forums is the number of whole forums; 1 by default. They differ in
	// layout, URL scheme and language, unless those are set.
	Forums int `json:"forums,omitempty"`
	// Threads is the number of threads in each forum; 40 by default.
	Threads int `json:"threads,omitempty"`
	// Posts is the length of every thread. By default lengths vary.
	Posts int `json:"posts,omitempty"`
	// Scattered adds that many sites of one page each.
	Scattered int    `json:"scattered,omitempty"`
	Layout    string `json:"layout,omitempty"`
	Scheme    string `json:"scheme,omitempty"`
	Lang      string `json:"lang,omitempty"`
	// Signatures, if "bare" or "ruled", makes signatures the last lines of the
	// text, alone or under a typed rule, with no markup of their own.
	Signatures string `json:"signatures,omitempty"`
	// Directory is where each forum stands, such as /d/. By default its scheme decides.
	Directory string `json:"directory,omitempty"`
	// Renamed replaces the words of URLs by meaningless ones.
	Renamed bool `json:"renamed,omitempty"`
	// OneHost puts the forums, of which there must be several, in directories
	// of one host. The second has renamed URLs.
	OneHost bool `json:"one_host,omitempty"`
	// Lean leaves out second URLs of a page, print views, profiles and the
	// site without a forum.
	Lean bool `json:"lean,omitempty"`
	// Later shows the forums two weeks on, with new replies and threads.
	Later bool `json:"later,omitempty"`
}

// Check reports an option that Generate would refuse.
func (o Options) Check() error {
	if o.Forums < 0 || o.Scattered < 0 {
		return errors.New("the numbers of forums and sites cannot be negative")
	}
	if o.OneHost && o.Forums < 2 {
		return errors.New("it takes two forums or more to share one host")
	}
	return o.forum(0).Check()
}

// Counts says how much was generated.
type Counts struct {
	Sites, Responses, Threads, Posts int
}

// Generate writes ArchiveFile, TruthFile and UsersFile into dir. It streams, so
// an archive may be far larger than memory. It replaces what an earlier call
// wrote, but no other file.
func Generate(ctx context.Context, dir string, o Options) (Counts, error) {
	if err := o.Check(); err != nil {
		return Counts{}, err
	}
	out, err := createFolder(dir, o)
	if err != nil {
		return Counts{}, err
	}
	defer out.discard()
	for s := range o.sites() {
		if err := out.addSite(ctx, s); err != nil {
			return Counts{}, err
		}
	}
	return out.counts, out.commit()
}

// seedsApart keeps the sites of one seed apart from those of the next seeds.
const seedsApart = 1 << 32

// A site is the pages of one host, and the forums that they come from.
type site struct {
	pages  iter.Seq[synth.Page]
	forums []*synth.Forum
}

func siteOf(forums ...*synth.Forum) site { return site{synth.PagesOf(forums), forums} }

func (o Options) sites() iter.Seq[site] {
	return func(yield func(site) bool) {
		forums := cmp.Or(o.Forums, 1)
		var sharing []synth.Options
		for i := range forums {
			if o.OneHost {
				sharing = append(sharing, o.forum(i))
			} else if !yield(siteOf(synth.New(o.forum(i)))) {
				return
			}
		}
		if o.OneHost && !yield(siteOf(synth.OnOneHost(sharing)...)) {
			return
		}
		if !o.Lean && !yield(site{pages: synth.NonForum(o.siteSeed(forums))}) {
			return
		}
		for page, forum := range synth.Scattered(o.given(forums+1), o.Scattered) {
			single := site{pages: slices.Values([]synth.Page{page})}
			if forum != nil {
				single.forums = []*synth.Forum{forum}
			}
			if !yield(single) {
				return
			}
		}
	}
}

// given passes on what the options say, and leaves the rest to the site's seed.
func (o Options) given(site int) synth.Options {
	return synth.Options{
		Seed: o.siteSeed(site), Threads: o.Threads, Posts: o.Posts, Lean: o.Lean, Later: o.Later,
		Layout: o.Layout, Scheme: o.Scheme, Lang: o.Lang,
		Signatures: o.Signatures, Directory: o.Directory, Renamed: o.Renamed,
	}
}

func (o Options) siteSeed(site int) uint64 { return o.Seed*seedsApart + uint64(site) }

// forum takes layouts, schemes and languages in turn, so that a few forums, or
// a few seeds, show most of them. The default seed, 1, starts with the first.
func (o Options) forum(i int) synth.Options {
	inTurn := func(among []string) string {
		n := uint64(len(among))
		return among[(o.Seed%n+n-1+uint64(i))%n]
	}
	forum := o.given(i)
	forum.Layout = cmp.Or(o.Layout, inTurn(synth.Layouts))
	forum.Scheme = cmp.Or(o.Scheme, inTurn(synth.Schemes))
	forum.Lang = cmp.Or(o.Lang, inTurn(synth.Languages))
	forum.Renamed = o.Renamed || o.OneHost && i == 1
	return forum
}
