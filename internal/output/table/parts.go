package table

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// PartSuffix ends the name of every finished part.
const PartSuffix = ".parquet"

const howToMend = "copy it again, or repeat the run with --overwrite"

// A Part is a file of an output folder, as it was written.
type Part struct {
	Name  string `json:"name"` // within the folder
	Size  int64  `json:"size"`
	CRC32 uint32 `json:"crc32"`
}

// Write adds the next bytes of the file to its size and checksum.
func (p *Part) Write(data []byte) (int, error) {
	p.Size, p.CRC32 = p.Size+int64(len(data)), crc32.Update(p.CRC32, crc32.IEEETable, data)
	return len(data), nil
}

// Parts lists the paths of a table's parts in the local folder dir, in order.
func Parts(dir, name string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, name))
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", name, err)
	}
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), PartSuffix) {
			paths = append(paths, filepath.Join(dir, name, entry.Name()))
		}
	}
	return paths, nil
}

// CheckSizes names the first part whose name starts with prefix and that is not
// among the files, or has another size.
func (m *Manifest) CheckSizes(prefix string, files map[string]int64) error {
	for _, part := range m.Parts {
		switch size, found := files[part.Name]; {
		case !strings.HasPrefix(part.Name, prefix):
		case !found:
			return fmt.Errorf("%s is missing", part.Name)
		case size != part.Size:
			return fmt.Errorf("%s has %d bytes, but was written with %d", part.Name, size, part.Size)
		}
	}
	return nil
}

// checkFolder reads no part of a folder whose manifest lists them. Of any other
// it reads the footers, and counts the rows.
func (m *Manifest) checkFolder(dir string) error {
	for _, name := range Names() {
		paths, err := Parts(dir, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(m.Parts) > 0 {
			err = m.checkListed(name, paths)
		} else {
			err = m.checkRows(name, paths)
		}
		if err != nil {
			return fmt.Errorf("%s: %w: %s", dir, err, howToMend)
		}
	}
	return nil
}

func (m *Manifest) checkListed(table string, paths []string) error {
	sizes := map[string]int64{}
	for _, file := range paths {
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		sizes[path.Join(table, info.Name())] = info.Size()
	}
	return m.CheckSizes(table+"/", sizes)
}

func (m *Manifest) checkRows(table string, paths []string) error {
	var rows int64
	for _, file := range paths {
		part, err := OpenPart(file)
		if err != nil {
			return err
		}
		rows += part.NumRows()
	}
	if rows < m.Rows[table] {
		return fmt.Errorf("a part of %s is missing, as the table has %d of its %d rows", table, rows, m.Rows[table])
	}
	return nil
}

// Verify reads the parts of a table in the local folder dir, and names one that
// is not as it was written.
func Verify(dir, table string) error {
	written, err := writtenParts(dir)
	if err != nil {
		return err
	}
	paths, err := Parts(dir, table)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = written.verify(paths[i])
	}
	return err
}

// partsByPath has what a folder's manifest says of its parts.
type partsByPath map[string]Part

func writtenParts(dir string) (partsByPath, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	written := partsByPath{}
	for _, part := range m.Parts {
		written[filepath.Join(dir, part.Name)] = part
	}
	return written, nil
}

func (p partsByPath) verify(file string) error {
	want, listed := p[file]
	if !listed {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	got := Part{Name: want.Name}
	if _, err := io.Copy(&got, f); err != nil || got == want {
		return err
	}
	return fmt.Errorf("%s is damaged (its checksum is not the one in %s): %s", file, ManifestFile, howToMend)
}
