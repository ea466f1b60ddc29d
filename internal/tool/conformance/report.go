package conformance

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// A Step is one part of the suite.
type Step string

// The steps.
const (
	Create     Step = "create"
	Poll       Step = "poll"
	Update     Step = "update"
	Restart    Step = "restart"
	Import     Step = "import"
	Delete     Step = "delete"
	Conditions Step = "conditions"
)

var steps = []Step{Create, Poll, Update, Restart, Import, Delete, Conditions}

// An Outcome is how a step ended.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Skipped is for a step that does not apply, or could not be taken.
	Skipped Outcome = "skipped"
)

// A Result is the outcome of one step for one resource.
type Result struct {
	APIVersion string `json:"apiVersion"`
	// Resource is "Kind namespace/name".
	Resource string  `json:"resource"`
	File     string  `json:"file"`
	Step     Step    `json:"step"`
	Outcome  Outcome `json:"outcome"`
	Message  string  `json:"message,omitempty"`
	Seconds  float64 `json:"seconds"`
}

// A Need is the fields of a resource that only a person can fill in.
type Need struct {
	Resource string   `json:"resource"`
	File     string   `json:"file"`
	Fields   []string `json:"fields"`
}

// A Report is the outcome of a run.
type Report struct {
	Provider string `json:"provider"`
	// Passed is set if the run came to its end, no step failed, and nothing is left.
	Passed      bool `json:"passed"`
	Interrupted bool `json:"interrupted"`
	// Results are in order of resource, and then of step.
	Results []Result `json:"results"`
	// NeedValues are the resources that were not tested because a person has yet to fill them in.
	NeedValues []Need `json:"needValues,omitempty"`
	// Leftovers describes the resources that could not be deleted.
	Leftovers []string `json:"leftovers"`
	// State is the folder that keeps their state. It is empty once all is cleaned up.
	State string `json:"state,omitempty"`
}

func (r *Report) add(cases []*testCase) {
	for _, c := range cases {
		for _, step := range steps {
			r.Results = append(r.Results, c.results[step])
		}
		if c.needs != nil {
			r.NeedValues = append(r.NeedValues, Need{describe(c), c.File, c.needs})
		}
	}
}

func (r *Report) count(outcome Outcome) (n int) {
	for _, result := range r.Results {
		if result.Outcome == outcome {
			n++
		}
	}
	return n
}

// Unfinished says what was not cleaned up, and what to do about it. It is empty if all was.
func (r *Report) Unfinished() string {
	if r.State == "" {
		return ""
	}
	var b strings.Builder
	b.WriteString("The clean-up did not finish, so real resources may still exist.\n")
	for _, leftover := range r.Leftovers {
		fmt.Fprintf(&b, "  %s\n", leftover)
	}
	fmt.Fprintf(&b, "Their state is kept in %s. Remove the cause and run the test again, with the same account in the environment: it deletes them first.\n"+
		"If you delete them yourself, remove that folder.\n", r.State)
	return b.String()
}

var labels = map[Outcome]struct{ text, colour string }{Passed: {"pass", "32"}, Failed: {"FAIL", "31"}, Skipped: {"skip", "33"}}

// Text returns the report for people to read.
func (r *Report) Text(colour bool) string {
	var b strings.Builder
	for _, result := range r.Results {
		if result.Step == steps[0] {
			fmt.Fprintf(&b, "\n%s (%s)\n", result.Resource, result.File)
		}
		label := labels[result.Outcome].text
		if colour {
			label = "\x1b[" + labels[result.Outcome].colour + "m" + label + "\x1b[0m"
		}
		line := fmt.Sprintf("  %s  %-10s  %s", label, result.Step, strings.ReplaceAll(result.Message, "\n", "\n"+strings.Repeat(" ", 20)))
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if len(r.NeedValues) > 0 {
		fmt.Fprintf(&b, "\nThese need a person's values, so their files were not tested. In a copy, fill them in and remove the annotation %s.\n", annotationNeedsValues)
	}
	for _, need := range r.NeedValues {
		fmt.Fprintf(&b, "  %s (%s): %s\n", need.Resource, need.File, strings.Join(need.Fields, ", "))
	}
	fmt.Fprintf(&b, "\nSteps: %d passed, %d failed, %d skipped.\n%s", r.count(Passed), r.count(Failed), r.count(Skipped), r.Unfinished())
	return b.String()
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Seconds float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each result, and one in error if the run did not finish.
func (r *Report) WriteJUnit(w io.Writer) error {
	var cases []junitCase
	for _, result := range r.Results {
		c := junitCase{Class: result.APIVersion + " " + result.Resource, Name: string(result.Step), File: result.File, Seconds: result.Seconds}
		switch result.Outcome {
		case Failed:
			c.Failure = &junitNote{result.Message, result.Message}
		case Skipped:
			c.Skipped = &junitNote{Message: result.Message}
		case Passed:
		}
		cases = append(cases, c)
	}
	counts := junitCounts{Name: "provider-" + r.Provider, Failures: r.count(Failed), Skipped: r.count(Skipped)}
	if r.Interrupted {
		cases = append(cases, junitCase{Class: counts.Name, Name: "run", Error: &junitNote{Message: interrupted}})
	}
	if r.State != "" {
		cases = append(cases, junitCase{Class: counts.Name, Name: "clean-up", Error: &junitNote{"the clean-up did not finish", r.Unfinished()}})
	}
	counts.Tests, counts.Errors = len(cases), len(cases)-len(r.Results)
	text, err := xml.MarshalIndent(junitSuites{junitCounts: counts, Suite: junitSuite{counts, cases}}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
