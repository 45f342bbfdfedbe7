package lang

import (
	"strings"
	"testing"
)

const english = "I have tried the new chain on my bike, but it slips when I shift and there is a noise from the back. "

func TestDetect(t *testing.T) {
	for _, c := range []struct{ text, declared, want string }{
		{english, "", "en"},
		{english, "de", "en"},
		{"Ich habe die neue Kette montiert, aber sie springt noch und ich weiß nicht, was das ist.", "en", "de"},
		{"J'ai monté la chaîne, mais elle saute et je ne sais pas ce qui se passe avec le dérailleur.", "", "fr"},
		{"Ya he puesto la cadena, pero salta cuando cambio y no sé si hay que ajustar el cambio o los piñones.", "", "es"},
		{"Я поставил новую цепь, но она уже проскакивает, и мне очень интересно, что с этим делать, если это так.", "", "ru"},
		{"Я поставив новий ланцюг, але він вже проскакує, і мені дуже цікаво, що з цим робити.", "ru", "uk"},
		{"新しいチェーンを付けましたが、変速すると滑ります。", "", "ja"},
		{"我换了新的链条，但是换挡的时候会打滑。", "en", "zh"},
		{"새 체인을 달았는데 변속할 때 미끄러집니다.", "", "ko"},
		{"Έβαλα καινούργια αλυσίδα αλλά γλιστράει.", "", "el"},
		{"Saya sudah pasang rantai yang baru, dan itu tidak bisa dipakai untuk naik.", "ms", "ms"},
		// Only the trigrams know Esperanto.
		{strings.Repeat("Mi aĉetis novan ĉenon por mia biciklo, sed ĝi glitas kiam mi ŝanĝas la rapidumon kaj ĉiuj miaj amikoj ridas. ", 3), "", "eo"},
		{"+1", "de", "de"},
		{"ok ツ", "", ""},
		{"", "", ""},
		{"\xff\xfe", "fr", "fr"},
	} {
		if got := Detect(c.text, c.declared); got != c.want {
			t.Errorf("Detect(%q, %q) = %q, want %q", c.text, c.declared, got, c.want)
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	text := strings.Repeat(english, 10)
	b.Run("detect", func(b *testing.B) {
		for b.Loop() {
			Detect(text, "")
		}
	})
	b.Run("baseline-trigrams", func(b *testing.B) {
		for b.Loop() {
			byTrigrams(text)
		}
	})
}
