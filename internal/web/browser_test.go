package web

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func newBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("chromium is not on the PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	const patience = 90 * time.Second // a loaded CI machine starts a browser slowly
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WSURLReadTimeout(patience))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// tabTo presses Tab until the focus, visibly, is on an element that matches.
func tabTo(selector string) chromedp.ActionFunc {
	return func(ctx context.Context) error {
		script := fmt.Sprintf(`document.activeElement.matches(%q) && getComputedStyle(document.activeElement).outlineStyle != "none"`, selector)
		for range 60 {
			var there bool
			if err := (chromedp.Tasks{chromedp.KeyEvent(kb.Tab), chromedp.Evaluate(script, &there)}).Do(ctx); err != nil || there {
				return err
			}
		}
		return fmt.Errorf("the keyboard does not reach %s", selector)
	}
}

// press tabs to a control, types into it, presses Enter, and waits for the result.
func press(control, text, result string) chromedp.Tasks {
	return chromedp.Tasks{tabTo(control), chromedp.KeyEvent(text + kb.Enter), chromedp.WaitVisible(result, chromedp.ByQuery)}
}

func TestInChromium(t *testing.T) {
	browser := newBrowser(t)
	server := httptest.NewServer(newSampleApp(t))
	defer server.Close()
	if err := chromedp.Run(browser); err != nil {
		t.Fatal(err)
	}

	t.Run("keyboard", func(t *testing.T) {
		if err := chromedp.Run(browser, chromedp.Navigate(server.URL),
			press(".skip", "", "main:target"),
			press(".name a", "", ".tabs"),
			press(`a[href$="/board/b1"]`, "", ".chips"),
			press(`a[href$="/thread/t1"]`, "", ".post"),
			press("a.cite", "", "#post-p1:target"),
			chromedp.Navigate(server.URL+kites),
			press("[name=q]", "wind 120", ".hits mark"),
			press(".hits a", "", "#post-q120:target"),
			press("a.cite", "", "#post-q60:target"),
		); err != nil {
			t.Error(err)
		}
	})

	t.Run("phone", func(t *testing.T) {
		const width = 320
		for _, path := range []string{"/", "/search?q=wind", kites, kites + "/threads", kites + "/thread/t2", kites + "/links", kites + "/flips", kites + "/regexes"} {
			var used int
			var foreign []string
			if err := chromedp.Run(browser, chromedp.EmulateViewport(width, 640), chromedp.Navigate(server.URL+path),
				chromedp.Evaluate(`document.documentElement.scrollWidth`, &used),
				chromedp.Evaluate(`performance.getEntriesByType("resource").map(e => e.name).filter(n => !n.startsWith(origin + "/static/"))`, &foreign),
			); err != nil || used > width || len(foreign) > 0 {
				t.Errorf("%s is %d pixels wide and loads %v (%v)", path, used, foreign, err)
			}
		}
	})
}
