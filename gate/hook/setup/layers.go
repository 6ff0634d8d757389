package setup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// layer is a file of settings that a session in the working directory may read.
type layer struct {
	path    string
	managed bool
}

func (t *Target) allLayers() (all []layer) {
	dirs := append([]string{t.dir}, t.projectDirs()...)
	for _, name := range t.layers {
		if filepath.IsAbs(name) {
			paths, _ := filepath.Glob(name)
			for _, path := range paths {
				all = append(all, layer{path, true})
			}
		} else if name != "" {
			for _, dir := range dirs {
				all = append(all, layer{filepath.Join(dir, name), false})
			}
		}
	}
	return all
}

// projectDirs returns the runtime's folder here and in each directory up to the repository's top.
func (t *Target) projectDirs() (dirs []string) {
	dir, err := os.Getwd()
	for ; err == nil && dir != "/" && dir != filepath.Clean(os.Getenv("HOME")); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Join(dir, t.usual))
		if _, absent := os.Lstat(filepath.Join(dir, ".git")); absent == nil {
			break
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == t.dir })
}

func (t *Target) readLayer(path string) (value, error) {
	f, err := readFile(path)
	if err != nil {
		return value{}, err
	} else if filepath.Ext(path) != ".toml" {
		return t.decode(f)
	}
	var data map[string]any
	err = toml.Unmarshal(f.text, &data)
	return document(data), err
}
