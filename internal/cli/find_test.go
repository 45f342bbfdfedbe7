package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestFindCommand(t *testing.T) {
	type row struct {
		URL    string `parquet:"url"`
		File   string `parquet:"warc_filename"`
		Offset int32  `parquet:"warc_record_offset"`
		Length int32  `parquet:"warc_record_length"`
	}
	dir := t.TempDir()
	index, list := filepath.Join(dir, "index.parquet"), filepath.Join(dir, "records.parquet")
	if err := parquet.WriteFile(index, []row{
		{"https://club.example/viewtopic.php?t=7", "a.warc.gz", 0, 1024}, {"https://shop.example/oars", "a.warc.gz", 1024, 3072},
	}); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"find", "--out", list, index}, exitDone, "Chose 1 of 2 pages (50.00%), 1.0 KiB of 4.0 KiB (25.00%)."},
		{[]string{"find", "--out", list + "2", "--site", "shop.example", index}, exitDone, "Chose 0 of"},
		{[]string{"find", "--out", list, "--base-url", "http://ann:secret@mirror.test/cc", index}, exitDone, "run --out DIR --base-url http://mirror.test/cc "},
		{[]string{"find", "--out", "-", index}, exitUsage, "--out needs a file"},
		{[]string{"find", index}, exitUsage, "--out is needed"},
	} {
		var printed strings.Builder
		if status := execute(t.Context(), c.args, nil, &printed, &printed); status != c.status || !strings.Contains(printed.String(), c.want) {
			t.Errorf("%v: status %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, printed.String())
		}
	}
}
