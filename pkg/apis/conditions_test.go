package apis

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualHasEveryCondition(t *testing.T) {
	source, err := os.ReadFile("conditions.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/conditions.md")
	if err != nil {
		t.Fatal(err)
	}
	constants := regexp.MustCompile(`xpv2\.Condition(?:Type|Reason) = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if len(constants) == 0 {
		t.Fatal("found no constants")
	}
	for _, c := range constants {
		if !strings.Contains(string(manual), "`"+c[1]+"`") {
			t.Errorf("docs/conditions.md lacks %s", c[1])
		}
	}
}
