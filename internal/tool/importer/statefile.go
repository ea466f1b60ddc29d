package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf"
)

const (
	stateVersion  = 4
	maxStateBytes = 1 << 30
)

// A stateFile is what Terraform, from 0.12 on, and OpenTofu store.
// terraform-json reads only what `show` prints, which lacks the private data.
type stateFile struct {
	Version   int             `json:"version"`
	Serial    uint64          `json:"serial"`
	Lineage   string          `json:"lineage"`
	Resources []stateResource `json:"resources"`

	// These tell the files that are mistaken for state.
	FormatVersion string          `json:"format_version"`
	EncryptedData json.RawMessage `json:"encrypted_data"`
	Backend       json.RawMessage `json:"backend"`
}

type stateResource struct {
	Module    string          `json:"module"`
	Mode      string          `json:"mode"`
	Type      string          `json:"type"`
	Name      string          `json:"name"`
	Provider  string          `json:"provider"`
	Instances []stateInstance `json:"instances"`
}

type stateInstance struct {
	IndexKey json.RawMessage `json:"index_key"`
	Status   string          `json:"status"`
	Deposed  string          `json:"deposed"`
	// Provider is set where OpenTofu's for_each gives instances providers of their own.
	Provider string `json:"provider"`

	SchemaVersion   int64           `json:"schema_version"`
	Attributes      json.RawMessage `json:"attributes"`
	Sensitive       [][]stateStep   `json:"sensitive_attributes"`
	Private         []byte          `json:"private"`
	Identity        json.RawMessage `json:"identity"`
	IdentityVersion int64           `json:"identity_schema_version"`
	// Dependencies are addresses without any index.
	Dependencies []string `json:"dependencies"`

	// These are all that state keeps of a lifecycle block. SkipDestroy is OpenTofu's
	// destroy = false, from 1.12 on. CreateBeforeDestroy also spreads to dependencies.
	SkipDestroy         bool `json:"skip_destroy"`
	CreateBeforeDestroy bool `json:"create_before_destroy"`
}

// A stateStep holds the name of an attribute, or an index with its type.
type stateStep struct {
	Value json.RawMessage `json:"value"`
}

func readState(r io.Reader) (*stateFile, error) {
	text, err := textfile.Read(r, maxStateBytes)
	if err != nil {
		return nil, err
	}
	const pull = "give it the output of `tofu state pull` or `terraform state pull`"
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty; " + pull)
	}
	var s stateFile
	err = json.Unmarshal(text, &s)
	// The decoder's own errors may quote the text, which holds secrets.
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line, column := textfile.Locate(text, int(syntax.Offset)-1)
		return nil, fmt.Errorf("it is not valid JSON at line %d, column %d; %s", line, column, pull)
	}
	switch mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err); {
	case s.EncryptedData != nil:
		return nil, errors.New("the state is encrypted; give it the output of `tofu state pull`, which is not")
	case s.FormatVersion != "":
		return nil, errors.New("this is the output of `show -json`, which lacks a part of the state; " + pull)
	case s.Backend != nil:
		return nil, errors.New("this file only says where a backend keeps the state; " + pull)
	case s.Version == 0:
		return nil, errors.New("this is not a Terraform state file; " + pull)
	case s.Version != stateVersion:
		return nil, fmt.Errorf("the state has format %d, and only format %d is read, which Terraform has written since 0.12", s.Version, stateVersion)
	case mismatch != nil:
		return nil, fmt.Errorf("the state is damaged: %s has the wrong type", mismatch.Field)
	case err != nil:
		return nil, fmt.Errorf("the state is damaged: %w", err)
	}
	return &s, nil
}

// address returns an instance's address as Terraform prints it.
func (r stateResource) address(i stateInstance) string {
	address := r.Type + "." + r.Name
	if r.Mode == "data" {
		address = "data." + address
	}
	if r.Module != "" {
		address = r.Module + "." + address
	}
	switch key, _ := tf.DecodeJSON(i.IndexKey); key := key.(type) {
	case string:
		address += "[" + strconv.Quote(key) + "]"
	case json.Number:
		address += "[" + key.String() + "]"
	}
	return address
}

var (
	indexPattern    = regexp.MustCompile(`\[("(?:[^"\\]|\\.)*"|\d+)\]`)
	providerPattern = regexp.MustCompile(`^(?:(module\..+?)\.)?provider(?:\["([^"]+)"\]|\.([^.]+))(?:\.(.+))?$`)
)

// withoutIndexes returns the address by which dependencies name an instance.
func withoutIndexes(address string) string { return indexPattern.ReplaceAllString(address, "") }

// A providerAddress names a provider block.
type providerAddress struct {
	module, alias string
	// source is HOST/NAMESPACE/TYPE. Terraform 0.12 wrote only the type.
	source string
}

func (r stateResource) provider(i stateInstance) (providerAddress, bool) {
	match := providerPattern.FindStringSubmatch(cmp.Or(i.Provider, r.Provider))
	if match == nil {
		return providerAddress{}, false
	}
	source := strings.TrimPrefix(match[2]+match[3], "registry.terraform.io/-/")
	return providerAddress{module: match[1], source: source, alias: match[4]}, true
}

// sensitivePaths returns the places that Terraform has marked. A path into a set
// ends at the set, whose elements have no index.
func (i stateInstance) sensitivePaths() []tf.Path {
	paths := make([]tf.Path, len(i.Sensitive))
	for n, steps := range i.Sensitive {
		for _, step := range steps {
			value, _ := tf.DecodeJSON(step.Value)
			if index, ok := value.(tf.Object); ok {
				value = index["value"]
			}
			if name, ok := value.(string); ok {
				paths[n] = paths[n].Member(name)
			} else if index, err := strconv.Atoi(convert.Display(value)); err == nil && index >= 0 {
				paths[n] = paths[n].Element(index)
			} else {
				break
			}
		}
	}
	return paths
}
