package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"unicode"
)

// newLogger returns a logger that writes plain lines for people.
func newLogger(out io.Writer) *slog.Logger { return slog.New(&lineHandler{out: out}) }

type lineHandler struct {
	out   io.Writer
	attrs string
}

func (h *lineHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h *lineHandler) WithGroup(string) slog.Handler { return h }

func (h *lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *h
	for _, attr := range attrs {
		with.attrs += " " + attr.String()
	}
	return &with
}

func (h *lineHandler) Handle(_ context.Context, record slog.Record) error {
	line := record.Message + h.attrs
	if record.Level >= slog.LevelWarn {
		line = "warning: " + line
	}
	for attr := range record.Attrs {
		line += " " + attr.String()
	}
	_, err := fmt.Fprintln(h.out, inert(line))
	return err
}

// inert keeps text from an archive from steering the terminal.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
