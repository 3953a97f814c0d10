// Command web builds the program in the demo folder for WebAssembly, and serves a page that runs it.
// Start it within the module, with the go command on the path.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/starkgpu/starkgpu/internal/wasm"
)

const demo = "github.com/starkgpu/starkgpu/examples/web/demo"

//go:embed static
var static embed.FS

func main() {
	port := flag.Int("port", 0, "the port on 127.0.0.1 (default: any free one)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := serve(ctx, *port); err != nil {
		fmt.Fprintln(os.Stderr, "web:", err)
		os.Exit(1)
	}
}

func serve(ctx context.Context, port int) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	defer listener.Close()
	dir, err := os.MkdirTemp("", "starkgpu-web")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Println("Building the demo for WebAssembly.")
	site, err := build(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Printf("Open http://%s/ in a browser. Ctrl-C stops the server.\n", listener.Addr())
	server := &http.Server{Handler: site, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// build compiles the demo into dir, and returns the site that runs it.
func build(ctx context.Context, dir string) (http.Handler, error) {
	program := filepath.Join(dir, "demo.wasm")
	if output, err := wasm.Go(ctx, "build", "-o", program, demo).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build %s: %w\n%s", demo, err, output)
	}
	site, err := wasm.Serve(ctx, program)
	if err != nil {
		return nil, err
	}
	files, err := fs.Sub(static, "static")
	if err != nil {
		return nil, err
	}
	site.Handle("GET /", http.FileServerFS(files))
	return site, nil
}
