package urls

import "testing"

func TestKinds(t *testing.T) {
	for target, want := range map[string]string{
		"/logout":                        "acts",
		"/account/log-out":               "acts",
		"/ucp.php?mode=logout&sid=1":     "acts",
		"/f/ratethread.php?tid=1":        "acts",
		"/f/vote.php":                    "acts",
		"/posts/12/delete":               "acts",
		"/f/like/12":                     "acts",
		"/index.php?threads/a.1/watch":   "acts",
		"/index.php?action=deletemsg;m=": "acts",
		"/t?id=1&upvote=7":               "acts",
		"/t?id=1&_wpnonce=ab12":          "acts",
		"/f/topic/vote/":                 "utility",
		"/f/users/ann/":                  "utility",
		"/index.php?action=profile;u=1":  "utility",
		"/membre/ann":                    "utility",
		"/logout#top":                    "acts",
		"/member-12.html":                "utility",
		"/t-12-print.html":               "utility",
		"/f/photo.JPG":                   "utility",
		"/t/how-to-delete-a-post/12":     "content",
		"/threads/vote.12/":              "content",
		"/t.php?id=1&title=delete":       "content",
		"/f/market/delivery":             "content",
		"/":                              "content",
	} {
		url, got := "https://vote.example"+target, "content"
		if Acts(url) {
			got = "acts"
		} else if Utility(url) {
			got = "utility"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", target, got, want)
		}
	}
}
