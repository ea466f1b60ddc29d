package yamlfault

import (
	"fmt"
	"strings"
	"testing"
)

// diagnose reads text in which _ stands for a no-break space.
func diagnose(text string) string {
	data := []byte(strings.ReplaceAll(text, "_", "\u00A0"))
	fault, found := Misread(data)
	if _, err := parse(data); err != nil {
		fault, found = Explain(data, err), true
	}
	if !found {
		return ""
	}
	return fmt.Sprintf("%d:%d: %s", fault.Line, fault.Column, fault.Message)
}

func TestFaultsHaveTheirPlaceAndCause(t *testing.T) {
	const (
		tab     = "indented with a tab"
		noBreak = "has a no-break space"
		fenced  = "this line is a Markdown code fence"
		script  = "script: |\n  all:\n  \techo a_b\n"
	)
	for text, want := range map[string][2]string{
		"a:\n\tb: 1\n":                  {"2:1", tab},
		"a:\n  b: 1\n\tc: 2\n":          {"3:1", tab},
		"a:\n  b: 1\n  \tc: 2\n":        {"3:3", tab},
		"a:\n-\tb\n":                    {"2:2", tab},
		script + "a:\n\tb: 1\n":         {"5:1", tab},
		"a:_1\nb: 2\n":                  {"1:3", noBreak},
		"a: 1\nb:_2\nc: 3\n":            {"2:3", noBreak},
		"a:\n  b: 1\n_ c: 2\n  d: 3\n":  {"3:1", noBreak},
		"a:\n__b: 1\n":                  {"2:1", noBreak},
		"a:\n  b: 1\n _c: 2\n":          {"3:2", noBreak},
		"a:\n  b:_1\n":                  {"2:5", noBreak},
		"a:\n  -_b\n":                   {"2:4", noBreak},
		"a:\n- b:_1\n":                  {"2:5", noBreak},
		"a: {b:_1}\n":                   {"1:7", noBreak},
		"{\n__\"a\": 1\n}":              {"2:1", noBreak},
		script + "a:\n__b: 1\n":         {"5:1", noBreak},
		"a:\n\u2003b: 1\n":              {"2:1", "the invisible character U+2003"},
		"a: 1\n\u200Bb: 1\n":            {"2:1", "the invisible character U+200B"},
		"```yaml\na: 1\n```\n":          {"1:1", fenced},
		"a: 1\n```\n":                   {"2:1", fenced},
		"~~~yaml\na: 1\n~~~\n":          {"1:1", fenced},
		"  ```yaml\n  a: 1\n  ```\n":    {"1:3", fenced},
		"Try this.\n\n```\na: 1\n```\n": {"3:1", fenced},
		"a: |\n  ```\nb:\n\tc: 1\n":     {"4:1", tab},
		script + "a: [1,, 2]\n":         {"4:1", "did not find expected node content"},
	} {
		if got := diagnose(text); !strings.HasPrefix(got, want[0]+": ") || !strings.Contains(got, want[1]) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTextMayHoldAnySpace(t *testing.T) {
	for _, text := range []string{
		"a: 10_km # or_so\n",
		"a: Note:_this\n",
		"a: |\n  _indented\n  \ttab\n",
		"'_a': \"b:_c\"\n",
		"a:\n- 10_km\n- 'b:_c'\n",
		"a:\tb\n",
		"a: |\n  ```sh\n  ls\n  ```\n",
	} {
		if got := diagnose(text); got != "" {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
