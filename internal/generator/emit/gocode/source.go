package gocode

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
)

// A source is a file of structs or of their deep copies, written as gofmt would leave it. Such
// files are most of the generated Go, and formatting them would take a third of a run's time.
type source struct {
	// folder is the file's package, and shared the import path of its shared types.
	folder, shared string
	imports        map[string]bool
	body           *bytes.Buffer
	err            error
}

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (e groupEmitter) newSource(folder string) *source {
	body := bodies.Get().(*bytes.Buffer) // Nothing else is put there.
	body.Reset()
	return &source{folder: path.Join(e.importPath, folder), shared: e.sharedPackage(), imports: map[string]bool{}, body: body}
}

// A field is one line of a struct, under its comments. An embedded one has no name.
type field struct {
	name, goType, json string
	comments           []string
	// apart puts a blank line before it, unless it is the first.
	apart bool
}

func (f *source) importName(pkg string) string {
	if pkg == f.shared {
		return sharedFolder
	}
	return cmp.Or(importNames[pkg], pkg)
}

// qualified returns what a type is called in this file, and imports its package.
func (f *source) qualified(pkg, name string) string {
	if pkg == "" || pkg == f.folder {
		return name
	}
	f.imports[pkg] = true
	return f.importName(pkg) + "." + name
}

func (f *source) line(parts ...string) {
	for _, part := range parts {
		f.body.WriteString(part)
	}
	f.body.WriteByte('\n')
}

func (f *source) comment(indent, text string) {
	f.line(indent, "// ", strings.ReplaceAll(text, "\n", " "))
}

// declare writes a struct, with a blank line before its comments.
func (f *source) declare(name string, fields []field, comments ...string) {
	f.checkName(name)
	for _, each := range fields {
		if each.name != "" {
			f.checkName(each.name)
		}
	}
	f.line()
	for _, text := range comments {
		f.comment("", text)
	}
	if len(fields) == 0 {
		f.line("type ", name, " struct{}")
		return
	}
	f.line("type ", name, " struct {")
	for start := 0; start < len(fields); {
		end := start + 1
		for end < len(fields) && !fields[end].apart && len(fields[end].comments) == 0 {
			end++
		}
		if start > 0 && fields[start].apart {
			f.line()
		}
		for _, text := range fields[start].comments {
			f.comment("\t", text)
		}
		f.align(fields[start:end])
		start = end
	}
	f.line("}")
}

func (f *source) checkName(name string) {
	if !token.IsIdentifier(name) {
		f.err = fmt.Errorf("%q cannot be a name in Go", name)
	}
}

// align writes fields that have no other line between them, in columns.
func (f *source) align(fields []field) {
	if len(fields) == 1 {
		f.line("\t", fields[0].cells(" "))
		return
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 1, ' ', 0)
	for _, each := range fields {
		fmt.Fprintln(columns, each.cells("\t"))
	}
	_ = columns.Flush() // A builder does not fail.
	for text := range strings.Lines(aligned.String()) {
		f.body.WriteString("\t" + text)
	}
}

func (f field) cells(between string) string {
	tag := "json:" + strconv.Quote(f.json)
	if strconv.CanBackquote(tag) {
		tag = "`" + tag + "`"
	} else {
		tag = strconv.Quote(tag)
	}
	if f.name == "" {
		return f.goType + between + tag
	}
	return f.name + between + f.goType + between + tag
}

// render ends the file and returns it, with the [header] for those build tags.
func (f *source) render(unless ...string) ([]byte, error) {
	defer bodies.Put(f.body)
	var specs []string
	for _, pkg := range slices.Sorted(maps.Keys(f.imports)) {
		spec := strconv.Quote(pkg)
		if name := f.importName(pkg); name != path.Base(pkg) {
			spec = name + " " + spec
		}
		specs = append(specs, spec)
	}
	head := header(unless...) + "\n\npackage " + path.Base(f.folder) + "\n"
	if len(specs) == 1 {
		head += "\nimport " + specs[0] + "\n"
	} else if len(specs) > 1 {
		head += "\nimport (\n\t" + strings.Join(specs, "\n\t") + "\n)\n"
	}
	return slices.Concat([]byte(head), f.body.Bytes()), f.err
}
