package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

const (
	barWidth  = 30
	eraseLine = "\r\x1b[K"
)

// progressBar redraws one line of standard error, if that is a terminal.
type progressBar struct {
	out     io.Writer
	percent int
}

// newProgressBar shows the label until the first update.
func newProgressBar(label string) *progressBar {
	bar := &progressBar{out: io.Discard, percent: -1}
	if term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		bar.out = os.Stderr
	}
	bar.announce(label)
	return bar
}

// announce shows a step whose length is not known.
func (b *progressBar) announce(label string) {
	fmt.Fprint(b.out, eraseLine, label, "...")
}

// update shows how far the generator is.
func (b *progressBar) update(done, total int) {
	b.draw("Generating", int64(done), int64(total))
}

func (b *progressBar) draw(label string, done, total int64) {
	percent := int(min(100*done/max(total, 1), 100))
	if percent <= b.percent {
		return
	}
	b.percent = percent
	fmt.Fprintf(b.out, "%s%s [%-*s] %3d%%", eraseLine, label, barWidth, strings.Repeat("=", barWidth*percent/100), percent)
}

func (b *progressBar) clear() {
	fmt.Fprint(b.out, eraseLine)
}

// Write prints lines that stay, also where there is no terminal.
func (b *progressBar) Write(p []byte) (int, error) {
	b.clear()
	return os.Stderr.Write(p)
}
