package fit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/internal/text/urls"
	"github.com/threadmill/threadmill/tree"
)

// An imageboard has no breadcrumbs and no list of boards with counts. Its boards
// are sibling folders, each of which holds its threads.

var postReference = regexp.MustCompile(`(?m)^>>\d+`)

// isImageboard reports a forum whose authors have no profiles, and whose posts show
// their numbers, whose boards preview threads, or whose posts often begin a line with another's number.
func (d *draft) isImageboard() bool {
	const postsPerReference = 20
	posts, profiled, references, numbered := 0, 0, 0, 0
	for _, s := range d.threads {
		if s.found.Numbered {
			numbered++
		}
		for _, p := range s.found.Posts {
			if posts++; p.AuthorURL != "" && urls.Site(p.AuthorURL) == urls.Site(s.URL) {
				profiled++
			}
			if strings.Contains(p.Text, ">>") && postReference.MatchString(p.Text) {
				references++
			}
		}
	}
	previews := slices.ContainsFunc(d.indexes, func(s *sample) bool { return s.previews })
	return 4*profiled < posts && (previews || 2*numbered > len(d.threads) || references >= 2 && postsPerReference*references >= posts)
}

// joinSiblingBoards makes one forum of the imageboards whose folders have one parent.
func joinSiblingBoards(drafts map[string]*draft) map[string]*draft {
	siblings := map[string][]string{}
	for _, base := range slices.Sorted(maps.Keys(drafts)) {
		if folder := drafts[base].firstFolder(); folder != "" && folder != "/" && strings.HasPrefix(base, folder) {
			siblings[parentDirectory(folder)] = append(siblings[parentDirectory(folder)], base)
		}
	}
	for _, parent := range slices.Sorted(maps.Keys(siblings)) {
		bases := siblings[parent]
		if drafts[parent] != nil || len(bases) == 1 && !drafts[bases[0]].linksToSiblings() {
			continue
		}
		drafts[parent] = &draft{base: parent}
		for _, base := range bases {
			drafts[parent].absorb(drafts[base])
			delete(drafts, base)
		}
	}
	return drafts
}

// firstFolder returns the board folder of an imageboard's first thread, or "" for another forum.
func (d *draft) firstFolder() string {
	if !d.isImageboard() {
		return ""
	}
	return urls.BoardFolder(d.threads[0].place.First)
}

// linksToSiblings reports a board with a menu of other folders beside its own.
func (d *draft) linksToSiblings() bool {
	const menu = 3
	return len(boardLinks(d.threads[0], parentDirectory(d.firstFolder()))) >= menu
}

// boardLinks returns a page's links to the front pages of the folders in a directory, by folder.
func boardLinks(s *sample, parent string) map[string]tree.Link {
	links := map[string]tree.Link{}
	for _, link := range s.InternalLinks() {
		folder := urls.Directory(link.URL)
		if known, seen := links[folder]; folder != "/" && parentDirectory(folder) == parent && !urls.HasNumber(link.URL[len(urls.Origin(link.URL)+folder):]) &&
			(!seen || !leadsToFolder(known) && leadsToFolder(link)) {
			links[folder] = link
		}
	}
	return links
}

// leadsToFolder is false for a front page with a name of its own, such as "board.html".
func leadsToFolder(link tree.Link) bool {
	return urls.SameDocument(link.URL, urls.Origin(link.URL)+urls.Directory(link.URL))
}

// boardFolders returns the folders of the threads that the sample has or previews.
func (d *draft) boardFolders() map[string]bool {
	folders := map[string]bool{}
	for _, s := range d.threads {
		folders[urls.BoardFolder(s.place.First)] = true
	}
	for _, s := range d.indexes {
		if s.previews && len(s.lists) > 0 {
			folders[urls.BoardFolder(s.lists[0].Rows[0].Link.URL)] = true
		}
	}
	return folders
}

// frontPage returns the sampled page outside the boards that links to most of them, or nil.
func (d *draft) frontPage(samples []*sample) (front *sample) {
	folders, most := d.boardFolders(), 0
	for _, s := range samples {
		if s.isThread || s.previews || folders[urls.Directory(s.Self())] || !strings.HasPrefix(d.base, urls.Directory(s.Self())) {
			continue
		}
		count := 0
		for folder := range boardLinks(s, d.base) {
			if folders[folder] {
				count += 2
			}
		}
		// The rules have the menu of boards too.
		if count > 0 && urls.SameDocument(s.Self(), urls.Origin(s.Self())+urls.Directory(s.Self())) {
			count++
		}
		if count > most {
			front, most = s, count
		}
	}
	return front
}

// gatherFolders collects an imageboard's boards, as its entry spells them, and reports whether it has any.
func (l *urlLearner) gatherFolders(samples []*sample) bool {
	if l.firstFolder() == "" {
		return false
	}
	spelled := boardLinks(l.draft.threads[0], l.base)
	if front := l.frontPage(samples); front != nil {
		maps.Copy(spelled, boardLinks(front, l.base))
	}
	for _, folder := range slices.Sorted(maps.Keys(l.boardFolders())) {
		if link, linked := spelled[folder]; linked {
			l.boards.add(link.URL, link.Anchor)
		}
	}
	return len(l.boards.examples) > 0
}

// isUnderImageboard reports a directory that is a board of a known imageboard.
func isUnderImageboard(drafts map[string]*draft, directory string) bool {
	return directory != "/" && drafts[parentDirectory(directory)] != nil && drafts[parentDirectory(directory)].isImageboard()
}
