package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/text/textfile"
)

// Limits on the input. For scale, AWS 6.46.0 is 19 MB and 14 levels deep.
const (
	maxBytes  = 256 << 20
	maxDepth  = 64
	maxFields = 2_000_000
)

// ErrLimit is the cause of the error for a schema that is too large or too deep.
var ErrLimit = errors.New("the schema is over a limit")

const howToDump = "make one with `tofu providers schema -json`"

// Load is [Read] for a file.
func Load(path, source string) (*Provider, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema: %w", err)
	}
	defer file.Close()
	provider, err := Read(file, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return provider, nil
}

// Read decodes the output of `terraform providers schema -json`, or of [Write].
// It may be in any Unicode encoding, and compressed with gzip.
//
// The source, such as hashicorp/aws, picks one of the providers in the input,
// whichever public registry it came from. It may be empty if there is only one.
func Read(r io.Reader, source string) (*Provider, error) {
	text, err := textfile.Read(r, maxBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("%w: it is larger than %d MiB", ErrLimit, maxBytes>>20)
	} else if err != nil {
		return nil, err
	}
	var doc documentJSON
	if err := json.Unmarshal(text, &doc); err != nil {
		return nil, explainJSON(text, err)
	}
	if len(doc.Providers) == 0 {
		return nil, explainEmpty(text)
	}
	if major, _, _ := strings.Cut(doc.FormatVersion, "."); major != "" && major != "0" && major != "1" {
		return nil, fmt.Errorf("format_version %q is newer than this Jetway reads, which is 1.x", doc.FormatVersion)
	}
	address, err := pick(slices.Sorted(maps.Keys(doc.Providers)), source)
	if err != nil {
		return nil, err
	}
	return build(address, doc.Providers[address])
}

// pick returns the address that source means.
func pick(addresses []string, source string) (string, error) {
	held := strings.Join(addresses, ", ")
	if source == "" {
		if len(addresses) > 1 {
			return "", fmt.Errorf("the schema holds several providers, so name one of them: %s", held)
		}
		return addresses[0], nil
	}
	source = strings.ToLower(source)
	short := withoutPublicHost(source)
	matchers := []func(address string) bool{
		func(address string) bool { return address == source },
		func(address string) bool { return withoutPublicHost(address) == short },
		// Terraform 0.12 keyed providers by their type alone.
		func(address string) bool { return address == short[strings.LastIndexByte(short, '/')+1:] },
	}
	for _, matches := range matchers {
		for _, address := range addresses {
			if matches(strings.ToLower(address)) {
				return address, nil
			}
		}
	}
	return "", fmt.Errorf("the schema has no provider %s; it holds %s", source, held)
}

func withoutPublicHost(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "registry.terraform.io/"), "registry.opentofu.org/")
}

func explainJSON(text []byte, err error) error {
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 {
		return errors.New("the schema is empty; " + howToDump)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("this is a JSON %s, not a provider schema; %s", mismatch.Value, howToDump)
		}
		line, column := textfile.Locate(text, int(mismatch.Offset)-1)
		key := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return fmt.Errorf("line %d, column %d: unexpected %s in %q", line, column, mismatch.Value, key)
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	line, column := textfile.Locate(text, int(syntax.Offset)-1)
	switch message := syntax.Error(); {
	case strings.Contains(message, "exceeded max depth"):
		return errTooDeep
	case trimmed[0] != '{':
		first, _, _ := bytes.Cut(trimmed, []byte("\n"))
		return fmt.Errorf("the schema must be JSON, but starts with %.60q; %s", bytes.TrimSpace(first), howToDump)
	case strings.Contains(message, "unexpected end"):
		return fmt.Errorf("the JSON is cut short at line %d, column %d", line, column)
	case strings.Contains(message, "after top-level value"):
		return fmt.Errorf("line %d, column %d: more text follows the schema; keep one JSON document in the file", line, column)
	default:
		return fmt.Errorf("line %d, column %d: invalid JSON: %w", line, column, err)
	}
}

// explainEmpty says why a JSON document holds no provider.
func explainEmpty(text []byte) error {
	var probe struct {
		FormatVersion    string `json:"format_version"`
		TerraformVersion string `json:"terraform_version"`
	}
	switch err := json.Unmarshal(text, &probe); {
	case err == nil && probe.TerraformVersion != "":
		return errors.New("this is a Terraform state or plan, not a provider schema; " + howToDump)
	case err == nil && probe.FormatVersion != "":
		return errors.New("the schema holds no provider; dump it in a folder that requires the provider, after `tofu init`")
	default:
		return errors.New("this JSON has no provider_schemas, so it is not a provider schema; " + howToDump)
	}
}
