package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// layer is a file of settings that a session in the working directory may read.
type layer struct {
	path             string
	managed, project bool
}

func (t *Target) allLayers() (all []layer) {
	dirs := append([]string{t.dir}, t.projectDirs()...)
	for _, name := range t.layers {
		if filepath.IsAbs(name) {
			paths, _ := filepath.Glob(name)
			for _, path := range paths {
				all = append(all, layer{path: path, managed: true})
			}
		} else if name != "" {
			for _, dir := range dirs {
				all = append(all, layer{path: filepath.Join(dir, name), project: dir != t.dir})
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
	if filepath.Base(path) == ".env" {
		return variables(f), nil
	} else if err != nil {
		return value{}, err
	} else if filepath.Ext(path) != ".toml" {
		return t.decode(f)
	}
	var data map[string]any
	err = toml.Unmarshal(f.text, &data)
	return document(data), err
}

// variables gives the names that a .env file sets, as the env of a settings file. A folder of that name sets none.
func variables(f *file) value {
	env := map[string]any{}
	if f != nil {
		for line := range strings.Lines(string(f.text)) {
			words := strings.Fields(line[:max(strings.IndexAny(line, "=:"), 0)])
			if len(words) == 1 || len(words) == 2 && words[0] == "export" {
				env[words[len(words)-1]] = ""
			}
		}
	}
	return document(map[string]any{"env": env})
}
