package lock

import "strings"

// specWord starts the line of a [SpecField].
const specWord = "spec"

// A SpecField is a field that provider configs have in their spec, beside Jetway's own.
type SpecField struct {
	// Path is dotted, and has no indexes.
	Path string
	// Type is spelled as in jetway.yaml.
	Type string
	// Scope is that of the configs which have the field, or empty for all.
	Scope string
	Enum  []string
	// Default is JSON, or empty.
	Default string
}

// Append adds the field's line to out.
func (f SpecField) Append(out []byte) []byte {
	out = appendWord(append(appendWord(append(out, specWord+" "...), f.Path), ' '), f.Type)
	out = appendSetting(out, "scope", f.Scope)
	out = appendSetting(out, "default", f.Default)
	for i, value := range f.Enum {
		separator := ","
		if i == 0 {
			separator = " enum="
		}
		out = appendWord(append(out, separator...), value)
	}
	return append(out, '\n')
}

func (p *parser) specField(words []string) {
	if len(words) < 3 {
		p.failf("a field of the configs' spec needs a path and a type")
		return
	}
	f := SpecField{Path: p.word(words[1]), Type: p.word(words[2])}
	for i := 3; i < len(words); i++ {
		values, isEnum := strings.CutPrefix(words[i], "enum=")
		if !isEnum {
			p.settings(words[i:i+1], map[string]*string{"scope": &f.Scope, "default": &f.Default})
			continue
		}
		for value := range strings.SplitSeq(values, ",") {
			f.Enum = append(f.Enum, p.word(value))
		}
	}
	p.lock.Spec = append(p.lock.Spec, f)
}
