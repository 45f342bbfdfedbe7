package job

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/threadmill/threadmill/forum"
	"github.com/threadmill/threadmill/internal/page/observe"
)

// LoadModels reads the user's models by site, from a file or from the JSON
// files in a folder. A site that has any is not learned.
func LoadModels(location string) (map[string][]forum.Model, error) {
	if location == "" {
		return nil, nil
	}
	files, err := modelFiles(location)
	if err != nil {
		return nil, fmt.Errorf("--models: %w", err)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("--models: %s holds no .json or .jsonl file", location)
	}
	bySite, fileOf := map[string][]forum.Model{}, map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		models, err := observe.ParseModels(file, data)
		if err != nil {
			return nil, err
		}
		for _, model := range models {
			name := model.Site + model.BasePath
			if other, ok := fileOf[name]; ok {
				return nil, fmt.Errorf("%s: there is already a model for %s, in %s", file, name, other)
			}
			fileOf[name] = file
			bySite[model.Site] = append(bySite[model.Site], model)
		}
	}
	for _, models := range bySite {
		slices.SortFunc(models, func(a, b forum.Model) int { return strings.Compare(a.BasePath, b.BasePath) })
	}
	return bySite, nil
}

func modelFiles(location string) (files []string, err error) {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return []string{location}, err
	}
	// The separator makes WalkDir follow a root that is a symbolic link.
	err = filepath.WalkDir(location+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		if kind := strings.ToLower(filepath.Ext(file)); kind == ".json" || kind == ".jsonl" {
			files = append(files, file)
		}
		return nil
	})
	return files, err
}
