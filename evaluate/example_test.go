package evaluate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/threadmill/threadmill/crawl"
	"github.com/threadmill/threadmill/datasets"
	"github.com/threadmill/threadmill/evaluate"
)

// shortestFirst is a strategy of one's own: always fetch the shortest URL known.
type shortestFirst struct{ pages int }

func (f shortestFirst) Crawl(s *crawl.Session) error {
	queue, seen := []string{s.Start()}, map[string]bool{s.Start(): true}
	for n := 0; n < f.pages && len(queue) > 0; n++ {
		page, err := s.Fetch(queue[0])
		if err != nil {
			return err
		}
		queue = queue[1:]
		for _, link := range page.Links {
			if s.OnSite(link) && !seen[link] {
				seen[link], queue = true, append(queue, link)
			}
		}
		slices.SortStableFunc(queue, func(a, b string) int { return len(a) - len(b) })
	}
	return nil
}

// Replay a new strategy beside a built-in one, and score both.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "forum")
	check(err)
	defer os.RemoveAll(dir)
	_, err = datasets.Generate(ctx, dir, datasets.Options{Seed: 1, Scheme: "query"})
	check(err)

	// Any archive and truth file of your own can take the place of these.
	file, err := os.Open(filepath.Join(dir, datasets.ArchiveFile))
	check(err)
	defer file.Close()
	var pages crawl.Archive
	check(pages.Read(file.Name(), file))
	truth, err := evaluate.ReadTruth(filepath.Join(dir, datasets.TruthFile))
	check(err)

	const start = "https://orolaver0.example/"
	for _, method := range []evaluate.Method{{Name: "shortest", Strategy: shortestFirst{pages: 60}}, evaluate.Methods()[0]} {
		result, err := crawl.Run(ctx, method.Strategy, &pages, crawl.Options{Start: start})
		check(err)
		scores, err := truth.ScoreCrawl(result.Fetches)
		check(err)
		fmt.Printf("%s: coverage %.2f\n", method.Name, scores["coverage"])
	}
	// Output:
	// shortest: coverage 0.64
	// threadmill: coverage 1.00
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
