package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const barCells = 16

// A progressBar keeps one line of a terminal up to date. A nil one does nothing.
type progressBar struct {
	terminal   *os.File
	start      time.Time
	first, end uint64
	txs, drawn int // drawn is the length of the line on the screen
}

func newProgressBar(w io.Writer, first, end uint64) *progressBar {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	bar := &progressBar{terminal: file, start: time.Now(), first: first, end: end}
	bar.advance(first, 0)
	return bar
}

// advance shows that the blocks below next are done, with txs more transactions.
func (p *progressBar) advance(next uint64, txs int) {
	if p == nil {
		return
	}
	p.txs += txs
	line := p.line(next, time.Since(p.start))
	if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprintf(p.terminal, "\r%-*s", p.drawn, line)
	p.drawn = len(line)
}

func (p *progressBar) line(next uint64, elapsed time.Duration) string {
	end := max(p.end, next) // the chain grows meanwhile
	done := float64(next-p.first) / float64(max(end-p.first, 1))
	line := fmt.Sprintf("[%-*s] %3d%%  %d/%d", barCells, strings.Repeat("#", int(done*barCells)), int(100*done), next, end)
	if done == 0 {
		return line
	}
	left := time.Duration(float64(elapsed) * (1 - done) / done).Round(time.Second)
	return fmt.Sprintf("%s  %.0f tx/s  %v left", line, float64(p.txs)/elapsed.Seconds(), left)
}

func (p *progressBar) erase() {
	if p != nil && p.drawn > 0 {
		fmt.Fprintf(p.terminal, "\r%*s\r", p.drawn, "")
		p.drawn = 0
	}
}
