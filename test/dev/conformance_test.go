//go:build dev

package dev

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/conformance"
)

// outcomes gives each resource a letter for each of create, poll, update, restart,
// import, delete and conditions: p passed, f failed, s skipped.
func outcomes(report *conformance.Report) map[string]string {
	all := map[string]string{}
	for _, r := range report.Results {
		all[strings.Replace(r.Resource, "default/", "", 1)] += string(r.Outcome[0])
	}
	return all
}

func TestRandomConforms(t *testing.T) {
	t.Parallel()
	junit := filepath.Join(t.TempDir(), "reports", "junit.xml")
	var stderr strings.Builder
	cmd := exec.Command(jetway(), "test", testbed.Root("config", "random"), "--output=json", "--junit", junit)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	var report conformance.Report
	if err != nil || json.Unmarshal(stdout, &report) != nil || !report.Passed {
		t.Fatalf("%v\n%s\n%s", err, &stderr, stdout)
	}
	contains(t, stderr.String(), "real resources")
	want := map[string]string{"ID suffix": "ppppppp", "UUID installation": "ppspppp", "Password app": "ppppspp", "Pet server": "ppspspp"}
	if diff := cmp.Diff(want, outcomes(&report)); diff != "" {
		t.Error(diff)
	}

	var parsed struct {
		Tests   int        `xml:"tests,attr"`
		Skipped []struct{} `xml:"testsuite>testcase>skipped"`
	}
	check.Must(t, xml.Unmarshal([]byte(read(t, junit)), &parsed))
	check.Equal(t, "JUnit's tests", parsed.Tests, 28)
	check.Equal(t, "JUnit's skipped", len(parsed.Skipped), 4)
}

// onProgress calls a function when the suite announces its key.
type onProgress map[string]func()

func (o onProgress) Write(line []byte) (int, error) {
	if f := o[strings.TrimSpace(string(line))]; f != nil {
		f()
	}
	return len(line), nil
}

// TestBrokenProviderFails gives each resource one defect, which its own step must find.
func TestBrokenProviderFails(t *testing.T) {
	t.Parallel()
	const project = "_build/providers/broken"
	defer testbed.Lock(t, "test-broken")()
	mirror, dir := faults.Init(t, "sdk", project), testbed.Root(project)

	out := &outside.Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call outside.Call
		body, _ := io.ReadAll(r.Body) // The server reports a call that is cut short.
		if json.Unmarshal(body, &call) == nil && call.Op == outside.Delete && slices.ContainsFunc(out.Things("undead"), func(t outside.Thing) bool { return t.ID == call.Thing.ID }) {
			fmt.Fprint(w, "{}")
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		out.ServeHTTP(w, r)
	}))
	defer server.Close()
	thing := func(name, annotations, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: %s, kind: Thing, metadata: {name: %s, annotations: {%s}}, spec: {forProvider: {name: %[2]s, value: a}, %[4]s}}\n", sdkAPI, name, annotations, spec)
	}
	const update = `conformance.jetway.io/update: "{value: b}"`
	precious := out.Add(outside.Thing{Name: "precious"})
	examples := filepath.Join(dir, "examples", "things.yaml")
	write(t, examples, sdkConfig(server.URL)+
		thing("sound", update, "writeConnectionSecretToRef: {name: sound}, lifecycle: {approval: Manual}")+
		thing("misspelt", "", "forProvidr: {}")+thing("refused", "", "")+thing("restless", "", "")+
		thing("idle", `conformance.jetway.io/update: "{value: a}"`, "")+thing("stubborn", update, "")+
		thing("forgetful", "", "")+thing("unreadable", "", "")+thing("undead", "", "")+thing("stuck", "", "")+
		thing("precious", `crossplane.io/external-name: "`+precious.ID+`"`, ""))

	out.Inject(outside.Fault{Op: outside.Create, Name: "refused", Error: "over quota"})
	out.Inject(outside.Fault{Op: outside.Update, Name: "stubborn", Error: "read-only"})
	stuck := out.Inject(outside.Fault{Op: outside.Delete, Name: "stuck", Error: "still attached"})
	var unreadable *outside.Injection
	report, err := conformance.Run(t.Context(), conformance.Options{
		Dir: dir, PluginDir: mirror, Timeout: testbed.Patience(), ErrorTimeout: 3 * time.Second,
		Progress: onProgress{
			"Step: poll":    func() { out.Edit("restless", func(t *outside.Thing) { t.Value = "A" }) },
			"Step: restart": func() { out.Remove("forgetful") },
			"Step: import": func() {
				unreadable = out.Inject(outside.Fault{Op: outside.Read, Name: "unreadable", Error: "no such ID"})
			},
			"Step: delete": func() { unreadable.Lift() },
		},
	})
	check.Must(t, err)
	text := report.Text(false)
	if diff := cmp.Diff(map[string]string{
		"Thing sound": "ppppppp", "Thing misspelt": "fssssss", "Thing refused": "fsssspp", "Thing restless": "pfssspp",
		"Thing idle": "ppfsspp", "Thing stubborn": "ppfsspp", "Thing forgetful": "ppsfspp", "Thing unreadable": "ppspfpp",
		"Thing undead": "ppsppfp", "Thing stuck": "ppsppfp", "Thing precious": "sssssss",
	}, outcomes(report)); diff != "" || report.Passed {
		t.Fatalf("%s\n%s", diff, text)
	}
	for _, want := range []string{"forProvidr", "over quota", "Update value", "changed nothing", "read-only", "no such ID", "an import still finds", "an import no longer finds it", "still attached", "state is kept"} {
		contains(t, text, want)
	}
	left := func() (names []string) {
		for _, name := range []string{"sound", "refused", "restless", "idle", "stubborn", "forgetful", "unreadable", "undead", "stuck", "precious"} {
			if len(out.Things(name)) > 0 {
				names = append(names, name)
			}
		}
		return names
	}
	check.Equal(t, "things left", fmt.Sprint(left()), "[undead stuck precious]")
	check.Equal(t, "leftovers", len(report.Leftovers), 1)

	t.Log("The next run deletes what was left, though its own config leads to another account. Ctrl-C in the middle of a create leaves nothing either.")
	stuck.Lift()
	other, otherURL := faults.Serve(t)
	write(t, examples, sdkConfig(otherURL)+thing("slow", "", ""))
	held := other.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
	run := start(t, "test", dir, "--plugin-dir", mirror)
	awaitHit(t, held)
	run.PressCtrlC()
	run.AwaitLog("Step: delete", 1)
	held.Lift()
	expectExit(t, run, 2, "Deleting Thing default/stuck, which an earlier run left", "skip  create      the run was interrupted")
	check.Equal(t, "things left", fmt.Sprint(left()), "[undead precious]")
	check.Equal(t, "things left in the other account", len(other.Things("slow")), 0)
	if _, err := os.Stat(report.State); !os.IsNotExist(err) {
		t.Errorf("the state is still there: %v", err)
	}

	t.Log("A failed step is a finding.")
	write(t, examples, sdkConfig(server.URL)+thing("misspelt", "", "forProvidr: {}"))
	run.Start()
	expectExit(t, run, 1, "FAIL  create")
}
