package mail

import (
	"fmt"
	"html"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/tree"
)

const messageURL = "http://lists.example/bees/2021-May/000012.html"

func read(url, source string) *Page {
	return Read(tree.ParsePage(url, source, time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), false), Layout{})
}

func pageWith(sender, date, body string) string {
	return "<title>Re: Swarms</title><ul><li>From: " + html.EscapeString(sender) + "<li>Date: " + date + "<li>Subject: Re: Swarms<li>Message-ID: &lt;1@a.example&gt;</ul><hr>" +
		body + `<hr><ul><li>Next by thread: <a href="000013.html">Re: Swarms</a></ul>`
}

func postIn(t *testing.T, source string) forum.Post {
	t.Helper()
	page := read(messageURL, source)
	if page == nil || len(page.Posts) != 1 {
		t.Fatalf("%+v from %s", page, source)
	}
	return page.Posts[0]
}

func postWith(t *testing.T, text string) forum.Post {
	t.Helper()
	return postIn(t, pageWith("Ann <ann@a.example>", "Mon, 3 May 2021 12:00:00 +0000", "<pre>"+html.EscapeString(text)+"</pre>"))
}

func TestSenderIsTheNameWithoutTheAddress(t *testing.T) {
	for header, want := range map[string]string{
		`"Lee, Ann" <ann@a.example>`:                   "Lee, Ann",
		`ann at a.example (Ann Lee)`:                   "Ann Lee",
		`Ann Lee <ann_at_a.example>`:                   "Ann Lee",
		`Ann Lee <ann AT a DOT example>`:               "Ann Lee",
		`Ann Lee <ann [at] mail [dot] example>`:        "Ann Lee",
		`Ann Lee ann[at]mail[dot]example`:              "Ann Lee",
		`Ann Lee ann(at)a.example`:                     "Ann Lee",
		`Ann Lee <ann@xxxxxxxxx>`:                      "Ann Lee",
		`Ann Lee [mailto:ann@a.example]`:               "Ann Lee",
		`Ann Lee <[email protected]>`:                  "Ann Lee",
		`Ann Lee <[log in to unmask]>`:                 "Ann Lee",
		`Ann Lee ####@####.####`:                       "Ann Lee",
		`"'Ann Lee' via Bees" <bees@a.example>`:        "Ann Lee",
		`Ann Lee (Hives Ltd) <ann@a.example>`:          "Ann Lee (Hives Ltd)",
		`=?UTF-8?Q?Bj=C3=B8rn?= <b@a.example>`:         "Bjørn",
		`=?ISO-8859-2?Q?=A3ukasz?= <l@a.example>`:      "Łukasz",
		`=?koi8-r?B?6dfBzg==?= <i@a.example>`:          "Иван",
		`Pat at Home <pat@a.example>`:                  "Pat at Home",
		`<ann.lee@a.example>`:                          "ann.lee",
		`"ann.lee at a.example" <ann.lee@a.example>`:   "ann.lee",
		`Maria da Via Nova <maria.nova@a.example.org>`: "Maria da Via Nova",
	} {
		if got := postIn(t, pageWith(header, "3 May 2021 12:00 +0000", "<pre>Hello</pre>")).Author; got != want {
			t.Errorf("%s: %q, want %q", header, got, want)
		}
	}
}

func TestDateIsReadAsAHeaderHasIt(t *testing.T) {
	for _, header := range []string{
		"Mon, 3 May 2021 14:30:00 +0200", "Mon, 03 May 2021 05:30:00 -0700 (PDT)", "3 May 21 12:30 GMT", "Mon, 3 May 2021 08:30:00 EDT",
		"Mon, 3 May 2021 12:30:00 -0000", "Mon May  3 14:30:00 CEST 2021", "Mon, 3 May 2021 18:00:00 +0530", "2021-05-03 12:30:00 UTC",
		"Mon May 03 2021 - 07:30:00 CDT", "Mon, 3 May 2021 12:30:00 UT",
	} {
		at := postIn(t, pageWith("Ann <ann@a.example>", header, "<pre>Hello</pre>")).PostedAt
		if at == nil || !at.IsUTC || !at.Time.Equal(time.Date(2021, 5, 3, 12, 30, 0, 0, time.UTC)) {
			t.Errorf("%s: %+v", header, at)
		}
	}
}

