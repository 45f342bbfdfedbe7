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
