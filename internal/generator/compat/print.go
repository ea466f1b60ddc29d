package compat

import (
	"fmt"
	"strings"
)

var headings = map[Severity]string{
	Breaking:   "Breaking changes",
	Absorbed:   "Upstream changes that the API absorbs",
	Compatible: "Compatible changes",
}

// Summary counts the changes, in one sentence.
func (cs Changes) Summary() string {
	if len(cs) == 0 {
		return "The API is unchanged."
	}
	return fmt.Sprintf("API changes: %d breaking, %d absorbed, %d compatible.", len(cs.Of(Breaking)), len(cs.Of(Absorbed)), len(cs.Of(Compatible)))
}

func (c Change) subject() string { return strings.TrimPrefix(c.Kind+"."+c.Group, ".") }

// Text lists sorted changes for a terminal.
func (cs Changes) Text() string {
	var b strings.Builder
	for _, severity := range severities {
		subject := ""
		for i, c := range cs.Of(severity) {
			if i == 0 {
				fmt.Fprintf(&b, "%s:\n", headings[severity])
			}
			if c.subject() != subject {
				if subject = c.subject(); c.TerraformType != "" {
					fmt.Fprintf(&b, "  %s (%s)\n", subject, c.TerraformType)
				} else {
					fmt.Fprintf(&b, "  %s\n", subject)
				}
			}
			fmt.Fprintf(&b, "    %s\n", strings.TrimSpace(c.Field+" "+c.Message))
			if c.Remedy != "" {
				fmt.Fprintf(&b, "      Override: %s.\n", c.Remedy)
			}
		}
		if subject != "" {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// markdownBudget leaves room for a heading within the 65,536 characters that
// GitHub allows the body of a pull request.
const markdownBudget = 60_000

// Markdown lists sorted changes for a pull request. If they do not all fit, the
// gravest are listed, and the rest are counted.
func (cs Changes) Markdown() string {
	var b strings.Builder
	for _, severity := range severities {
		changes := cs.Of(severity)
		if len(changes) == 0 {
			continue
		}
		if severity == Compatible {
			fmt.Fprintf(&b, "<details><summary>%s (%d)</summary>\n\n", headings[severity], len(changes))
		} else {
			fmt.Fprintf(&b, "### %s (%d)\n\n", headings[severity], len(changes))
		}
		b.WriteString("| Kind | Field | Change |\n|---|---|---|\n")
		for i, c := range changes {
			row := c.row()
			if b.Len()+len(row) > markdownBudget {
				fmt.Fprintf(&b, "| | | %d more, which the text and JSON reports list |\n", len(changes)-i)
				break
			}
			b.WriteString(row)
		}
		if b.WriteByte('\n'); severity == Compatible {
			b.WriteString("</details>\n\n")
		}
	}
	return b.String()
}

var cellText = strings.NewReplacer("|", `\|`, "<", "&lt;", "\n", " ", "\r", " ")

func (c Change) row() string {
	field, text := "", c.Message
	if c.Field != "" {
		field = "`" + c.Field + "`"
	}
	if c.Remedy != "" {
		text += ". Override: " + c.Remedy
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", c.subject(), cellText.Replace(field), cellText.Replace(text))
}
