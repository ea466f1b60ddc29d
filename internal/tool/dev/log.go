package dev

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
)

// A logPrinter shows the lines of the provider's JSON log that concern an author.
// The file keeps all of them.
type logPrinter struct {
	out     io.Writer
	partial []byte
}

// Write never fails, or a closed terminal would cut off the provider's log file too.
func (l *logPrinter) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	for {
		line, rest, complete := bytes.Cut(l.partial, []byte("\n"))
		if !complete {
			return len(p), nil
		}
		l.print(line)
		l.partial = rest
	}
}

func (l *logPrinter) print(line []byte) {
	var entry struct {
		Level, Msg, Error, Resource string
		Paths                       []string
	}
	if json.Unmarshal(line, &entry) != nil {
		fmt.Fprintf(l.out, "%s provider: %s\n", time.Now().Format(time.TimeOnly), line)
		return
	}
	if entry.Resource == "" && entry.Level == "info" {
		return // The controllers are starting or stopping.
	}
	text := entry.Msg
	if detail := cmp.Or(entry.Error, strings.Join(entry.Paths, ", ")); detail != "" {
		text += ": " + detail
	}
	fmt.Fprintf(l.out, "%s %s: %s\n", time.Now().Format(time.TimeOnly), cmp.Or(entry.Resource, "provider"), text)
}
