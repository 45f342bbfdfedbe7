package classify_test

import (
	"fmt"
	"log"
	"time"

	"github.com/threadmill/threadmill/classify"
	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

func ExamplePage() {
	const html = `<table><tr><th>Topic<th>Replies<th>Views<th>Last post
	<tr><td><a href="/topic/7">Which oil?</a><td>4<td>210<td>3 Feb 2024 10:15
	<tr><td><a href="/topic/8">Rusty chain</a><td>0<td>35<td>1 Feb 2024 08:00</table>`
	fmt.Println(classify.Page(tree.ParsePage("https://example.org/board/2", html, time.Time{}, false)))
	// Output: index
}

func ExampleClassifier_Link() {
	c, err := classify.New(forum.Model{URLs: forum.URLs{
		Thread:     []string{`https://example\.org/topic/\d+`},
		Flip:       []string{`https://example\.org/topic/\d+\?page=\d+`},
		DropParams: []string{"sid"},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Link("https://example.org/topic/7?sid=4f9a"))
	fmt.Println(c.Link("https://example.org/topic/7?page=2"))
	fmt.Println(c.Link("https://example.org/topic/7?view=print"))
	// Output:
	// thread
	// flip
	// other
}
