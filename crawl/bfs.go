package crawl

// BFS follows every link on the site, breadth first.
type BFS struct{}

// Crawl implements Strategy.
func (BFS) Crawl(s *Session) error {
	queue, seen := []string{s.Start()}, map[string]bool{s.Start(): true}
	for ; len(queue) > 0; queue = queue[1:] {
		page, err := s.Fetch(queue[0])
		if err != nil {
			return err
		}
		for _, link := range page.Links {
			if !seen[link] && s.OnSite(link) {
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	return nil
}
