package inflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

// eachLoop runs test with this machine's fast loop and with the portable one.
func eachLoop(test func(name string)) {
	best := fastLoop
	defer func() { fastLoop = best }()
	test("best")
	fastLoop = portableLoop
	test("portable")
}

func deflate(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

// markup is text that compresses about as web pages do.
func markup(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 4000)
	for i := range words {
		for range 2 + random.IntN(8) {
			words[i] += string(rune('a' + random.IntN(1+random.IntN(26))))
		}
	}
	pick := rand.NewZipf(random, 1.2, 2, uint64(len(words)-1))
	var page []byte
	for len(page) < size {
		page = fmt.Appendf(page, "\n    <div class=\"row item-%s\"><a href=\"/pages/%s/%d\">", words[pick.Uint64()], words[pick.Uint64()], random.IntN(5000))
		for range random.IntN(12) {
			page = append(append(page, words[pick.Uint64()]...), ' ')
		}
		page = append(page, "</a></div>"...)
	}
	return page[:size]
}

// samples reach every kind of block, overlapping matches of every period, and
// codes long enough for subtables.
func samples() map[string][]byte {
	random := rand.New(rand.NewPCG(3, 4))
	var noise, skewed, periodic []byte
	for range 70_000 {
		noise = append(noise, byte(random.Uint32()))
		skewed = append(skewed, byte(random.ExpFloat64()*9))
	}
	for period := 1; period < 300; period++ {
		periodic = append(periodic, bytes.Repeat(noise[period*100:][:period], 2+random.IntN(700/period))...)
	}
	return map[string][]byte{"empty": {}, "short": []byte("abcabcabc"), "markup": markup(150_000), "noise": noise, "skewed": skewed, "periodic": periodic}
}

// inPieces inflates src, adding step bytes to whichever buffer runs short. It
// fails the test if anything is written past the room that was given.
func inPieces(t *testing.T, src []byte, step, limit int) (out []byte, used int, err error) {
	t.Helper()
	const guard = "the bytes after the buffer"
	var d Decoder
	dst := make([]byte, limit+step+len(guard))
	n, room, available := 0, step, min(step, len(src))
	for {
		copy(dst[room:], guard)
		var taken int
		n, taken, err = d.Inflate(dst[:room], n, src[used:available])
		used += taken
		switch {
		case !bytes.HasPrefix(dst[room:], []byte(guard)):
			t.Fatal("wrote past the end of the output")
		case errors.Is(err, ErrShortOutput) && room < limit:
			room += step
		case errors.Is(err, ErrShortInput) && available < len(src):
			available = min(available+step, len(src))
		default:
			return dst[:n], used, err
		}
	}
}

func TestInflatesWhatFlateWrites(t *testing.T) {
	for name, want := range samples() {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, 1, 6, 9} {
			packed := deflate(want, level)
			eachLoop(func(loop string) {
				for _, step := range []int{1, 777, 1 << 20} {
					got, used, err := inPieces(t, append(packed, "what follows the stream is left alone"...), step, len(want)+1)
					if err != nil || used != len(packed) || !bytes.Equal(got, want) {
						t.Errorf("%s, level %d, %s loop, step %d: %d of %d bytes from %d of %d, error %v",
							name, level, loop, step, len(got), len(want), used, len(packed), err)
					}
				}
			})
		}
	}
}

func TestCutStreamAsksForInput(t *testing.T) {
	want := markup(3000)
	packed := deflate(want, 6)
	for size := range packed {
		got, _, err := inPieces(t, packed[:size], 4000, 4000)
		if !errors.Is(err, ErrShortInput) || !bytes.HasPrefix(want, got) {
			t.Fatalf("cut at %d: %d bytes, error %v", size, len(got), err)
		}
	}
}

// agreeWithFlate checks that both decoders accept src or both refuse it.
func agreeWithFlate(t *testing.T, src []byte, step int) {
	const limit = 1 << 16
	// compress/flate may read a few bits past the end of a stream, so give it some.
	src = append(src[:len(src):len(src)], 0xff, 0xff, 0xff, 0xff)
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(src)), limit))
	if len(want) == limit || errors.Is(wantErr, io.ErrUnexpectedEOF) {
		_, _, _ = inPieces(t, src, step, limit)
		return
	}
	eachLoop(func(loop string) {
		got, _, err := inPieces(t, src, step, limit)
		if (err == nil) != (wantErr == nil) || !bytes.Equal(got, want) {
			t.Fatalf("%s loop: %d bytes, error %v; compress/flate: %d bytes, error %v", loop, len(got), err, len(want), wantErr)
		}
	})
}

func TestDamagedStreamsAgreeWithFlate(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	packed := deflate(markup(4000), 6)
	for range 2000 {
		damaged := bytes.Clone(packed)
		damaged[random.IntN(1+random.IntN(len(damaged)))] ^= 1 << random.IntN(8)
		agreeWithFlate(t, damaged, 1+random.IntN(5000))
	}
}

func FuzzInflate(f *testing.F) {
	for _, sample := range samples() {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, 6} {
			f.Add(deflate(sample[:min(len(sample), 1500)], level), uint16(2000))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte, step uint16) { agreeWithFlate(t, src, int(step)+1) })
}

func BenchmarkInflate(b *testing.B) {
	page := markup(200_000)
	packed, dst := deflate(page, 6), make([]byte, len(page)+1000)
	b.Run("flate", func(b *testing.B) {
		b.SetBytes(int64(len(page)))
		r := flate.NewReader(nil)
		for b.Loop() {
			_ = r.(flate.Resetter).Reset(bytes.NewReader(packed), nil)
			if _, err := io.ReadFull(r, dst[:len(page)]); err != nil {
				b.Fatal(err)
			}
		}
	})
	eachLoop(func(loop string) {
		b.Run(loop, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			var d Decoder
			for b.Loop() {
				d.Reset()
				if _, _, err := d.Inflate(dst, 0, packed); err != nil {
					b.Fatal(err)
				}
			}
		})
	})
}
