package plugin

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// Blame says what a call had to do with a crash.
type Blame int

// Degrees of blame.
const (
	// Bystander: the call was not sent, or the trace shows another sort of call.
	Bystander Blame = iota
	// Unclear: the process was killed from outside, perhaps for the memory that this call took.
	Unclear
	// Suspect: the process has ended itself, and this call may be the cause, as may others.
	Suspect
	// Culprit: no other fits.
	Culprit
)

// A CrashError means that the plugin's process died under a call.
type CrashError struct {
	Blame Blame
	// Sent is set if the call may have reached the plugin.
	Sent bool
	// trace is the top of the stack, if the plugin printed one. Only a culprit's has
	// the panic's own text, which may quote its resource.
	trace string
}

func (e *CrashError) Error() string {
	if e.trace == "" {
		return "the Terraform provider crashed or was killed, and left no trace"
	}
	return "the Terraform provider crashed: " + e.trace
}

const (
	// Go prints a hundred frames of a goroutine at most, on two lines each.
	maxTraceLines = 256
	shownFrames   = 3
	// exitWait is how long a dying process gets to finish printing.
	exitWait = 2 * time.Second
)

// A trace collects what a Go program prints when it panics, up to the end of the first stack.
type trace struct {
	mu             sync.Mutex
	lines          []string
	inStack, ended bool
}

// add reports whether the process is crashing.
func (t *trace) add(line string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lines) == 0 && !strings.HasPrefix(line, "panic: ") && !strings.HasPrefix(line, "fatal error: ") {
		return false
	}
	t.ended = t.ended || t.inStack && line == "" || len(t.lines) == maxTraceLines
	if t.inStack = t.inStack || strings.HasPrefix(line, "goroutine "); !t.ended {
		t.lines = append(t.lines, line)
	}
	return true
}

// A crash is what is known of a process that has died.
type crash struct {
	// reason is the first line of its trace, and frames the innermost of the plugin's functions.
	reason string
	frames []string
	// method is the call that the stack belongs to, if it shows one.
	method protocol.Method
	// calls counts those that were under way.
	calls map[protocol.Method]int
	// exited is set if the process has given an exit status, as after log.Fatal, and was not killed.
	exited bool
}

func (t *trace) crash(version int, calls map[protocol.Method]int) crash {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := crash{calls: calls}
	if len(t.lines) == 0 {
		return c
	}
	c.reason = t.lines[0]
	stack := t.lines[slices.IndexFunc(t.lines, func(line string) bool { return strings.HasPrefix(line, "goroutine ") })+1:]
	// Each frame is a line with the function and its arguments, and an indented one with the file.
	for i := 0; t.inStack && i+1 < len(stack); i++ {
		end, place := strings.LastIndexByte(stack[i], '('), strings.Fields(stack[i+1])
		if end < 0 || len(place) == 0 || !strings.HasPrefix(stack[i+1], "\t") {
			continue
		}
		function := path.Base(stack[i][:end])
		if len(c.frames) < shownFrames && function != "panic" && !strings.HasPrefix(function, "runtime.") {
			c.frames = append(c.frames, function+" ("+path.Base(place[0])+")")
		}
		for m := range calls {
			if strings.HasSuffix(function, "._Provider_"+path.Base(m.Path(version))+"_Handler") {
				c.method = m
			}
		}
	}
	return c
}

// blame judges a call that was under way. solo is set if the process had a [Config.Solo]. Several
// callers may have given the same one, and must not be told the text of each other's panics.
func (c crash) blame(m protocol.Method, solo bool) Blame {
	underWay := 0
	for _, n := range c.calls {
		underWay += n
	}
	switch {
	case solo && underWay == 1:
		return Culprit
	case c.reason == "" && !c.exited:
		return Unclear
	case c.method != "" && c.method != m:
		return Bystander
	case c.method == m && c.calls[m] == 1:
		return Culprit
	}
	return Suspect
}

func (c crash) error(b Blame, sent bool) *CrashError {
	var parts []string
	if b == Culprit && c.reason != "" {
		parts = append(parts, c.reason)
	} else if c.reason != "" {
		parts = append(parts, "a panic")
	}
	if len(c.frames) > 0 {
		parts = append(parts, "in "+strings.Join(c.frames, ", from "))
	}
	return &CrashError{Blame: b, Sent: sent, trace: strings.Join(parts, ", ")}
}
