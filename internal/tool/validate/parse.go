package validate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/text/yamlfault"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

// Each document is read twice. Its values come from the decoder that kubectl
// uses, to which an unquoted `no` is false. That one keeps no positions, so they
// come from a second.

// parse returns the objects in a file, and the faults in its syntax.
func parse(documents []manifest.Document) (objects []*object, faults []Finding) {
	for _, d := range documents {
		content, err := d.Decode(false)
		if err != nil {
			if fault := jsonFault(documents); fault != nil {
				return nil, []Finding{*fault}
			}
			faults = append(faults, Finding{File: d.File, Line: err.Line, Column: err.Column, Stage: StageSyntax, Message: err.Message})
			continue
		}
		root := positions(d)
		for _, item := range manifest.Items(content) {
			if item.Object != nil {
				objects = append(objects, root.child(item.Path, item.Object))
			}
		}
	}
	return objects, faults
}

// jsonFault says why a file is not the JSON that its name promises, or returns nil.
func jsonFault(documents []manifest.Document) *Finding {
	d := documents[max(slices.IndexFunc(documents, func(d manifest.Document) bool { return !d.IsJSON }), 0)]
	err := json.NewDecoder(bytes.NewReader(d.Text)).Decode(new(json.RawMessage))
	if err == nil || !strings.HasSuffix(strings.ToLower(d.File), ".json") {
		return nil
	}
	offset := len(bytes.TrimRight(d.Text, " \t\n"))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = int(syntax.Offset) - 1
	}
	line, column := textfile.Locate(d.Text, offset)
	message := cmp.Or(yamlfault.NotJSON(d.Text[max(offset, 0):]), err.Error())
	return &Finding{File: d.File, Line: d.Offset + line, Column: column, Stage: StageSyntax, Message: "invalid JSON: " + message}
}

// positions returns a document's place in its file.
func positions(d manifest.Document) *object {
	o := &object{file: d.File, offset: d.Offset, node: &yaml.Node{Line: 1, Column: 1}}
	// Some of JSON's escapes are not YAML's. Positions need none of them.
	text := d.Text
	if d.IsJSON {
		text = jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte { return bytes.Repeat([]byte("_"), len(escape)) })
	}
	var tree yaml.Node
	if yaml.Unmarshal(text, &tree) == nil && len(tree.Content) == 1 {
		o.node = tree.Content[0]
	}
	return o
}

var jsonEscape = regexp.MustCompile(`\\(\\|/|u[dD][89a-fA-F][0-9a-fA-F]{2})`)

const (
	stdinPath    = "-"
	maxFileBytes = 256 << 20
)

// expand replaces each folder by the manifests in it, and lists no file twice.
func expand(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := []string{path}, error(nil)
		if path != stdinPath {
			found, err = manifest.Find(path)
		}
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no .yaml, .yml or .json file", path)
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func read(path string, stdin io.Reader) ([]manifest.Document, error) {
	if path == stdinPath {
		return manifest.Read("<stdin>", stdin, maxFileBytes)
	}
	return manifest.ReadFile(path, maxFileBytes)
}
