package registrydocs

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A matcher gives a page's entries to the fields of a schema.
type matcher struct {
	root schema.Fields
	// members holds the names in each block, by the block's own name. Blocks of one name count as one.
	members map[string]map[string]bool
	// blocks are the keys of members, in order. The first is "", for the top level.
	blocks []string
	found  map[string]providerdocs.Field
}

// fields returns the descriptions, keyed as [providerdocs.Page] has them. A list goes to the
// block that introduces it. Where that says too little, it goes to the block that it fits best.
func (p *page) fields(r *schema.Resource) map[string]providerdocs.Field {
	m := &matcher{root: r.Fields, members: map[string]map[string]bool{}, found: map[string]providerdocs.Field{}}
	m.index("", r.Fields, map[blockType]bool{})
	m.blocks = slices.Sorted(maps.Keys(m.members))

	var leftovers [][]*entry
	for _, s := range p.sections {
		owners := m.owners(s)
		leftovers = append(leftovers, slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return m.place(e, owners) }))
	}
	for _, entries := range leftovers {
		owners := m.bestFit(entries)
		for _, e := range entries {
			m.place(e, owners)
		}
	}
	return m.found
}

type blockType struct {
	name string
	t    *schema.Type
}

func (m *matcher) index(block string, fields schema.Fields, seen map[blockType]bool) {
	if m.members[block] == nil {
		m.members[block] = map[string]bool{}
	}
	for _, f := range fields {
		m.members[block][f.Name] = true
		if inner := (blockType{f.Name, f.Type.Innermost()}); len(inner.t.Fields) > 0 && !seen[inner] {
			seen[inner] = true
			m.index(f.Name, inner.t.Fields, seen)
		}
	}
}

var (
	headingNoise = regexp.MustCompile(`^(the|nested_schema_for|nested)_|(_(configuration_blocks?|blocks?|arguments?|attributes?|references?|objects?|fields))+$`)
	notWord      = regexp.MustCompile(`[^a-z0-9.]+`)
)

// owners returns the blocks that a section names.
func (m *matcher) owners(s *section) (owners []string) {
	if s.top {
		return []string{""}
	}
	for _, name := range s.blocks {
		words := strings.Trim(notWord.ReplaceAllString(strings.ToLower(name), "_"), "_")
		for _, spelling := range []string{name, words, headingNoise.ReplaceAllString(words, "")} {
			if block := m.block(spelling); block != "" {
				owners = append(owners, block)
				break
			}
		}
	}
	return owners
}

// block returns a dotted path that the schema has, or else the name at its end if that is a block's.
func (m *matcher) block(path string) string {
	fields := m.root
	for name := range strings.SplitSeq(path, ".") {
		if f := fields.Get(name); f != nil {
			fields = f.Type.Innermost().Fields
		} else {
			fields = nil
		}
	}
	if len(fields) > 0 {
		return path
	} else if name := lastName(path); m.members[name] != nil {
		return name
	}
	return ""
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

func key(block, name string) string { return strings.TrimPrefix(block+"."+name, ".") }

// place stores an entry for each owner that has its field, and reports whether any has. The first text for a field wins.
func (m *matcher) place(e *entry, owners []string) (placed bool) {
	if e.outer != nil && m.members[lastName(e.outer.names[0])][lastName(e.names[0])] {
		owners = []string{lastName(e.outer.names[0])}
	}
	for _, path := range e.names {
		name, blocks := lastName(path), owners
		if name != path {
			if blocks = []string{m.block(strings.TrimSuffix(path, "."+name))}; blocks[0] == "" {
				continue
			}
		}
		for _, block := range blocks {
			if !m.members[lastName(block)][name] {
				continue
			}
			placed = true
			if m.found[key(block, name)].Description != "" {
				continue
			}
			if f := e.field(); f != (providerdocs.Field{}) {
				m.found[key(block, name)] = f
			}
		}
	}
	return placed
}

// bestFit returns the blocks in which the entries would describe the most fields that have no text yet.
// A block has to have at least half of the entries.
func (m *matcher) bestFit(entries []*entry) (best []string) {
	most, among := 1, map[*entry]bool{}
	for _, e := range entries {
		among[e] = true
	}
	for _, block := range m.blocks {
		has, lacking, all := 0, 0, 0
		for _, e := range entries {
			if among[e.outer] {
				continue
			}
			if all++; m.members[block][e.names[0]] {
				if has++; m.found[key(block, e.names[0])].Description == "" {
					lacking++
				}
			}
		}
		switch {
		case 2*has < all:
		case lacking > most:
			best, most = []string{block}, lacking
		case lacking == most && !slices.Contains(best, ""):
			best = append(best, block)
		}
	}
	return best
}
