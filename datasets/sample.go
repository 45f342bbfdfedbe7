package datasets

import (
	"bytes"
	"embed"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

// sample holds the archive and the truth that sampleOptions give. Each is one
// zstd stream, which is far smaller than a gzip member for each record.
//
//go:generate go test -run TestSampleMatchesGenerator -update
//go:embed sample
var sample embed.FS

var sampleOptions = Options{Seed: 1, Forums: 5, Threads: 30}

const sampleArchive = "sample.warc"

// WriteSample unpacks the embedded sample into dir, and returns the paths of
// the archive and of its truth. The sample is five small forums in five
// languages, and a site without a forum.
func WriteSample(dir string) (archivePath, truthPath string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", "", err
	}
	archivePath, truthPath = filepath.Join(dir, sampleArchive), filepath.Join(dir, TruthFile)
	return archivePath, truthPath, errors.Join(unpack(archivePath), unpack(truthPath))
}

// unpack leaves a file alone that has the right content, so that a job which
// has read it sees no change.
func unpack(path string) error {
	content, err := sampleFile(filepath.Base(path))
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return os.WriteFile(path, content, 0o666)
}

func sampleFile(name string) ([]byte, error) {
	packed, err := sample.Open("sample/" + name + ".zst")
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return io.ReadAll(decoder)
}
