package registrydocs

import (
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// A Page is the documentation of one resource, data source or provider.
type Page struct {
	Description string

	// fields is keyed by the field's name, after that of its block and a dot.
	// The block is as the page gives it: a whole dotted path, or only its name.
	fields map[string]string
}

// Field returns the description of the field at a dotted path, or "". A nested
// field never gets the description of a top-level field with the same name.
func (p *Page) Field(path string) string {
	for {
		if text, ok := p.fields[path]; ok {
			return text
		}
		_, rest, _ := strings.Cut(path, ".")
		if !strings.Contains(rest, ".") {
			return ""
		}
		path = rest
	}
}

var (
	// An entry is a bullet such as "* `name` - (Optional) Text" or "- `name` (String) Text".
	entry  = regexp.MustCompile("^(\\s*)[*+-]\\s+(?:<a[^>]*>(?:</a>)?)?\\[?`([\\w.#*]+)`(?:\\]\\([^)]*\\))?(.*)$")
	labels = regexp.MustCompile(`^[\s:–—-]*(\((?i:optional|required|computed|deprecated|forces|string|number|bool|block|attributes|list|set|map|object|dynamic|output|sensitive)[^)]*\)[\s:–—-]*)*`)

	// A block is introduced by a heading, or by a line such as "The `rule` block supports:".
	introduction = regexp.MustCompile("^(?:<a[^>]*>(?:</a>)?)?\\s*(?i:an?|the|each|nested)?\\s*(?:\\*\\*)?`.*\\b(?i:blocks?|objects?|supports?|exports?|contains?)\\b")
	topHeading   = regexp.MustCompile(`(?i)^(schema|required|optional|read-only|(arguments?|attributes?)( reference)?)$`)
	quoted       = regexp.MustCompile("`([\\w.]+)`")
	headingNoise = regexp.MustCompile(`(?i)(\s+(configuration block|block|arguments?|attributes?|reference))+$`)

	nestedLink = regexp.MustCompile(`\s*\(see \[below for nested schema\]\([^)]*\)\)`)
	link       = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
)

func parse(text string) *Page {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	r := reader{page: &Page{fields: map[string]string{}}, blocks: []string{""}}
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		var header string
		header, text, _ = strings.Cut(rest, "\n---")
		var front struct {
			Description string `json:"description"`
		}
		// Front matter that is not YAML costs the page only its own description.
		if yaml.Unmarshal([]byte(header), &front) == nil {
			r.page.Description = front.Description
		}
	}
	for line := range strings.Lines(text) {
		r.read(strings.TrimRight(line, " \t\n"))
	}
	r.flush()
	return r.page
}

type reader struct {
	page   *Page
	inCode bool

	// blocks are the prefixes of the keys in the current section, which may
	// describe several blocks at once.
	blocks []string
	// outer holds the entries that the current one is indented under, and then itself.
	outer []bullet
	text  []string
}

type bullet struct {
	indent int
	name   string
}

func (r *reader) read(line string) {
	trimmed := strings.TrimSpace(line)
	if strings.HasPrefix(trimmed, "```") {
		r.inCode = !r.inCode
		r.flush()
		return
	}
	if r.inCode {
		return
	}
	if m := entry.FindStringSubmatch(line); m != nil {
		r.flush()
		for len(r.outer) > 0 && r.outer[len(r.outer)-1].indent >= len(m[1]) {
			r.outer = r.outer[:len(r.outer)-1]
		}
		r.outer = append(r.outer, bullet{indent: len(m[1]), name: withoutIndexes(m[2])})
		r.text = []string{m[3]}
		return
	}
	switch {
	case trimmed == "":
		// An entry may have its text in the next paragraph.
		if len(r.text) != 1 || labels.ReplaceAllString(r.text[0], "") != "" {
			r.flush()
		}
	case strings.HasPrefix(line, "#"):
		r.enter(headingBlocks(strings.TrimSpace(strings.TrimLeft(line, "#"))))
	case r.text != nil && (line != trimmed || !introduction.MatchString(line)):
		r.text = append(r.text, trimmed)
	case introduction.MatchString(line):
		r.enter(quotedBlocks(line))
	}
}

func (r *reader) enter(blocks []string) {
	r.flush()
	r.blocks, r.outer = blocks, nil
}

// flush stores the entry that was being read. The first text for a field wins.
func (r *reader) flush() {
	if r.text == nil {
		return
	}
	text := labels.ReplaceAllString(strings.Join(r.text, " "), "")
	text = strings.TrimSpace(link.ReplaceAllString(nestedLink.ReplaceAllString(text, ""), "$1"))
	r.text = nil

	var names []string
	for _, b := range r.outer {
		names = append(names, b.name)
	}
	for _, block := range r.blocks {
		if key := block + strings.Join(names, "."); text != "" && r.page.fields[key] == "" {
			r.page.fields[key] = text
		}
	}
}

func headingBlocks(heading string) []string {
	if topHeading.MatchString(heading) {
		return []string{""}
	}
	if blocks := quotedBlocks(heading); len(blocks) > 0 {
		return blocks
	}
	name := strings.ToLower(headingNoise.ReplaceAllString(heading, ""))
	return []string{strings.Join(strings.Fields(name), "_") + "."}
}

func quotedBlocks(line string) []string {
	var blocks []string
	for _, m := range quoted.FindAllStringSubmatch(line, -1) {
		blocks = append(blocks, withoutIndexes(m[1])+".")
	}
	return blocks
}

var index = regexp.MustCompile(`\.(\d+|[#*])(\.|$)`)

func withoutIndexes(path string) string {
	return index.ReplaceAllString(path, "$2")
}
