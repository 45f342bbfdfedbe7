package crawl

// BFS follows every link on the site, breadth first.
type BFS struct{}

// Crawl implements Strategy.
func (BFS) Crawl(s *Session) error {
	return walk(s, s.Start(), func(_ string, page Page) ([]string, error) { return page.Links, nil })
}
