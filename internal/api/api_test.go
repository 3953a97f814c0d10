package api

import (
	"flag"
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/starkgpu/starkgpu/internal/devicetest/need"
)

const module, listing = "github.com/starkgpu/starkgpu", "api.txt"

var update = flag.Bool("update", false, "add what is newly exported to "+listing)

func goList(t *testing.T, args ...string) []string {
	if _, err := exec.LookPath("go"); err != nil {
		need.Missing(t, "go", err)
	}
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return linesOf(output)
}

func linesOf(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

// offered reports whether a package is for importers.
func offered(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(folder string) bool {
		return folder == "internal" || folder == "kernels" || folder == "examples"
	})
}

func exported(t *testing.T) (lines []string) {
	paths := goList(t, "-e", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, module+"/...")
	paths = slices.DeleteFunc(paths, func(path string) bool { return !offered(path) })
	compiled := map[string]string{}
	for _, pair := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}}={{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(pair, "=")
		compiled[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range paths {
		pkg, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, features(pkg)...)
	}
	slices.Sort(lines)
	return lines
}

func TestAPIOnlyGrows(t *testing.T) {
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised, present := linesOf(text), exported(t)
	for _, line := range promised {
		if !slices.Contains(present, line) {
			t.Errorf("removed or changed, which breaks importers: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(listing, []byte(strings.Join(present, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range present {
		if !slices.Contains(promised, line) {
			t.Errorf("new, and to be kept for good once -update lists it: %s", line)
		}
	}
}