func TestBodyIsSplitIntoItsParts(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"interleaved":              {"Bo Ek wrote:\n> One?\n\nYes.\n\n> Two?\n>> Old.\nNo.", "Yes.\n\nNo.|Bo Ek: One?|Bo Ek: Two?\nOld."},
		"wrapped attribution":      {"On Mon, May 3, 2021 at 9:00 AM Bo Ek <bo@a.example>\nwrote:\n\n> One?\n\nYes.", "Yes.|Bo Ek: One?"},
		"German attribution":       {"Am 03.05.21 um 09:00 schrieb Bo Ek:\n> Eins?\nJa.", "Ja.|Bo Ek: Eins?"},
		"French attribution":       {"Oui.\n\nLe lun. 3 mai 2021 à 09:00, Bo Ek <bo at a.example> a écrit :\n> Un ?", "Oui.|Bo Ek: Un ?"},
		"Japanese attribution":     {"はい。\n\n2021年5月3日(月) 9:00 Bo Ek <bo@a.example>:\n> 一?", "はい。|Bo Ek: 一?"},
		"attribution with a star":  {"* Bo Ek <bo@a.example> [2021-05-03 09:00]:\n> One?\nYes.", "Yes.|Bo Ek: One?"},
		"attribution of a news id": {"In article <1x@a.example>, Bo Ek <bo@a.example> writes:\n> One?\nYes.", "Yes.|Bo Ek: One?"},
		"initials before marks":    {">>>>> \"BE\" == Bo Ek <bo@a.example> writes:\n\n  BE> One?\n  BE> Two?\n\nYes.", "Yes.|Bo Ek: One?\nTwo?"},
		"a sentence before":        {"The manual has this to say:\n> Never.\nSo no.", "The manual has this to say:\n\nSo no.|: Never."},
		"appended original":        {"Yes.\n\n-----Original Message-----\nFrom: Bo Ek [mailto:bo@a.example]\nSent: 3 May 2021 09:00\nSubject: Swarms\n\nOne?", "Yes.|Bo Ek: One?"},
		"prompt":                   {"Try:\n\n> library(bees)\n\nThat works.", "Try:\n\n> library(bees)\n\nThat works."},
		"escaped From":             {"Well.\n>From here it is easy.", "Well.\n>From here it is easy."},
		"signature above a quote":  {"Yes.\n-- \nAnn\n\nBo wrote:\n> One?", "Yes.|Bo: One?|-- Ann"},
		"signature and footer":     {"Yes.\n-- \nAnn\n_______________\nBees mailing list\nbees@a.example", "Yes.|-- Ann"},
		"footer after dashes":      {"Yes.\n\n-- \nYou received this message because you are subscribed to Bees.\nTo unsubscribe, write to us.", "Yes."},
		"footer under a dash":      {"Yes.\n-\nTo unsubscribe from this list: send the line \"unsubscribe bees\" in\nthe body of a message to us", "Yes."},
		"footer under a quote":     {"Yes.\n\nBo wrote:\n> One?\n> ________\n> Bees mailing list\n________\nBees mailing list", "Yes.|Bo: One?\n________\nBees mailing list"},
		"footer under hashes":      {"Yes.\n\n########\n\nTo unsubscribe from BEES, follow this link", "Yes."},
		"the copy in HTML":         {"Yes.\n\n[Attachment #3 (text/html)]\n\n<div>Yes.</div>", "Yes."},
		"a rule in the text":       {"First.\n-----\nSecond.", "First.\n-----\nSecond."},
		"signed text":              {"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\nYes.\n- -- \nAnn\n-----BEGIN PGP SIGNATURE-----\n\niQEz\n=ab12\n-----END PGP SIGNATURE-----", "Yes.|-- Ann"},
		"patch":                    {"Fix it.\n---\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n-- \n2.30.1", "Fix it.\n---\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b|-- 2.30.1"},
	} {
		p := postWith(t, c.body)
		got := p.Text
		for _, q := range p.Quotes {
			got += fmt.Sprintf("|%s: %s", q.Author, q.Text)
		}
		if p.Signature != "" {
			got += "|-- " + p.Signature
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestMarkdownKeepsQuotesInPlaceAndEscapesTheRest(t *testing.T) {
	got := postWith(t, "Bo wrote:\n> One?\n>> Old.\n\n# Not a *heading* <b>\n1. nor a list\n\n    laid   out\n-- \nAnn").Markdown
	if want := "> One?\n>\n> > Old.\n\n\\# Not a \\*heading\\* \\<b>\\\n1\\. nor a list\n\n```\n    laid   out\n```"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestBodyInHTML(t *testing.T) {
	p := postIn(t, pageWith("Ann <ann@a.example>", "3 May 2021 12:00 +0000",
		`<div dir="ltr">Yes.<div><br></div><div>Truly.</div></div><br><div class="gmail_quote"><div class="gmail_attr">On Mon, 3 May 2021 at 09:00, Bo Ek &lt;bo@a.example&gt; wrote:<br></div><blockquote>One?</blockquote></div>`))
	if p.Text != "Yes.\n\nTruly." || len(p.Quotes) != 1 || p.Quotes[0] != (forum.Quote{Author: "Bo Ek", Text: "One?"}) {
		t.Errorf("%q, quotes %q", p.Text, p.Quotes)
	}
}

func TestParentIsTheLastOfTheReferences(t *testing.T) {
	page := read(messageURL, pageWith("Ann <ann@a.example>", "3 May 2021 12:00 +0000", `<pre>Yes.</pre><hr><ul>
		<li><b>Follow-Ups</b>:<ul><li><a href="000014.html">Re: Swarms</a></ul></ul><ul>
		<li><b>References</b>:<ul><li><a href="000007.html">Swarms</a><ul><li><i>From:</i> Bo</ul><li><a href="000009.html">Re: Swarms</a><ul><li><i>From:</i> Cy</ul></ul></ul>`))
	if got := page.Posts[0].ReplyToNativeID; got != "2021-May/000009" {
		t.Errorf("answers %q", got)
	}
}

func TestWholeThreadWithoutLabels(t *testing.T) {
	var source strings.Builder
	source.WriteString(`<title>Swarms - Bees</title><h3>Swarms</h3>`)
	for i, level := range []string{"first", "reply", "reply depth-1", "reply"} {
		id := strings.Repeat(string(rune('A'+i)), 20)
		fmt.Fprintf(&source, `<div class="%s"><div id="%s"><div><b>Writer %c</b></div><div>3 Mai '21</div><div><span title="On the sender's own clock: May 3, 2021, %[4]d:30 a.m.">%[4]d:30 a.m.</span></div></div>
			<div class="text"><p>Text %[3]c.</p><div class="muted">-- `+"\n"+`Me</div></div>
			<div class="tools"><a href="/list/bees/message/%[2]s/"></a><a href="mailto:bees@a.example?In-Reply-To=%%3C%[2]s@a%%3E">Answer</a></div></div>`, level, id, 'A'+i, i+5)
	}
	var got []string
	for _, p := range read("http://lists.example/list/bees/thread/AAAAAAAAAAAAAAAAAAAA/", source.String()).Posts {
		got = append(got, fmt.Sprintf("%.1s %s %s %s %.1s", p.NativeID, p.Author, p.PostedAt.Time.Format("2 15:04"), p.Text, p.ReplyToNativeID))
	}
	if want := "A Writer A 3 05:30 Text A. |B Writer B 3 06:30 Text B. A|C Writer C 3 07:30 Text C. B|D Writer D 3 08:30 Text D. A"; strings.Join(got, "|") != want {
		t.Errorf("%q", got)
	}
}

func TestLoneMessageInManyLayouts(t *testing.T) {
	const (
		text    = "<pre>Bo Ek wrote:\n&gt; One?\n\nYes.</pre>"
		sent    = "Mon, 3 May 2021 12:30:00 +0000"
		earlier = `<a href="000011.html">&lt;</a>`
		title   = "<title>Re: Swarms</title><h1>Re: Swarms</h1>"
	)
	byline := func(date string) string {
		return title + `<b>Ann Lee</b> <a href="mailto:a">ann at a.example</a><br><i>` + date + `</i><ul><li><a href="x.html#12">[ x ]</a></ul><hr>`
	}
	for name, source := range map[string]string{
		"no address": title + earlier + "<table><tr><td>From:<td>Ann Lee<tr><td>Subject:<td>Re: Swarms<tr><td>Date:<td>" + sent + "</table>" + text,
		"two headers in a row": title + earlier + "<blockquote><table><tr><td>From:<td>Ann Lee<td>Date:<td>" + sent +
			"<tr><td>Subject:<td>Re: Swarms</table></blockquote><blockquote>" + text + "</blockquote>",
		"paragraphs in cells": `<title>Archives</title><table><tr><td><p>Subject:<td><p><a href="/topic?1">Re: Swarms</a><tr><td><p>From:<td><p>Ann Lee<tr><td><p>Date:<td><p>` + sent + "</table>" + text,
		"a byline above all the headers": title + earlier + "<p><span>Ann Lee &lt;ann@a.example&gt;</span> <span>Mon, 03 May 2021 12:30 UTC</span></p><a href=\"mailto:b?In-Reply-To=1\">Answer</a>" +
			"<div>Received: by a.example<br>From: Ann Lee &lt;ann@a.example&gt;<br>Date: " + sent + "<br>Message-ID: &lt;1@a.example&gt;<br>Subject: Re: Swarms<br>List-Id: &lt;bees.a.example&gt;</div>" + text,
		"labels above their values": title + earlier + "<div><div>Subject:</div><div>Re: Swarms</div><div>From:</div><div>Ann Lee</div><div>Reply-To:</div><div>All keepers</div>" +
			"<div>Date:</div><div>" + sent + "</div><div>Parts:</div><div>one</div></div>" + text,
		"the headline for a subject":     earlier + title + "<dl><dt>Von<dd>Ann Lee &lt;ann@a.example&gt;<dt>Datum<dd>" + sent + "</dl>" + text,
		"one line under its own link":    `<title>Re: Swarms</title><div><a href="000012.html">Re: Swarms</a></div><small>From: Ann Lee &lt;an...@a...&gt; - 2021-05-03 12:30:00</small>` + text,
		"a byline and a link to its row": byline("Mo Mai  3 12:30:00 UTC 2021") + text,
		"a weekday that is also a month": byline("Mar Mayo  3 12:30:00 UTC 2021") + text,
		"a zone that is not known":       byline("Mon May  3 12:30:00 BRT 2021") + "<!--beginarticle-->" + text,
		"a zone that is only its hours":  byline("Mon May  3 12:30:00 -03 2021") + "<!--beginarticle-->" + text,
	} {
		t.Run(name, func(t *testing.T) {
			p := postIn(t, source)
			if p.Author != "Ann Lee" || p.Text != "Yes." || len(p.Quotes) != 1 || p.PostedAt.Time.Format(time.DateTime) != "2021-05-03 12:30:00" {
				t.Errorf("%q by %q at %v, quotes %q", p.Text, p.Author, p.PostedAt, p.Quotes)
			}
		})
	}
}

func TestOtherPagesAreNoMail(t *testing.T) {
	const pasted = "<pre>From: Bo &lt;bo@a.example&gt;\nTo: ann@a.example\nDate: Mon, 3 May 2021 12:00:00 +0000\nSubject: Your prize\n\nSend money.</pre>"
	for name, source := range map[string]string{
		"an article that shows a mail": `<title>A new fraud</title><h1>A new fraud</h1><p>4 May 2021</p><p>We got this:</p>` + pasted + `<a href="000011.html">Older</a>`,
		"a forum's post that does":     `<title>Your prize</title><div><b>ann</b> 4 May 2021 10:00<div>Is this real?` + pasted + `</div></div><a href="000011.html">Older</a>`,
		"a byline with labels":         `<title>Swarms</title><p>Author: ann<br>Date: 3 May 2021 12:00<br>Subject: Swarms</p><p>Hello.</p><a href="000011.html">Next message</a>`,
		"a guestbook":                  `<title>Guests</title><a href="000011.html">Older</a><h1>Guests</h1>` + strings.Repeat(`<div><p>From: Bo &lt;bo@a.example&gt;<br>Date: 3 May 2021 12:00</p><p>Fine site.</p></div>`, 2),
		"a memo":                       `<title>Parking</title><p>To: All staff<br>From: The board<br>Date: 3 May 2021<br>Subject: Parking</p><p>Do not.</p><a href="000011.html">Older memo</a>`,
	} {
		if page := read(messageURL, source); page != nil {
			t.Errorf("%s gave %q", name, page.Posts[0].Text)
		}
	}
}

func TestPlaceOfAMessage(t *testing.T) {
	for url, want := range map[string]string{
		"/pipermail/bees/2021-May/000012.html":                        `/pipermail/bees/ 2021-May/000012 /pipermail/*/[^/?]*\d{4}[^/?]*/\d+\.html`,
		"/bees/2021/05/msg00012.html":                                 `/bees/ 2021/05/msg00012 /*/\d+/\d+/msg\d+\.html`,
		"/archives/bees-2020/2021/0012.html":                          `/archives/bees-2020/ 2021/0012 /archives/*/\d+/\d+\.html`,
		"/bees/x.1@a.example/T/":                                      `/bees/ x.1@a.example /*/[^/?]+(?:@|%40)[^/?]+/T/`,
		"/bees/why-do-they-swarm-12.html":                             `/bees/ why-do-they-swarm-12 /*/[^/?.]+-\d+\.html`,
		"/cgi-bin/wa?A2=ind2105&L=BEES&P=12":                          `/cgi-bin/wa?A0=BEES wa/A2=ind2105/P=12 /cgi-bin/wa\?A2=ind\d+[&;]L=*[&;]P=\d+`,
		"/cgi-bin/wa?A2=BEES;0c1f77ab.2105":                           `/cgi-bin/wa?A0=BEES wa/0c1f77ab.2105 /cgi-bin/wa\?A2=*[&;][0-9a-f]{8}\.\d+`,
		"/bees/msg/x7Kq0_PzAb3":                                       `/bees/ x7Kq0_PzAb3 /*/msg/[\w-]{11}`,
		"/list/b@a.example/message/ABCDEFGHIJKLMNOPQRSTUVWXYZ234567/": `/list/b@a.example/ ABCDEFGHIJKLMNOPQRSTUVWXYZ234567 /list/*/message/[^/?]{16,}/`,
	} {
		const origin = "http://lists.example"
		p := PlaceOf(origin + url)
		if got := p.ListURL()[len(origin):] + " " + NativeID(origin+url) + " " + strings.ReplaceAll(p.Pattern(), AnyList, "*"); got != want {
			t.Errorf("%s: %s", url, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(messageURL, pageWith("Ann <ann@a.example>", "3 May 2021 12:00 +0000", "<pre>Bo wrote:\n&gt; One?\nYes.\n-- \nAnn</pre>"))
	f.Add("", `<h1>A</h1><b>Ann</b><br><i>Mon, 3 May 2021 12:00:00 +0000</i><!--beginarticle--><p>Yes.<!--endarticle--><ul><!--1 1-2- --><li><a href="1.html">Next in thread</a></ul>`)
	f.Fuzz(func(t *testing.T, url, source string) {
		p := tree.ParsePage(url, source, time.Time{}, false)
		IsIndex(url, Rows(p, func(string) bool { return true }, "a"))
		if page := Read(p, Layout{Expected: true}); page != nil && (len(page.Envelopes) != len(page.Posts) || !strings.Contains(source, page.Posts[0].HTML)) {
			t.Errorf("%+v", page)
		}
	})
}
