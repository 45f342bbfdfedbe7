package charset

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const russianText = "Вчера поменял цепь, и теперь передачи переключаются намного тише."

func encode(t testing.TB, text, charset string) string {
	t.Helper()
	encoded, err := lookup(charset).NewEncoder().String(text)
	if err != nil {
		t.Fatalf("%q in %s: %v", text, charset, err)
	}
	return encoded
}

func TestDecode(t *testing.T) {
	const meta = `<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">`
	cp1251 := encode(t, russianText, "cp1251")
	for _, c := range []struct{ name, body, contentType, want string }{
		{"UTF-8 beats the header", russianText, "text/html; charset=iso-8859-1", russianText},
		{"byte order mark", "\uFEFFé", "", "é"},
		{"cut mid-character", "日本語"[:8], "text/html; charset=gbk", "日本"},
		{"a stray byte in UTF-8", "да \xd0 нет", "text/html; charset=utf-8", "да \uFFFD нет"},
		{"a stray byte and a stale meta", meta + russianText + "\xd0 ", "text/html; charset=utf-8", meta + russianText + "\uFFFD "},
		{"a stray byte and no declaration", russianText + "\xd0 ", "", russianText + "\uFFFD "},
		{"header", "\xe1.", `text/html; Charset="ISO-8859-7"`, "α."},
		{"meta", meta + "\xc4.", "text/html", meta + "д."},
		{"meta beats a default header", meta + "\xc4.", "text/html; charset=ISO-8859-1", meta + "д."},
		{"a chosen header beats meta", meta + "\xc4.", "text/html; charset=cp1251", meta + "Д."},
		{"XML declaration", "<?xml version='1.0' encoding='koi8-r'?>\xc4.", "", "<?xml version='1.0' encoding='koi8-r'?>д."},
		{"Latin-1 means windows-1252", "\x93caf\xe9\x94", "text/html; charset=latin1", "“café”"},
		{"meta beats a false UTF-8 header", meta + encode(t, russianText, "koi8-r"), "text/html; charset=utf-8", meta + russianText},
		{"a declaration beats the guess", encode(t, russianText, "ibm866"), "text/html; charset=ibm866", russianText},
		{"a stray byte in UTF-8 under another label", russianText + "\xd0 ", "text/html; charset=cp1251", russianText + "\uFFFD "},
		{"falsely UTF-8, in windows-1251", cp1251, "text/html; charset=utf-8", russianText},
		{"falsely UTF-8, in windows-1252", "<meta charset=utf-8>It\x92s only \xa320 in the shop", "", "<meta charset=utf-8>It’s only £20 in the shop"},
		{"falsely Latin-1, in another script", cp1251, "text/html; charset=iso-8859-1", russianText},
		{"a meta in a comment", "<!-- <meta charset=cp1251> -->" + meta + "\xc4.", "", "<!-- <meta charset=cp1251> -->" + meta + "д."},
		{"a meta in a script", "<script>w('<meta charset=gbk>')</script>" + meta + "\xc4.", "", "<script>w('<meta charset=gbk>')</script>" + meta + "д."},
		{"a description", "<meta name=description content='charset=gbk'>" + meta + "\xc4.", "", "<meta name=description content='charset=gbk'>" + meta + "д."},
		{"GB18030 under an older label", encode(t, "茶😀", "gb18030"), "text/html; charset=gb2312", "茶😀"},
		{"falsely UTF-16", "caf\xe9 noir", "text/html; charset=utf-16", "café noir"},
		{"unknown label", cp1251, "text/html; charset=none", russianText},
		{"UTF-16 with a mark", "\xff\xfe<\x00\x34\x04", "", "<д"},
		{"ISO-2022-JP", encode(t, "<p>日本語", "iso-2022-jp"), "text/html; charset=iso-2022-jp", "<p>日本語"},
		{"an escape in UTF-8", "é\x1b[0m", "text/html; charset=latin1", "é\x1b[0m"},
	} {
		if got := Decode([]byte(c.body), c.contentType); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestDetectsCharsetsThatAreUndeclaredOrLeftAtADefault(t *testing.T) {
	for _, c := range []struct{ charsets, text string }{
		{"cp1251 koi8-r iso-8859-5", russianText},
		{"cp1251 koi8-r", "Спасибо, помогло"},
		{"cp1251", "Підкажіть, будь ласка, де її можна придбати в Києві?"},
		{"cp1251", "Някой знае ли къде мога да намеря части за този модел?"},
		{"latin1", "Schöne Grüße aus München, für Rückfragen bin ich da."},
		{"latin1", "J’ai déjà essayé, mais ça ne marche pas très bien. Est-ce que quelqu’un a une idée de la cause du problème et de la façon de le régler ?"},
		{"latin1", "¿Alguien sabe cómo se hace? Mañana lo probaré."},
		{"latin1", "Não sei se a solução é válida, mas você pode tentar."},
		{"latin1", "Jeg prøvede at skifte kæden på min cykel i går."},
		{"latin1", "It’s only £20 — © the author"},
		{"cp1250 iso-8859-2", "Cześć, mam problem z silnikiem, proszę o pomoc. Będą części?"},
		{"cp1250 iso-8859-2", "Dobrý den, můžete mi někdo poradit? Už to řeším tři týdny a pořád se mi to nepodařilo opravit, protože nevím, kde je problém a jak se to dělá."},
		{"cp1250", "Szerintem először nézd meg a hűtőt, működik-e."},
		{"cp1254", "Arkadaşlar merhaba, aracımın motoru çalışmıyor, teşekkürler."},
		{"cp1253", "Καλησπέρα σε όλους, έχω ένα πρόβλημα με τον υπολογιστή μου."},
		{"cp1255", "שלום לכולם, יש לי שאלה לגבי המחשב החדש שקניתי."},
		{"cp1256", "السلام عليكم، عندي مشكلة في الجهاز وأرجو المساعدة."},
		{"gbk", "请问这个问题怎么解决？我已经试过很多方法了。"},
		{"big5", "請問這個問題怎麼解決？我已經試過很多方法了。"},
		{"shift_jis euc-jp", "すみません、この設定の方法を教えてください。"},
		{"euc-kr", "안녕하세요, 이 문제를 어떻게 해결할 수 있을까요?"},
	} {
		page := "<html><script>" + strings.Repeat("show(the, menu);\n", 1000) + "</script>" + strings.Repeat(`<div class="post"><b>admin</b><p>`+c.text+"</p></div>\n", 10)
		for _, charset := range strings.Fields(c.charsets) {
			labels := []string{"", "utf-8"}
			if charset == "latin1" || !slices.Contains(latin, lookup(charset)) {
				labels = append(labels, "iso-8859-1")
			}
			for _, label := range labels {
				if got := Decode([]byte(encode(t, page, charset)), "text/html; charset="+label); got != page {
					t.Errorf("%s as %q: got %q, want %q", charset, label, got[strings.LastIndex(got, "<p>"):], c.text)
				}
			}
		}
	}
}

func TestATieAlwaysGivesTheSameCharset(t *testing.T) {
	body := []byte("<p>\xb0\xa1\xb0\xa2</p>") // as good in each of the two-byte charsets
	first := Decode(body, "")
	for range 200 {
		if got := Decode(body, ""); got != first {
			t.Fatalf("got %q, then %q", first, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(encode(f, russianText, "cp1251")), "text/html; charset=gbk")
	f.Add([]byte("\xff\xfe<meta charset=big5>\x1b$B"), "")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		if got := Decode(body, contentType); !utf8.ValidString(got) {
			t.Errorf("%q is not UTF-8", got)
		}
	})
}
