package project_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestUpgradeReportsDespiteStaleRules(t *testing.T) {
	const serial = `"serial": {"type": "string", "computed": true}`
	for rule, want := range map[string]string{
		"resources: {toy_box: {fields: {label: {name: title}}}}":                                         `no field of toy_box matches "label"`,
		"resources: {'toy_*': {fields: {'lab*': {sensitive: true}}}}":                                    `no field of toy_* matches "lab*"`,
		"resources: {toy_box: {externalName: {field: label}}}":                                           `toy_box has no field "label"`,
		"resources: {toy_box: {externalName: {importId: '{{label}}'}}}":                                  `toy_box has no field "label"`,
		"resources: {toy_box: {connectionDetails: {name: label}}}":                                       `no field of toy_box matches "label"`,
		"resources: {toy_box: {volatile: [serial]}}":                                                     `no field of toy_box matches "serial"`,
		"resources: {toy_box: {fields: {weight: {references: {resource: toy_ball}}}}}":                   `no resource matches "toy_ball"`,
		"resources: {toy_box: {fields: {weight: {references: {resource: toy_box, attribute: serial}}}}}": `toy_box has no field "serial"`,
		"resources: {toy_ball: {kind: Sphere}}":                                                          `no resource matches "toy_ball"`,
		"include: [toy_ball]":                                                                            `no resource matches "toy_ball"`,
		"exclude: [toy_ball]":                                                                            `no resource matches "toy_ball"`,
	} {
		t.Run(rule, func(t *testing.T) {
			enter(t, files{"go.mod": elsewhere})
			opts := initOptions(t)
			opts.SchemaFile = schemaFile(t, label, weight, serial)
			_, err := project.Init(t.Context(), opts)
			check.Must(t, err)
			config := read(t, "jetway.yaml")
			write(t, files{"jetway.yaml": config + rule + "\n"})
			generate(t, project.Options{})
			publish(t)

			next := schemaFile(t, weight, owner)
			replace(t, next, "toy_ball", "toy_kite")
			before := tree(t)
			report, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: "2.0.0", SchemaFile: next, Options: project.Options{AcceptBreaking: true}})
			check.Must(t, err)
			check.Equal(t, "refused", report.Refused, true)
			check.Equal(t, "files", tree(t), before)
			if line := fmt.Sprintf("jetway.yaml:%d:", strings.Count(config, "\n")+1); !strings.HasPrefix(report.StaleRules.Error(), line) || !strings.Contains(report.StaleRules.Error(), want) {
				t.Errorf("got the stale rules %q, want %q at %s", report.StaleRules.Error(), want, line)
			}
			change := "spec.forProvider.owner is new, and required"
			if strings.HasPrefix(rule, "include") {
				change = "is no longer generated"
			}
			if text := report.API.Text(); !strings.Contains(text, change) {
				t.Errorf("the report lacks %q:\n%s", change, text)
			}
		})
	}
}

func TestUpgradeRefusesARuleThatNeverFitted(t *testing.T) {
	enterProject(t, files{"go.mod": elsewhere})
	write(t, files{"jetway.yaml": read(t, "jetway.yaml") + "resources: {toy_box: {fields: {wieght: {name: mass}}}}\n"})
	_, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: "2.0.0", SchemaFile: schemaFile(t, label, weight)})
	expectError(t, err, `did you mean "weight"?`)
}
