package registrydocs_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

func fields(names string, blocks ...*schema.Field) (all schema.Fields) {
	for name := range strings.FieldsSeq(names) {
		f := &schema.Field{Name: name, Optional: true, Type: &schema.Type{Kind: schema.String}}
		for _, b := range blocks {
			if b.Name == name {
				f = b
			}
		}
		all = append(all, f)
	}
	return all
}

func block(name, members string) *schema.Field {
	return &schema.Field{Name: name, Form: schema.Block, Optional: true, Type: &schema.Type{Kind: schema.Object, Fields: fields(members)}}
}

var (
	crate = &schema.Resource{Fields: fields("colour lid lining name size zone", block("lid", "hinge name"), block("lining", "name thickness"))}
	toy   = &schema.Provider{Config: &schema.Resource{}, Resources: map[string]*schema.Resource{"toy_crate": crate}}
)

// markdown lets a page be written with ' for a backquote.
func markdown(text string) string { return strings.ReplaceAll(text, "'", "`") }

func read(t *testing.T, page string) *providerdocs.Page {
	t.Helper()
	docs, err := registrydocs.Read(fstest.MapFS{"r/crate.md": {Data: []byte(page)}}, toy)
	check.Must(t, err)
	return docs.Resources["toy_crate"]
}

var cratePage = markdown(`---
description: |-
  Manages a [crate](https://example.org).
---

# toy\_crate

## Example Usage

'''hcl
resource "toy_crate" "a" {
  name = "première"
}
'''

## Argument Reference

* 'name' - (Required, Forces new resource) Name of the crate,
  on two lines.

One of these is needed:

* 'colour', 'size' - (Optional) How it looks.
* 'lid' - (Optional) What closes it. See [Lid](#lid) below.

The 'lid' block supports:

* 'name' - (Optional) Name of the lid.

### Padding

* 'name' - Name of the lining.
* 'thickness' - In millimetres.

## Attribute Reference

* **zone** - Where it stands.

## Import

Crates can be imported using the 'zone' and the 'name', e.g.

'''
$ terraform import toy_crate.a north/first
'''
`)

func TestAPage(t *testing.T) {
	check.Equal(t, "the page", read(t, cratePage), &providerdocs.Page{
		Description: "Manages a crate.",
		Fields: map[string]providerdocs.Field{
			"name":   {Description: "Name of the crate, on two lines.", ForceNew: true},
			"colour": {Description: "How it looks."}, "size": {Description: "How it looks."},
			"lid": {Description: "What closes it."}, "lid.name": {Description: "Name of the lid."},
			"lining.name": {Description: "Name of the lining."}, "lining.thickness": {Description: "In millimetres."},
			"zone": {Description: "Where it stands."},
		},
		Import: &providerdocs.Import{Description: "the `zone` and the `name`", IDs: []string{"north/first"}},
		Examples: []providerdocs.Example{{Title: "Example Usage", Blocks: []providerdocs.Block{{
			Address:   providerdocs.Address{Mode: "managed", Type: "toy_crate", Name: "a"},
			Arguments: map[string]providerdocs.Value{"name": providerdocs.String("première")},
		}}}},
	})
}

func TestAPageAsEditorsSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cratePage)
	check.Must(t, err)
	for how, page := range map[string]string{
		"CRLF": strings.ReplaceAll(cratePage, "\n", "\r\n"), "CR": strings.ReplaceAll(cratePage, "\n", "\r"),
		"a BOM": "\ufeff" + cratePage, "UTF-16": wide, "a blank line first": "\n" + cratePage,
		"trailing spaces": strings.ReplaceAll(cratePage, "\n", "  \n"), "no-break spaces": strings.ReplaceAll(cratePage, "` - ", "`\u00a0-\u00a0"),
		"dashes for bullets": strings.ReplaceAll(cratePage, "\n* ", "\n- "), "tildes for fences": strings.ReplaceAll(cratePage, "```", "~~~"),
	} {
		check.Equal(t, "the page with "+how, read(t, page), read(t, cratePage))
	}
}

func TestLayouts(t *testing.T) {
	for _, name := range []string{
		"website/docs/r/crate.html.markdown", "docs/resources/crate.md", "resources/toy_crate.md", "r/crate.html.md", "docs/resources/named_otherwise.md",
	} {
		// A repository's docs folder may be for its contributors.
		docs, err := registrydocs.Read(fstest.MapFS{name: {Data: []byte(cratePage)}, "docs/index.md": {}}, toy)
		check.Must(t, err)
		check.Equal(t, "the page at "+name, docs.Resources["toy_crate"], read(t, cratePage))
		check.Equal(t, "whether "+name+" is a page", registrydocs.IsPage(name), true)
	}
	check.Equal(t, "whether a translation is a page", registrydocs.IsPage("website/docs/cdktf/python/r/crate.html.markdown"), false)
	if _, err := registrydocs.Read(fstest.MapFS{"README.md": {}}, toy); !errors.Is(err, registrydocs.ErrNoPages) {
		t.Errorf("a folder without pages gives %v", err)
	}
}

func TestWhatForcesAReplacement(t *testing.T) {
	for text, want := range map[string]bool{
		"(Optional, Forces new resource) The name.":                              true,
		"The name. Changing this forces a new resource to be created.":           true,
		"The name. If changed, this forces re-creation.":                         true,
		"The name. Changing this will recreate the crate.":                       true,
		"The name. Changing this does not force a new resource.":                 false,
		"The size. Decreasing it forces a new resource.":                         false,
		"The zone. Changing this from `a` to `b` forces a new resource.":         false,
		"Whether to force the deletion of what a new resource finds in its way.": false,
	} {
		check.Equal(t, text, read(t, "## Arguments\n\n* `name` - "+text).Field("name").ForceNew, want)
	}
}

