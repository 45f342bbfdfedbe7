package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FormatVersion is the version of the output folders that this release writes.
const FormatVersion = 1

// The files of an output folder, beside its tables.
const (
	ManifestFile   = "manifest.json"
	LoadSQLFile    = "load.sql"
	ReportHTMLFile = "report.html"
	ReportJSONFile = "report.json"
	// IndexDir holds the search index, once there has been a search.
	IndexDir = ".index"
	// KeptPagesDir holds the WARC files of --keep-pages.
	KeptPagesDir = "archive"
)

// ErrNewerFormat reports a folder that a later release wrote.
var ErrNewerFormat = errors.New("written by a newer Threadmill")

// A Manifest says what an output folder was made from and what it holds.
type Manifest struct {
	FormatVersion int `json:"format_version"`
	// Threadmill is the release that wrote the folder.
	Threadmill string `json:"threadmill"`
	// Complete is false while the job runs, and after a read failed.
	Complete bool `json:"complete"`
	// Digest changes whenever the inputs or options do, and so the rows may.
	Digest string `json:"digest"`
	// Arguments are the inputs as the command named them, in a canonical form.
	Arguments []string `json:"arguments"`
	// Options has those that change rows.
	Options map[string]string `json:"options"`
	// Rows is the size of each table.
	Rows map[string]int64 `json:"rows"`
	// Counts names everything that was read, kept or dropped.
	Counts map[string]int64 `json:"counts"`
	Inputs []Input          `json:"inputs"`
	// Parts has the files of the tables and the kept pages. The first release wrote none.
	Parts []Part `json:"parts,omitempty"`
}

// An Input is one file that the job read.
type Input struct {
	Name string `json:"name"`
	Size int64  `json:"size,omitempty"`
	// Version changes when the file does.
	Version string `json:"version,omitempty"`
	// Unreadable says that the file could not even be opened.
	Unreadable bool `json:"unreadable,omitempty"`
}

// Encode returns the content of manifest.json.
func (m *Manifest) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(m, "", "  ")
	return append(data, '\n'), err
}

// ParseManifest decodes manifest.json, and refuses a newer format.
func ParseManifest(data []byte) (*Manifest, error) {
	// The version comes first, since a newer format may not decode.
	var head struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("not a Threadmill manifest: %w", err)
	}
	if head.FormatVersion < 1 {
		return nil, errors.New("not a Threadmill manifest: it has no format_version")
	}
	if head.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("%w: its format version is %d and this release reads up to %d, so upgrade Threadmill",
			ErrNewerFormat, head.FormatVersion, FormatVersion)
	}
	m := new(Manifest)
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("damaged manifest: %w", err)
	}
	return m, nil
}

// Open returns the manifest of the local output folder dir. It refuses a folder
// that is no output, has a newer format, or whose job has not written its tables,
// and one that lacks a part of a table or some of its bytes.
func Open(dir string) (*Manifest, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	if !m.Complete && m.Rows == nil {
		return nil, fmt.Errorf("%s is unfinished: repeat the command that made it", dir)
	}
	return m, m.checkFolder(dir)
}

func readManifest(dir string) (*Manifest, error) {
	if strings.Contains(dir, "://") {
		return nil, fmt.Errorf("%s is not on a local disk: copy the folder to one first", dir)
	}
	path := filepath.Join(dir, ManifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a Threadmill output folder: it has no %s", dir, ManifestFile)
	}
	if err != nil {
		return nil, err
	}
	m, err := ParseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}
