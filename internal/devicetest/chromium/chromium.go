// Package chromium drives one tab of headless Chromium, for tests, over the DevTools protocol.
package chromium

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// WebGPU is the flag without which headless Chromium has no adapter.
const WebGPU = "--enable-unsafe-webgpu"

const program = "chromium"

// Tab is a browser with one tab. One goroutine uses it.
type Tab struct {
	process  *exec.Cmd
	profile  string
	stderr   bytes.Buffer
	requests *os.File
	replies  *os.File
	reader   *bufio.Reader
	console  io.Writer
	session  string
	lastID   int
}

// Open starts a browser, which ends with ctx, and loads url. What the page logs goes to console.
func Open(ctx context.Context, url string, console io.Writer, flags ...string) (*Tab, error) {
	t := &Tab{console: console}
	if err := t.start(ctx, flags); err != nil {
		return nil, errors.Join(err, os.RemoveAll(t.profile))
	}
	if err := t.load(url); err != nil {
		closed := t.Close()
		return nil, errors.Join(fmt.Errorf("%w\n%s", err, &t.stderr), closed)
	}
	return t, nil
}

func (t *Tab) start(ctx context.Context, flags []string) (err error) {
	if t.profile, err = os.MkdirTemp("", "chromium"); err != nil {
		return err
	}
	flags = append([]string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + t.profile, "--no-first-run",
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-gpu-watchdog", // a software adapter on a busy machine looks like a hung one
	}, flags...)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // or it refuses to start
	}
	var theirs [2]*os.File
	if theirs[0], t.requests, err = os.Pipe(); err != nil {
		return err
	}
	defer theirs[0].Close()
	if t.replies, theirs[1], err = os.Pipe(); err != nil {
		return err
	}
	defer theirs[1].Close()
	t.reader = bufio.NewReader(t.replies)
	t.process = exec.CommandContext(ctx, program, flags...)
	t.process.ExtraFiles, t.process.Stderr, t.process.WaitDelay = theirs[:], &t.stderr, time.Minute
	return t.process.Start()
}

func (t *Tab) load(url string) error {
	var tab struct{ TargetID, SessionID, ErrorText string }
	if err := t.call("Target.createTarget", object{"url": "about:blank"}, &tab); err != nil {
		return err
	}
	if err := t.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab); err != nil {
		return err
	}
	t.session = tab.SessionID
	if err := t.call("Runtime.enable", object{}, &tab); err != nil {
		return err
	}
	if err := t.call("Page.navigate", object{"url": url}, &tab); err != nil {
		return err
	}
	if tab.ErrorText != "" {
		return fmt.Errorf("loading %s: %s", url, tab.ErrorText)
	}
	return t.Call(nil, `() => document.readyState === "complete" || new Promise((loaded) => addEventListener("load", () => loaded()))`)
}

// Call calls a JavaScript function, given as text, awaits it, and decodes its value into result, unless that is nil.
func (t *Tab) Call(result any, function string, args ...any) error {
	arguments, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails *exception
	}
	reply.Result.Value = result
	expression := fmt.Sprintf("(%s)(...%s)", function, arguments)
	if err := t.call("Runtime.evaluate", object{"expression": expression, "awaitPromise": true, "returnByValue": true}, &reply); err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return reply.ExceptionDetails
	}
	return nil
}

// Screenshot returns a PNG of the whole page.
func (t *Tab) Screenshot() ([]byte, error) {
	var reply struct{ Data []byte }
	err := t.call("Page.captureScreenshot", object{"captureBeyondViewport": true}, &reply)
	return reply.Data, err
}

// Close ends the browser, and removes its profile.
func (t *Tab) Close() error {
	t.requests.Close()   // which is its signal to quit
	_ = t.process.Wait() // if it has failed, a call has said so
	t.replies.Close()
	return os.RemoveAll(t.profile)
}
