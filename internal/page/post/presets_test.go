package post

import (
	"fmt"
	"strings"
	"testing"

	"github.com/threadmill/threadmill/tree"
)

// The least markup that each preset reads: a post by %[1]s, dated %[2]s, that says %[3]s.
var presetMarkup = map[string]string{
	"XenForo 2": `<article class="message--post"><h4 class="message-name">%[1]s</h4><header class="message-attribution"><time class="u-dt">%[2]s</time></header>` +
		`<article class="message-body"><div class="bbWrapper">%[3]s</div></article></article>`,
	"XenForo 1": `<li class="message"><div class="messageUserBlock"><h3 class="userText"><a class="username" href="/u/1">%[1]s</a></h3></div>` +
		`<blockquote class="messageText">%[3]s</blockquote><a class="datePermalink">%[2]s</a></li>`,
	"Discourse": `<div class="crawler-post"><div class="crawler-post-meta"><span class="creator">%[1]s</span><time class="post-time">%[2]s</time></div><div class="post">%[3]s</div></div>`,
	"phpBB 3":   `<div class="post"><dl class="postprofile"></dl><p class="author">by <strong>%[1]s</strong> » %[2]s</p><div class="content">%[3]s</div></div>`,
	"Invision Community 4": `<article class="cPost"><aside><h3 class="cAuthorPane_author">%[1]s</h3></aside><a class="ipsType_blendLinks"><time>%[2]s</time></a>` +
		`<div class="cPost_contentWrap"><div class="ipsType_richText">%[3]s</div></div></article>`,
}

func presetPage(markup, secondDate string) *tree.Page {
	html := `<ol class="messageList">` + fmt.Sprintf(markup, "ann", "2 April 2012", "The chain slips when I stand up") +
		fmt.Sprintf(markup, "bo", secondDate, "Measure it for wear before all else") + "</ol>"
	return tree.ParsePage("http://forum.wheels.example/threads/5/", html, captured, false)
}

func TestEachPresetReadsItsMarkup(t *testing.T) {
	for _, preset := range presets() {
		name := preset.preset
		templates := Learn([]*tree.Page{presetPage(presetMarkup[name], "3 April 2012")})
		var got []string
		for _, post := range Read(templates, presetPage(presetMarkup[name], "3 April 2012")).Posts {
			got = append(got, fmt.Sprint(post.Method, " ", post.Author, " ", formatDate(post.PostedAt), " ", post.Text[:7]))
		}
		if want := "preset ann 2012-04-02 The cha; preset bo 2012-04-03 Measure"; strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPresetThatMissesAFieldIsNotUsed(t *testing.T) {
	if found, _ := fitPreset([]*tree.Page{presetPage(presetMarkup["Discourse"], "")}); found != nil {
		t.Errorf("used the preset for %s", found.preset)
	}
}
