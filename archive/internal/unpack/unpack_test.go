package unpack

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func member(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestMembersJoinUntilARecordStarts(t *testing.T) {
	a, b := member("R1 "), member("goes on")
	file := a + b + member("R2") + "junk" + member("R3")
	startsRecord := func(data []byte) bool { return bytes.HasPrefix(data, []byte("R")) }
	s := new(Buffers).Stream(Format{Compression: Gzip}, strings.NewReader(file), 100, startsRecord)
	var got []string
	for {
		err := s.More()
		size := len(s.Bytes())
		if err == nil {
			continue
		}
		if size > 0 {
			got = append(got, fmt.Sprintf("%d %s", s.Offset(), s.Bytes()))
			s.Discard(size)
		} else if got = append(got, err.Error()); len(got) > 4 {
			break
		}
	}
	second := 100 + len(a+b)
	junk := second + len(member("R2"))
	want := []string{"100 R1 goes on", fmt.Sprint(second, " R2"), fmt.Sprint("offset ", junk, ": junk where a gzip member should start"), fmt.Sprint(junk+4, " R3"), "EOF"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestCRCAgreesWithTheLibrary(t *testing.T) {
	data, crc := noise(3000), uint32(0)
	for size := range len(data) {
		want := crc32.Update(crc, crc32.IEEETable, data[len(data)-size:])
		if crc = updateCRC(crc, data[len(data)-size:]); crc != want {
			t.Fatalf("%d bytes: got %x, want %x", size, crc, want)
		}
	}
}

func BenchmarkCRC(b *testing.B) {
	data := noise(100_000)
	b.Run("crc32", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			crc32.ChecksumIEEE(data)
		}
	})
	b.Run("ours", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			updateCRC(0, data)
		}
	})
}
