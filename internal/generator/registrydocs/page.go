package registrydocs

import (
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// A page is one Markdown file, taken apart. It knows nothing of the schema.
type page struct {
	text        string
	description string
	// titles are the words in its headings that could be Terraform types.
	titles   []string
	sections []*section
	code     []fence
	// importText is the prose under the heading Import.
	importText []string
}

// A section is a list of entries, with what introduces it.
type section struct {
	// top is set if the last heading was one such as Argument Reference, and no block has been introduced since.
	top bool
	// blocks are the names that the heading or the introduction gives.
	blocks  []string
	entries []*entry
}

// An entry is a bullet such as "* `name` - (Optional) Text" or "- `name` (String) Text".
type entry struct {
	names  []string
	indent int
	// outer is the entry that this one is indented under, or nil.
	outer *entry
	lines []string
}

// A fence is a block of code.
type fence struct {
	heading, text string
	// imports is set under the heading Import.
	imports bool
}

const anchor = `(?:<a[^>]*>(?:</a>)?\s*)?`

var (
	bullet = regexp.MustCompile(`^(\s*)(?:[*+-]|\d+\.)\s+` + anchor + `(.*)$`)
	// A name is in backquotes or bold. Without either, it has to be followed by a label or a dash.
	markedName = regexp.MustCompile("^\\[?(?:(?:\\*\\*)?`\\s*([\\w./#*\\[\\]]+):?\\s*`(?:\\*\\*)?|\\*\\*([\\w.\\\\]+)\\*\\*)(?:\\]\\([^)]*\\))?(?:</a>)?")
	bareName   = regexp.MustCompile(`^([a-z][\w\\]*)(?: - |:? \((?:Optional|Required))`)
	nextName   = regexp.MustCompile("^\\s*(?:,|/|,? and|,? or)\\s*`")

	// A block is introduced by a heading, or by a line such as "The `rule` block supports:".
	introduction = regexp.MustCompile("^" + anchor + "(?:[\\w ,]{0,40}?)(?:\\*\\*)?`[\\w.#*]+`.*(?:\\b(?i:blocks?|objects?|supports?|exports?|contains?|arguments?|attributes?)\\b|:$)|^\\*\\*[^*]+\\*\\*.{0,80}$")
	topHeading   = regexp.MustCompile(`(?i)^(schema|(required|optional|common|exported)?\s*(arguments?|attributes?|parameters?)?(\s+references?)?|read-only):?$`)
	quoted       = regexp.MustCompile("`([\\w.#*]+)`|\\*\\*([\\w ]+)\\*\\*")
	opening      = regexp.MustCompile("^(\\s*)(```+|~~~+)[^`]*$")
	underline    = regexp.MustCompile(`^(===+|---+)$`)
)

func parse(text string) *page {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	r := reader{page: &page{text: text}, section: &section{top: true}}
	lines := strings.Split(strings.TrimLeft(text, " \t\n"), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t")
	}
	for _, line := range r.frontMatter(lines) {
		r.read(line)
	}
	r.closeFence()
	if r.page.description == "" {
		r.page.description = plain(strings.Join(r.lead, " "))
	}
	return r.page
}

type reader struct {
	page    *page
	section *section
	// entry takes further lines of text. last is the latest of the section, also once it is closed.
	entry, last *entry
	blank       bool

	heading  string
	headings int
	// importLevel is the level of the heading Import while under it, and otherwise zero.
	importLevel int
	// lead is the first paragraph under the title.
	lead []string

	marker, margin string
	fence          *fence
	code           []string
}

// frontMatter returns the lines that follow it.
func (r *reader) frontMatter(lines []string) []string {
	for end := 1; lines[0] == "---" && end < len(lines); end++ {
		if lines[end] != "---" {
			continue
		}
		var front struct {
			Description string `json:"description"`
			Title       string `json:"page_title"`
		}
		// Front matter that is not YAML costs the page only its own description.
		if yaml.Unmarshal([]byte(strings.Join(lines[1:end], "\n")), &front) == nil {
			r.page.description, r.page.titles = plain(front.Description), typeName.FindAllString(front.Title, -1)
		}
		return lines[end+1:]
	}
	return lines
}

func (r *reader) read(line string) {
	trimmed := strings.TrimSpace(line)
	if r.fence != nil {
		if strings.HasPrefix(trimmed, r.marker) {
			r.closeFence()
		} else {
			r.code = append(r.code, strings.TrimPrefix(line, r.margin))
		}
		return
	}
	if trimmed == "" || underline.MatchString(trimmed) || trimmed == "- - -" {
		r.blank = true
		return
	}
	defer func() { r.blank = false }()
	if m := opening.FindStringSubmatch(line); m != nil {
		r.margin, r.marker, r.entry = m[1], m[2], nil
		r.fence = &fence{heading: r.heading, imports: r.importLevel > 0}
		return
	}
	switch {
	case strings.HasPrefix(trimmed, "#") && len(line)-len(trimmed) < 4:
		r.enterHeading(trimmed)
	case r.importLevel > 0:
		if r.blank {
			r.page.importText = append(r.page.importText, "")
		}
		r.page.importText = append(r.page.importText, trimmed)
	case r.readEntry(line):
	case r.continues(line, trimmed):
		r.entry.lines = append(r.entry.lines, trimmed)
	default:
		r.readProse(line)
	}
}

func (r *reader) closeFence() {
	if r.fence != nil {
		r.fence.text = strings.Join(r.code, "\n") + "\n"
		r.page.code = append(r.page.code, *r.fence)
	}
	r.fence, r.code = nil, nil
}

func (r *reader) enterHeading(line string) {
	level := len(line) - len(strings.TrimLeft(line, "#"))
	r.heading = strings.ReplaceAll(strings.TrimSpace(tag.ReplaceAllString(strings.Trim(line, "#"), "")), `\_`, "_")
	r.headings++
	if level <= 2 {
		r.page.titles = append(r.page.titles, typeName.FindAllString(r.heading, -1)...)
	}
	if title := strings.ToLower(r.heading); level <= 3 && (title == "import" || title == "importing" || title == "imports") {
		r.importLevel = level
	} else if level <= r.importLevel {
		r.importLevel = 0
	}
	if topHeading.MatchString(r.heading) {
		// "#### Arguments" under the heading of a block still belongs to that block.
		r.enter(level <= 2 || r.section.top, r.section.blocks)
	} else {
		r.enter(false, append(quotedNames(r.heading), r.heading))
	}
}

func (r *reader) enter(top bool, blocks []string) {
	if top {
		blocks = nil
	}
	r.section, r.entry, r.last = &section{top: top, blocks: blocks}, nil, nil
}

func (r *reader) readEntry(line string) bool {
	m := bullet.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	e, rest := &entry{indent: len(m[1]), outer: r.last}, m[2]
	if name := bareName.FindStringSubmatch(rest); name != nil {
		e.names, rest = []string{fieldPath(name[1])}, rest[len(name[1]):]
	}
	for name := markedName.FindStringSubmatch(rest); name != nil; name = markedName.FindStringSubmatch(rest) {
		e.names, rest = append(e.names, strings.Split(fieldPath(name[1]+name[2]), "/")...), rest[len(name[0]):]
		separator := nextName.FindString(rest)
		if separator == "" {
			break
		}
		rest = rest[len(separator)-1:]
	}
	if e.names == nil {
		return false
	}
	for e.outer != nil && e.outer.indent >= e.indent {
		e.outer = e.outer.outer
	}
	e.lines = []string{rest}
	if r.section.entries == nil {
		r.page.sections = append(r.page.sections, r.section)
	}
	r.section.entries, r.entry, r.last = append(r.section.entries, e), e, e
	return true
}

// continues reports whether a line belongs to the text of the open entry.
func (r *reader) continues(line, trimmed string) bool {
	switch {
	case r.entry == nil:
		return false
	case r.blank:
		// An entry may have its text in the next paragraph.
		return labels.ReplaceAllString(strings.Join(r.entry.lines, " "), "") == "" && !introduction.MatchString(line)
	default:
		return line != trimmed || !strings.HasSuffix(line, ":") || !introduction.MatchString(line)
	}
}

func (r *reader) readProse(line string) {
	r.entry = nil
	if r.headings == 1 && r.page.sections == nil && (r.lead == nil || !r.blank) && !strings.ContainsAny(line[:1], "~-!<*") {
		r.lead = append(r.lead, line)
	}
	switch {
	case line[0] == ' ' || line[0] == '\t' || strings.HasPrefix(line[1:], ">"):
		// A further paragraph of an entry, or a note, does not end the list.
	case mentions(line, "`", "**") && introduction.MatchString(line):
		r.enter(false, quotedNames(line))
	default:
		r.enter(r.section.top, r.section.blocks)
	}
}

func quotedNames(line string) []string {
	var names []string
	for _, m := range quoted.FindAllStringSubmatch(line, -1) {
		names = append(names, fieldPath(m[1]+m[2]))
	}
	return names
}

var index = regexp.MustCompile(`\.(?:\d+|[#*])(\.|$)|\[[^\]]*\]|\\`)

// fieldPath takes indexes and Markdown's escapes out of a name.
func fieldPath(name string) string { return index.ReplaceAllString(name, "$1") }
