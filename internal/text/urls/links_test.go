package urls

import "testing"

func TestIsProfile(t *testing.T) {
	for href, want := range map[string]bool{
		"member.php?u=7": true, "/u/ann": true, "/~ann": true, "index.php?action=profile;u=7": true, "space-uid-7.html": true,
		"/members/": false, "search.php?uid=7": false, "https://user.example/": false, "/t/user-guide-for-the-new-hub/5": false, "#": false,
	} {
		if IsProfile(href) != want {
			t.Errorf("IsProfile(%q) is %v", href, !want)
		}
	}
}

func TestPostIDInLink(t *testing.T) {
	for href, want := range map[string]string{
		"topic.php?t=5#p833": "833", "/t/5#c_x7k2q": "x7k2q", "index.php?msg=833": "833", "/threads/5/post-833": "833",
		"/goto/post?id=833": "833", "topic.php?id=5": "", "/t/5#top": "",
	} {
		if got := PostIDInLink(href); got != want {
			t.Errorf("%s: got %q, want %q", href, got, want)
		}
	}
}

func TestMayBeProfile(t *testing.T) {
	for url, want := range map[string]bool{
		"https://vintage.example/users/stagehand": true, host + "/ann": true, host + "/tags/oil": false, host + "/viewtopic.php?t=7": false,
	} {
		if MayBeProfile(url, Parse(url, "").Kind) != want {
			t.Errorf("MayBeProfile(%q) is %v", url, !want)
		}
	}
}

func TestMentions(t *testing.T) {
	for path, want := range map[string][2]bool{
		"/Forum2/ShowTopic.php?id=7": {true, true}, "/%D1%84%D0%BE%D1%80%D1%83%D0%BC/": {true, false}, "/questions/7/oil": {false, true},
		"/how-to-ask-a-question": {false, false}, "/ts/7": {false, false},
	} {
		if got := [2]bool{MentionsForum(path), MentionsThread(path)}; got != want {
			t.Errorf("%s mentions a forum and a thread: %v, want %v", path, got, want)
		}
	}
}
