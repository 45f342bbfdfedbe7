package extsort

import (
	"bufio"
	"os"
)

// A TempFile is written once and then read. It is gone once closed and, except
// on Windows, also if the process is killed.
type TempFile struct {
	file   *os.File
	buffer *bufio.Writer
	size   int64
	linked bool
}

// NewTempFile creates a file in dir, or in the system's folder if dir is "".
func NewTempFile(dir string) (*TempFile, error) {
	file, err := os.CreateTemp(dir, "threadmill-sort-")
	if err != nil {
		return nil, err
	}
	return &TempFile{file: file, buffer: bufio.NewWriterSize(file, 64<<10), linked: os.Remove(file.Name()) != nil}, nil
}

func (t *TempFile) Write(p []byte) (int, error) {
	t.size += int64(len(p))
	return t.buffer.Write(p)
}

// WriteAt lets several goroutines fill the file, in place of Write and Finish.
func (t *TempFile) WriteAt(p []byte, offset int64) (int, error) { return t.file.WriteAt(p, offset) }

// Finish ends the writing.
func (t *TempFile) Finish() error {
	err := t.buffer.Flush()
	t.buffer = nil
	return err
}

// ReadAt reads from a finished file.
func (t *TempFile) ReadAt(p []byte, offset int64) (int, error) { return t.file.ReadAt(p, offset) }

// Size returns the number of bytes written.
func (t *TempFile) Size() int64 { return t.size }

// Close removes the file.
func (t *TempFile) Close() error {
	err := t.file.Close()
	if t.linked {
		return os.Remove(t.file.Name())
	}
	return err
}