func TestImportIDs(t *testing.T) {
	page := read(t, markdown(`## Import

A crate can be imported using any of these formats:

'''terraform
import {
  to = toy_crate.a
  id = "{{zone}}/{{name}}"
}
'''

'''shell
terraform import toy_crate.a "{{zone}}/{{name}}"
terraform import toy_crate.a {{name}}
'''`))
	check.Equal(t, "the import", page.Import, &providerdocs.Import{IDs: []string{"{{zone}}/{{name}}", "{{name}}"}})
}

func TestExpressions(t *testing.T) {
	const shelf = `{"ref":{"mode":"managed","type":"toy_shelf","name":"s","attribute":"id"}}`
	for expression, want := range map[string]string{
		`12.5`:                              `{"is":12.5}`,
		`toy_shelf.s.id`:                    shelf,
		`"${toy_shelf.s.id}"`:               shelf,
		`toy_shelf.s[0].id`:                 shelf,
		`toy_shelf.s[count.index].id`:       shelf,
		`toy_shelf.s[*].id`:                 `{"list":[` + shelf + `]}`,
		`local.shelf`:                       shelf,
		`data.toy_room.r.wall[0].name`:      `{"ref":{"mode":"data","type":"toy_room","name":"r","attribute":"wall.name"}}`,
		`"${var.size}-${count.index}"`:      `{"is":"big-0"}`,
		`jsonencode({on = toy_shelf.s.id})`: `{"template":[{"is":"{\"on\":\""},` + shelf + `,{"is":"\"}"}]}`,
		`["a", file("b.pem")]`:              `{"list":[{"is":"a"},{"unknown":"file(\"b.pem\")"}]}`,
		`<your name>`:                       `{"unknown":"unreadable()"}`,
		`file("a.pem)"`:                     `{"unknown":"unreadable()"}`,
		`join("-", [for s in ["a"] : s])`:   `{"is":"a"}`,
		`var.secret`:                        `{"unknown":"var.secret"}`,
		`local.circle`:                      `{"unknown":"local.circle"}`,
		`base64encode(toy_shelf.s.id)`:      `{"unknown":"base64encode(toy_shelf.s.id)"}`,
	} {
		page := read(t, fmt.Sprintf("```\n%s\nresource \"toy_crate\" \"a\" {\n  name = %s\n  size = 1\n  ...\n}\n```", `
variable "size" { default = "big" }
variable "secret" {}
locals {
  shelf  = toy_shelf.s.id
  circle = local.circle
}`, expression))
		got, err := json.Marshal(page.Examples[0].Blocks[0].Arguments["name"])
		check.Must(t, err)
		check.Equal(t, expression, string(got), want)
	}
}

func TestABadExampleCostsOnlyItself(t *testing.T) {
	doubling := "locals {\n  a0 = \"x\"\n"
	for i := range 24 {
		doubling += fmt.Sprintf("  a%d = [local.a%d, local.a%[2]d]\n", i+1, i)
	}
	for what, bad := range map[string]string{
		"a syntax error":                     "resource \"toy_shelf\" \"s\" {\n  name = <your name>\n}\n",
		"a huge value":                       doubling + "}\nprovider \"toy\" {\n  name = local.a24\n}\n",
		"deep nesting":                       "locals {\n  a = " + strings.Repeat("[", 100_000) + "\n```\n```\n",
		"nesting that strings seem to close": "locals {\n  a = " + strings.Repeat(`["]",`, 50_000) + "\n```\n```\n",
		"a row of operators":                 "provider \"toy\" {\n  a = " + strings.Repeat("!", 250_000) + "true\n}\n```\n```\n",
		"a huge number":                      "provider \"toy\" {\n  a = \"x${1e600000000}\"\n}\n```\n```\n",
		"a number that is squared":           strings.NewReplacer(`"x"`, "9e99", "[", "", ",", " *", "]", "").Replace(doubling) + "}\nprovider \"toy\" {\n  a = local.a24\n}\n",
		"an encoding of encodings":           "provider \"toy\" {\n  a = " + strings.Repeat("jsonencode(", 60) + `"x"` + strings.Repeat(")", 60) + "\n}\n",
		"loops in loops":                     "locals {\n  l = [" + strings.Repeat("1,", 20_000) + "]\n}\nprovider \"toy\" {\n  a = [for a in local.l : [for b in local.l : b]]\n}\n",
	} {
		examples := read(t, "```\n"+bad+"resource \"toy_crate\" \"a\" {}\n```\n").Examples
		blocks := examples[len(examples)-1].Blocks
		check.Equal(t, "the last block after "+what, blocks[len(blocks)-1].Type, "toy_crate")
	}
}

func TestPagesOverTheLimitsAreRefused(t *testing.T) {
	many := fstest.MapFS{}
	for i := range registrydocs.MaxPages + 1 {
		many[fmt.Sprintf("r/%d.md", i)] = &fstest.MapFile{}
	}
	// A page may be compressed, so the size of its file says nothing.
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(bytes.Repeat([]byte(" "), registrydocs.MaxPageBytes))
	check.Must(t, errors.Join(err, zipper.Close()))
	large := fstest.MapFS{}
	for i := range registrydocs.MaxTotalBytes/registrydocs.MaxPageBytes + 1 {
		large[fmt.Sprintf("r/%d.md", i)] = &fstest.MapFile{Data: packed.Bytes()}
	}
	for what, files := range map[string]fstest.MapFS{"many pages": many, "large pages": large} {
		if _, err := registrydocs.Read(files, toy); !errors.Is(err, registrydocs.ErrTooMuch) {
			t.Errorf("%s give %v", what, err)
		}
	}
}
