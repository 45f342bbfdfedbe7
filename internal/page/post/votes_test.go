package post

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/tree"
)

// votesOf reads a thread of three posts. Each has the frame, in which "@" is its
// byline, "¶" its text, and "%" each of its values in turn.
func votesOf(head, frame string, values ...string) string {
	texts := [...]string{
		"My chain skips on the smallest sprocket whenever I stand on the pedals.",
		"Measure it first, since a stretched chain wears the teeth down within weeks.",
		"Mine did that until I straightened the hanger with a proper gauge.",
	}
	page := `<title>Chain skips</title>` + head + `<h1>Chain skips</h1><div>`
	for i, name := range [...]string{"ann", "bo_b", "cyd"} {
		post := strings.NewReplacer(
			"@", fmt.Sprintf(`<a href="/users/%d">%s</a> <span>May %d, 2021, 10:15</span>`, i+1, name, i+1),
			"¶", `<div class="post-text">`+texts[i]+`</div>`).Replace(frame)
		for value := range strings.SplitSeq(values[i], "|") {
			post = strings.Replace(post, "%", value, 1)
		}
		page += post
	}
	var found []string
	for _, post := range Guess(tree.ParsePage("http://wheels.example/forum/topic/5", page+"</div>", time.Time{}, false)).Posts {
		shown := "."
		if post.Score != nil {
			shown = fmt.Sprint(*post.Score)
		}
		if post.Accepted != nil {
			shown += map[bool]string{true: "Y", false: "N"}[*post.Accepted]
		}
		found = append(found, shown)
	}
	return strings.Join(found, " ")
}

func TestScores(t *testing.T) {
	const post = `<div class="post"><p>@</p>¶`
	for name, c := range map[string][5]string{
		"by class":          {`<div class="post"><b class="score">%</b>¶<p>@ <i class="reputation-score">77</i></p></div>`, "1,234", "2.5K", "−3", "1234 2500 -3"},
		"between arrows":    {`<div class="post"><div><a>▲</a><b>%</b><a>▼</a></div>¶<p>@</p></div>`, "4", "0", "-1", "4 0 -1"},
		"after both arrows": {post + `<p><a class="upvote"></a><a class="downvote"></a><b>%</b></p></div>`, "4", "0", "-1", "4 0 -1"},
		"up less down":      {post + `<p><a title="Upvote">%</a><a title="Downvote">%</a></p></div>`, "4|1", "0|0", "1|3", "3 0 -2"},
		"label apart":       {`<div class="post"><div><b>%</b><i>Stimmen</i></div>¶<p>@</p></div>`, "1", "+2", "1,5 k", "1 2 1500"},
		"in the byline":     {`<div class="post"><p>@ <span>% points</span></p>¶</div>`, "5", "6", "7", "5 6 7"},
		"likes":             {post + `<p><a>2 replies</a><span>%</span></p></div>`, "Нравится: 3", "12 赞", "", "3 12 ."},
		"icon":              {post + `<p><button><i class="fa fa-heart"></i> %</button><button title="Share">9</button></p></div>`, "3", "1", "", "3 1 ."},
		"thumbs":            {post + `<p><span>👍 %</span> <span>👎 %</span></p></div>`, "3|1", "2|0", "0|0", "2 2 0"},
		"reactions":         {post + `<ul class="reactions"><li><img alt="a"><b>%</b></li><li><img alt="b"><b>%</b></li></ul></div>`, "3|1", "2|2", "1|1", "4 4 2"},
		"names": {post + `<p class="likes">%</p></div>`, `<bdi>x1</bdi>, <bdi>22</bdi> and 5 others`, `2 users thank <a href="/users/9">y</a>, <a href="/users/8">z</a>`,
			`<a><bdi>Like</bdi></a>`, "7 2 ."},
		"attribute": {`<div class="post" data-score="%" data-author-score="50"><p>@</p>¶</div>`, "1", "2", "3", "1 2 3"},
		"microdata": {post + `<meta itemprop="upvoteCount" content="%"><meta itemprop="downvoteCount" content="1"></div>`, "1", "2", "3", "0 1 2"},
		"the author's figures": {`<div class="post"><div class="user">@<dl><dt>Posts</dt><dd>%</dd></dl><dl><dt>Likes</dt><dd>40</dd></dl><p>Points: 9</p></div>¶</div>`,
			"10", "20", "30", ". . ."},
		"hidden": {post + `<b class="Score Hidden">%</b></div>`, "1", "2", "3", ". . ."},
	} {
		if got := votesOf("", c[0], c[1:4]...); got != c[4] {
			t.Errorf("%s: got %s, want %s", name, got, c[4])
		}
	}
}

func TestAccepted(t *testing.T) {
	const badge = `<div class="post"><p>@</p>¶<p>%</p></div>`
	for name, c := range map[string][5]string{
		"class":            {`<div class="post %"><p>@</p>¶</div>`, "has-solution", "", "is-best-answer", ".N .N .Y"},
		"microdata":        {`<div class="post" itemprop="%"><p>@</p>¶</div>`, "", "acceptedAnswer", "suggestedAnswer", ".N .Y .N"},
		"still open":       {`<div class="post" itemprop="%"><p>@</p>¶</div>`, "", "suggestedAnswer", "suggestedAnswer", ".N .N .N"},
		"badge":            {badge, "<a>Solution</a>", "<b>✔ Lösung</b>", "<button>Best answer</button>", ".N .Y .N"},
		"tooltip":          {badge, "", `<i title="Mark as best answer"></i>`, `<i title="Meilleure réponse"></i>`, ".N .N .Y"},
		"hidden on others": {badge, "", `<i class="accepted-tick d-none"></i>`, `<i class="accepted-tick"></i>`, ".N .N .Y"},
		"on every reply":   {badge, "", `<a>Solution</a>`, `<a>Solution</a>`, ". . ."},
	} {
		if got := votesOf("", c[0], c[1:4]...); got != c[4] {
			t.Errorf("%s: got %s, want %s", name, got, c[4])
		}
	}
}

func TestCommentsHaveTheirOwnVotes(t *testing.T) {
	comment := func(score int, name, text string) string {
		return fmt.Sprintf(`<div class="comment"><b class="score">%d</b><span class="copy">%s</span> <a href="/users/%s">%[3]s</a> <i>May 9, 2021, 1%[1]d:00</i></div>`, score, text, name)
	}
	got := votesOf("", `<div class="post %"><b class="votes">%</b><p>@</p>¶<div class="comments">%</div></div>`,
		"question|5|"+comment(1, "dee", "How many sprockets does the wheel have?"), "answer|6|"+comment(2, "eve", "A plain ruler is enough for that job."), "answer accepted|7|")
	if got != "5N 1 6N 2 7Y" {
		t.Errorf("got %s", got)
	}
}

func TestVotesInLinkedData(t *testing.T) {
	head := `<script type="application/ld+json">{"@type": "QAPage", "mainEntity": {"upvoteCount": "4", "text": "My chain skips on the smallest sprocket whenever…",
		"acceptedAnswer": {"upvoteCount": 9, "text": "<p>Mine did that until I straightened the hanger with a proper gauge.</p>"}}}</script>`
	if got := votesOf(head, `<div class="post"><p>@</p>¶</div>`, "", "", ""); got != "4N .N 9Y" {
		t.Errorf("got %s", got)
	}
}
