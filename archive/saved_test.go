package archive_test

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/threadmill/threadmill/archive"
)

// described prints a file's only response as its URL, time and text.
func described(t *testing.T, file string) string {
	t.Helper()
	got := read(file)
	if len(got.responses) != 1 || len(got.log) != 1 {
		return strings.Join(got.log, "; ")
	}
	return whereWhenWhat(&got.responses[0])
}

func whereWhenWhat(r *archive.Response) string {
	at := "-"
	if !r.CapturedAt.IsZero() {
		at = r.CapturedAt.Format(time.RFC3339)
	}
	return fmt.Sprint(r.URL, " ", at, " ", r.Text())
}

func TestSavedPagesSayWhereAndWhen(t *testing.T) {
	const canonical = `<link rel=canonical href="http://a.test/first-page">`
	for page, want := range map[string]string{
		"<html><!--\n Page saved with SingleFile \n url: https://a.test/t?a=1&copy=2 \n saved date: Sat Mar 04 2023 10:15:00 GMT+0100 (CET)\n-->" + canonical: "https://a.test/t?a=1&copy=2 2023-03-04T09:15:00Z",
		"<!-- Saved from https://a.test/t at 2023-03-04T09:15:00Z using monolith v2 --><html>":                                                                "https://a.test/t 2023-03-04T09:15:00Z",
		"<html>" + canonical + `<meta name=savepage-url content="http://a.test/2">`:                                                                           "http://a.test/2 -",
		`<html data-scrapbook-source="http://a.test/2">` + canonical:                                                                                          "http://a.test/2 -",
		"<html>" + canonical + "<!-- Mirrored from a.test:81/t.php?id=3 by HTTrack Website Copier/3.x [XR&CO'2014], Sat, 04 Mar 2023 09:15:00 GMT -->":        "http://a.test:81/t.php?id=3 2023-03-04T09:15:00Z",
		"<!-- Mirrored from a.test/t by HTTrack Website Copier/3.x --><html><a href=https://a.test/login>":                                                    "https://a.test/t -",
		"<!-- saved from url=(0058)https://web.archive.org/web/20090102030405/http://a.test:80/t --><html>":                                                   "http://a.test/t 2009-01-02T03:04:05Z",
		`<html><script>__wm.wombat("http://a.test/t?p=2","20090102030405","https://web.archive.org/")</script>` + canonical:                                   "http://a.test/t?p=2 2009-01-02T03:04:05Z",
		`<html><!-- BEGIN WAYBACK TOOLBAR INSERT --><input name=url value="http://a.test/t"><a href="/web/20010101000000/http://a.test/t"></a>` +
			`<!-- END WAYBACK TOOLBAR INSERT --><img src="/web/20090102030405im_/http://a.test/i.gif">`: "http://a.test/t 2009-01-02T03:04:05Z",
	} {
		if got := described(t, page); !strings.HasPrefix(got, want+" <") {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestMHTML(t *testing.T) {
	const head = "From: <a browser>\nDate: Sat, 4 Mar 2023 10:15:00 +0100\nMIME-Version: 1.0\n"
	const related = head + "Content-Type: multipart/related;\n\tboundary=\"b\""
	const quoted = "--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\nContent-Location: http://a.test/\n t/1\n\n<html lang=3Dde>Gr=C3=BC=\n=C3=9Fe"
	const frame = "--b\nContent-Type: text/html\nContent-Location: http://ads.test/\n\n<html>advert\n"
	const where = "http://a.test/t/1 2023-03-04T09:15:00Z "
	whole := related + "\n\n" + quoted + "\n" + frame + "--b--\n"
	for name, c := range map[string]struct{ file, want string }{
		"quoted-printable": {whole, where + "<html lang=de>Grüße"},
		"from Windows":     {"\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n"), where + "<html lang=de>Grüße"},
		"compressed":       {gzipped(whole), where + "<html lang=de>Grüße"},
		"cut":              {related + "\n\n" + quoted + "\nand so", where + "<html lang=de>Grüße\nand so"},
		"a named root":     {related + "; start=\"<r>\"\n\n" + frame + strings.Replace(quoted, "\n", "\nContent-ID: <r>\n", 1) + "\n--b--\n", where + "<html lang=de>Grüße"},
		"one part in base64": {head + "Content-Type: text/html; charset=koi8-r\nContent-Location: http://a.test/t/1\nContent-Transfer-Encoding: BASE64\n\n" +
			base64.StdEncoding.EncodeToString([]byte("<p>\xc4\xc1.")) + "\n", where + "<p>да."},
		"no page": {related + "\n\n--b\nContent-Type: image/gif\n\nGIF\n--b--\n", "f: offset 0: MHTML: it holds no HTML part"},
	} {
		if got := described(t, c.file); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWaybackCopiesBecomeTheirOriginals(t *testing.T) {
	const toolbar = `<div id="wm-ipp-base"><div><a href="/web/">9 captures</a></div></div>`
	const body = `<html><div title='href="x"'><A HREF='/web/20090102030405/http://a.test/t?a=1&amp;b=2#c'>x</A>` +
		`<img src=//web.archive.org/web/20090102030405im_/https://cdn.test/i.gif> <a href="https://web.archive.org/web/20010101000000/http://b.test/">` +
		`/web/20090102030405/http://a.test/</a></div>`
	const want = `http://a.test/t?a=1 2009-01-02T03:04:05Z <html><div title='href="x"'><A HREF="http://a.test/t?a=1&amp;b=2#c">x</A>` +
		`<img src="https://cdn.test/i.gif"> <a href="https://web.archive.org/web/20010101000000/http://b.test/">` +
		`/web/20090102030405/http://a.test/</a></div>`
	for address, inserted := range map[string]string{
		"https://web.archive.org/web/20090102030405/http://a.test/t?a=1":      "<!-- BEGIN WAYBACK TOOLBAR INSERT --><p>9 captures<!-- END WAYBACK TOOLBAR INSERT -->",
		"http://web.archive.org/web/20090102030405if_/http:/a.test:80/t?a=1":  toolbar,
		"https://web.archive.org/web/20090102030405id_/a.test/t?a=1":          "",
		"https://library.test/wayback/all/20090102030405/http://a.test/t?a=1": "",
	} {
		reply := "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + strings.Replace(body, "<html>", "<html>"+inserted, 1)
		for _, file := range []string{warcRecord("response", address, reply), arcRecord(address, reply)} {
			for r, err := range archive.Responses("f", strings.NewReader(file)) {
				if err != nil || whereWhenWhat(r) != want {
					t.Fatalf("%s: got %v, %v", address, whereWhenWhat(r), err)
				}
				if again, err := new(archive.Decoder).Decode("f", 0, r.Member()); err != nil || whereWhenWhat(again) != want {
					t.Errorf("%s: read again, got %v, %v", address, again, err)
				}
				if raw, err := (&archive.Decoder{Verbatim: true}).Decode("f", 0, r.Member()); err != nil || raw.URL != address {
					t.Errorf("%s: verbatim, got %v, %v", address, raw, err)
				}
			}
		}
	}
	for _, address := range []string{"http://a.test/web/2009/http://b.test/", "https://web.archive.org/web/*/http://a.test/", "http://a.test/?to=/web/20090102030405/http://b.test/"} {
		var r archive.Response
		if r.SetURL(address); r.URL != address {
			t.Errorf("%s became %s", address, r.URL)
		}
	}
}

func TestABundleGivesThePagesOfEachWACZ(t *testing.T) {
	members := each(gzipped, pageRecords(4, 100))
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		first, second := zipped(zip.Store, "archive/a.warc.gz", join(members[:2])), zipped(zip.Store, "archive/b.warc.gz", join(members[2:]))
		file := zipped(method, "1.wacz", first, "empty.wacz", zipped(zip.Store, "datapackage.json", "{}"), "2.wacz", second)
		got := read(file)
		got.wantPages(t, 4, 100)
		if len(got.damage) != 1 {
			t.Errorf("the empty one gave %v", got.damage)
		}
		for _, r := range got.responses {
			if again, err := open(t, file).At(r.Offset, r.Length); method == zip.Store && (err != nil || again.URL != r.URL) {
				t.Errorf("%s by its offset: %v, %v", r.URL, again, err)
			} else if method != zip.Store && r.Length != 0 {
				t.Errorf("%s claims a length in a compressed entry", r.URL)
			}
		}
	}
}
