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

type step = chromedp.Action[chromedp.Void]

// tabTo presses Tab until the focus, visibly, is on an element that matches.
func tabTo(selector string) step {
	focused := chromedp.Evaluate[bool](fmt.Sprintf(
		`document.activeElement.matches(%q) && getComputedStyle(document.activeElement).outlineStyle != "none"`, selector))
	return func(ctx context.Context, tab *chromedp.Target) (none chromedp.Void, err error) {
		for range 60 {
			if _, err := chromedp.KeyEvent(kb.Tab)(ctx, tab); err != nil {
				return none, err
			}
			if there, err := focused(ctx, tab); err != nil || there {
				return none, err
			}
		}
		return none, fmt.Errorf("the keyboard does not reach %s", selector)
	}
}

// press tabs to a control, types into it, presses Enter, and waits for the result.
func press(control, text string, result chromedp.CSS) step {
	return chromedp.Steps(tabTo(control), chromedp.KeyEvent(text+kb.Enter), chromedp.WaitVisible(result))
}

func TestInChromium(t *testing.T) {
	browser := newBrowser(t)
	server := httptest.NewServer(newSampleApp(t))
	defer server.Close()
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}

	t.Run("keyboard", func(t *testing.T) {
		if err := chromedp.Do(browser, chromedp.Navigate(server.URL),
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
			if err := chromedp.Do(browser, chromedp.EmulateViewport(width, 640), chromedp.Navigate(server.URL+path)); err != nil {
				t.Fatal(err)
			}
			if used, err := chromedp.Run(browser, chromedp.Evaluate[int](`document.documentElement.scrollWidth`)); err != nil || used > width {
				t.Errorf("%s is %d pixels wide (%v)", path, used, err)
			}
			const loaded = `performance.getEntriesByType("resource").map(e => e.name).filter(n => !n.startsWith(origin + "/static/"))`
			if foreign, err := chromedp.Run(browser, chromedp.Evaluate[[]string](loaded)); err != nil || len(foreign) > 0 {
				t.Errorf("%s loads %v (%v)", path, foreign, err)
			}
		}
	})
}
