package extract_test

import (
	"fmt"
	"log"

	"github.com/threadmill/threadmill/extract"
)

const page = `<!DOCTYPE html><title>Which oil?</title><h1>Which oil?</h1>
<div class="post" id="p71"><a class="author" href="/user/ada">ada</a> <time>3 Feb 2024 10:15</time>
  <div class="content">My chain squeaks after every ride in the rain. Which oil lasts?</div></div>
<div class="post" id="p72"><a class="author" href="/user/ben">ben</a> <time>3 Feb 2024 11:40</time>
  <div class="content">Any wet lube will do, if you wipe the chain dry first.</div></div>`

func ExamplePosts() {
	posts, err := extract.Posts("https://example.org/forum/topic/12", []byte(page), extract.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, post := range posts {
		fmt.Printf("%s, %s: %s\n", post.Author, post.PostedAtText, post.Text)
	}
	// Output:
	// ada, 3 Feb 2024 10:15: My chain squeaks after every ride in the rain. Which oil lasts?
	// ben, 3 Feb 2024 11:40: Any wet lube will do, if you wipe the chain dry first.
}
