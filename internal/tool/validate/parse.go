package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/text/textfile"
)

// Each document is read twice. Its values come from the decoder that kubectl
// uses, to which an unquoted `no` is false. That one keeps no positions, so they
// come from a second.

// A document is a part of a file.
type document struct {
	file string
	text []byte
	// offset is the number of lines before it.
	offset int
	isJSON bool
}

// parse returns the objects in a file, and the faults in its syntax.
func parse(file string, text []byte) (objects []*object, faults []Finding) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	documents, jsonErr := splitJSON(file, text)
	if documents == nil {
		documents = splitYAML(file, text)
	}
	for _, d := range documents {
		root, err := d.decode()
		switch {
		case err == nil:
			objects = append(objects, root.flatten()...)
		case jsonErr != nil && strings.HasSuffix(strings.ToLower(file), ".json"):
			return nil, []Finding{*jsonErr}
		default:
			faults = append(faults, d.syntaxFault(err))
		}
	}
	return objects, faults
}

// splitJSON returns the values in a stream of JSON, or why it is none. It may yet be YAML.
func splitJSON(file string, text []byte) ([]document, *Finding) {
	var documents []document
	lines, counted := 0, 0
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			offset := len(bytes.TrimSpace(text))
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = int(syntax.Offset) - 1
			}
			line, column := textfile.Locate(text, offset)
			return nil, &Finding{File: file, Line: line, Column: column, Stage: StageSyntax, Message: "invalid JSON: " + err.Error()}
		}
		start := int(decoder.InputOffset()) - len(raw)
		lines, counted = lines+bytes.Count(text[counted:start], []byte("\n")), start
		documents = append(documents, document{file: file, text: raw, offset: lines, isJSON: true})
	}
}

var separator = regexp.MustCompile(`(?m)^---(?:[ \t]|$)`)

// splitYAML cuts before each separator, so that a fault in one document hides no other.
func splitYAML(file string, text []byte) []document {
	var documents []document
	start, offset := 0, 0
	for _, match := range append(separator.FindAllIndex(text, -1), []int{len(text)}) {
		part := text[start:match[0]]
		if !bytes.HasPrefix(part, []byte("%")) { // A directive belongs to no object.
			documents = append(documents, document{file: file, text: part, offset: offset})
		}
		start, offset = match[0], offset+bytes.Count(part, []byte("\n"))
	}
	return documents
}

func (d document) decode() (*object, error) {
	data := d.text
	if !d.isJSON {
		var err error
		if data, err = kyaml.YAMLToJSON(d.text); err != nil {
			return nil, err
		}
	}
	o := &object{file: d.file, offset: d.offset, node: &yaml.Node{Line: 1, Column: 1}}
	if err := kjson.Unmarshal(data, &o.content); err != nil {
		return nil, err
	}
	// Some of JSON's escapes are not YAML's. Positions need none of them.
	text := d.text
	if d.isJSON {
		text = jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte { return bytes.Repeat([]byte("_"), len(escape)) })
	}
	var tree yaml.Node
	if yaml.Unmarshal(text, &tree) == nil && len(tree.Content) == 1 {
		o.node = tree.Content[0]
	}
	o.value, _ = o.content.(map[string]any)
	return o, nil
}

var (
	jsonEscape = regexp.MustCompile(`\\(\\|/|u[dD][89a-fA-F][0-9a-fA-F]{2})`)
	yamlError  = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(?s)(.*)`)
	// The decoder counts lines from 0 in its parser's errors, and from 1 in its scanner's.
	parserError = regexp.MustCompile(`^(?:did not find expected (?:key|node content|'[,-]'|<)|found undefined tag handle)`)
)

func (d document) syntaxFault(err error) Finding {
	match := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	if parserError.MatchString(match[2]) {
		line++
	}
	// What is left open is found only past the end.
	line = min(line, bytes.Count(bytes.TrimRight(d.text, " \t\n"), []byte("\n"))+1)
	message := "invalid YAML: " + strings.Join(strings.Fields(match[2]), " ")
	if bytes.Contains(d.text, []byte("{{")) {
		message += "; if this is a template, render it first"
	}
	return Finding{File: d.file, Line: d.offset + max(line, 1), Column: 1, Stage: StageSyntax, Message: message}
}

// flatten returns the object itself, or the items of a list.
func (o *object) flatten() []*object {
	items, bare := o.content.([]any)
	prefix := ""
	if !bare {
		var listed bool
		if items, listed = o.value["items"].([]any); !listed {
			if o.value == nil {
				return nil
			}
			return []*object{o}
		}
		prefix = "items"
	}
	var objects []*object
	for i, item := range items {
		child := o.child(fmt.Sprintf("%s[%d]", prefix, i), item)
		// The items of a typed list, as the API server prints one, may leave out their type.
		if kind := strings.TrimSuffix(textAt(o.value, "kind"), "List"); kind != "" && child.value != nil && child.value["kind"] == nil && child.value["apiVersion"] == nil {
			child.value["kind"], child.value["apiVersion"] = kind, o.value["apiVersion"]
		}
		objects = append(objects, child.flatten()...)
	}
	return objects
}
