// Package wasm has what it takes to put a Go program in a page.
package wasm

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Go returns a go command that targets the browser.
func Go(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	return cmd
}

// Serve returns a site that has the file program as /program.wasm, and /wasm_exec.js. That
// comes from GOROOT, since it must be of the toolchain that built the program.
func Serve(ctx context.Context, program string) (*http.ServeMux, error) {
	root, err := Go(ctx, "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOROOT: %w", err)
	}
	site := http.NewServeMux()
	for route, file := range map[string]string{
		"GET /program.wasm": program,
		"GET /wasm_exec.js": filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"),
	} {
		site.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
	}
	return site, nil
}
