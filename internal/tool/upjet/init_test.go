package upjet_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/admit"
	"github.com/jetway-io/jetway/internal/tool/crds"
	"github.com/jetway-io/jetway/internal/tool/project"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type files = map[string]string

// toy returns the files of the checkout in testdata. Each kind is namespaced too, in v1beta1 and with its newest fields.
func toy(t *testing.T) files {
	archive, err := txtar.ParseFile("testdata/toy.txtar")
	check.Must(t, err)
	namespaced := strings.NewReplacer("/cluster/", "/namespaced/", "toy.example.org", "toy.m.example.org", "scope: Cluster", "scope: Namespaced", "v1beta2", "v1beta1")
	all := files{}
	for _, f := range archive.Files {
		text := string(f.Data)
		all[f.Name] = text
		if earlier, newest, both := strings.Cut(text, "  - name: v1beta2\n"); both {
			head, _, _ := strings.Cut(earlier, "  - name: v1beta1\n")
			text = head + "  - name: v1beta2\n" + newest
		}
		// The archive has v1beta2 after v1beta1, so that takes its place.
		all[namespaced.Replace(f.Name)] = namespaced.Replace(text)
	}
	return all
}

func write(t *testing.T, dir string, content files) string {
	t.Helper()
	for name, text := range content {
		check.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check.Must(t, err)
	return string(content)
}

// options are for a project whose go.mod has a Jetway of its author's choice, which spares a test the copy.
func options(t *testing.T, checkout files) project.InitOptions {
	const goMod = "module example.org/toy\n\ngo 1.26.0\n\nrequire github.com/jetway-io/jetway v0.0.0\n\nreplace github.com/jetway-io/jetway => ../checkout\n"
	return project.InitOptions{Dir: write(t, t.TempDir(), files{"go.mod": goMod}), FromUpjet: write(t, t.TempDir(), checkout)}
}

// initFrom makes a project, and then takes the checkout away.
func initFrom(t *testing.T, checkout files) (dir string, report *project.Report) {
	t.Helper()
	opts := options(t, checkout)
	report, err := project.Init(t.Context(), opts)
	check.Must(t, err)
	check.Must(t, os.RemoveAll(opts.FromUpjet))
	return opts.Dir, report
}

func TestProject(t *testing.T) {
	dir, report := initFrom(t, toy(t))
	box, err := descriptor.Decode(read(t, dir, "internal/controller/descriptors/service_play_box.json"))
	check.Must(t, err)
	check.Equal(t, "the fields of Box that are ignored", box.Root.Ignored, []string{"glitter"})
	variants, err := json.MarshalIndent(box.Variants, "", "  ")
	check.Must(t, err)
	got := files{
		"jetway.yaml": read(t, dir, "jetway.yaml"), "jetway.lock": read(t, dir, "jetway.lock"),
		"REPORT": report.Upjet.Text(), "VARIANTS": string(variants) + "\n",
	}

	const golden = "testdata/want.txtar"
	want := &txtar.Archive{}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		want.Files = append(want.Files, txtar.File{Name: name, Data: []byte(got[name])})
	}
	if *update {
		check.Must(t, os.WriteFile(golden, txtar.Format(want), 0o644))
	}
	check.Equal(t, golden, string(txtar.Format(want)), read(t, golden))

	for _, text := range []string{"Holds toys.", "What the box says."} {
		if !strings.Contains(read(t, dir, "package/crds/play.toy.example.org_boxes.yaml"), text) {
			t.Errorf("the CRD of Box lacks the description %q", text)
		}
	}
}

func generate(t *testing.T, dir string) *project.Report {
	t.Helper()
	p, err := project.Open(t.Context(), dir)
	check.Must(t, err)
	report, err := p.Generate(t.Context(), project.Options{})
	check.Must(t, err)
	return report
}

func TestTheCheckoutIsNeverNeededAgain(t *testing.T) {
	dir, _ := initFrom(t, toy(t))
	check.Equal(t, "the files that a second run changes", generate(t, dir).Changes.Stale(), nil)

	write(t, dir, files{"jetway.yaml": strings.Replace(read(t, dir, "jetway.yaml"), "\ninclude: []", "\ninclude: [toy_kite]", 1)})
	report := generate(t, dir)
	check.Equal(t, "the resources, with a new one", report.Summary.Resources, 4)
	check.Equal(t, "the breaks", len(report.API.Of(compat.Breaking)), 0)

	write(t, dir, files{"jetway.yaml": strings.Replace(read(t, dir, "jetway.yaml"), "conventions: Upjet", "conventions: Upjet\n  namespacedGroup: m.example.org", 1)})
	check.Equal(t, "moving the namespaced kinds is refused", generate(t, dir).Refused, true)
}

func TestAnEarlierShapeCannotBeStored(t *testing.T) {
	checkout := toy(t)
	maps.DeleteFunc(checkout, func(name, _ string) bool {
		return strings.Contains(name, "namespaced") || strings.Contains(name, ".m.")
	})
	dir, _ := initFrom(t, checkout)
	write(t, dir, files{"jetway.yaml": read(t, dir, "jetway.yaml") + "  toy_b?x: {version: v1beta1}\n"})
	p, err := project.Open(t.Context(), dir)
	check.Must(t, err)
	if _, err = p.Generate(t.Context(), project.Options{}); err == nil || !strings.Contains(err.Error(), "published with other fields than v1beta2") {
		t.Errorf("got %v, want a refusal of the version", err)
	}
}

func TestAFieldThatTheReleaseLacksKeepsItsReference(t *testing.T) {
	checkout := toy(t)
	checkout["config/schema.json"] = strings.Replace(checkout["config/schema.json"], `"list_id"`, `"other"`, 1)
	dir, _ := initFrom(t, checkout)
	if want := "ignored removed ref=wishRef selector=wishSelector to=toy_wish_list.id"; !strings.Contains(read(t, dir, "jetway.lock"), want) {
		t.Errorf("the lock has no line with %q", want)
	}
}

func TestTheirManifestsAreAccepted(t *testing.T) {
	dir, _ := initFrom(t, toy(t))
	source, err := crds.Open(dir)
	check.Must(t, err)
	all, err := source.CRDs(t.Context())
	check.Must(t, err)
	const secrets = "pinSecretRef: {name: a, key: b, namespace: c}, codesSecretRef: [{name: a, key: b, namespace: c}], keyWo: plain, note: plain"
	for _, tc := range []struct{ crd, version, arguments, refusal string }{
		{"boxes.play.toy.example.org", "v1beta1", "label: a, lid: [{}], size: 3, maker: acme, glitter: true, " + secrets, ""},
		{"boxes.play.toy.example.org", "v1beta2", "label: a, lid: {}, size: big, brand: acme, " + secrets, ""},
		{"boxes.play.toy.m.example.org", "v1beta1", "label: a, lid: {colour: red}, size: big, brand: acme", ""},
		{"balls.play.toy.m.example.org", "v1beta1", "boxLinksRefs: [{name: '', namespace: a}], wishSelector: {namespace: a}, ballBoxRef: {name: a}, routeRef: {name: a}", ""},
		{"wishlists.play.toy.example.org", "v1beta1", "", ""},
		{"boxes.play.toy.example.org", "v1beta1", "lid: [{}]", "label is a required parameter"},
		{"boxes.play.toy.example.org", "v1beta1", "label: a, lid: {}", "must be of type array"},
		{"balls.play.toy.example.org", "v1beta1", "boxLinks: [a, a]", "Duplicate value"},
	} {
		crd := all[slices.IndexFunc(all, func(c *compat.CRD) bool { return c.Name == tc.crd })]
		var faults []string
		for _, version := range crd.Spec.Versions {
			if version.Name != tc.version {
				continue
			}
			schema, err := admit.Compile(version.Schema)
			check.Must(t, err)
			var object map[string]any
			check.Must(t, yaml.Unmarshal([]byte("spec: {forProvider: {"+tc.arguments+"}}"), &object))
			faults = append([]string{"checked"}, schema.Decode(object)...)
			for _, fault := range schema.Validate(t.Context(), object) {
				faults = append(faults, fault.Error())
			}
		}
		if got := strings.Join(faults, "; "); tc.refusal == "" && got != "checked" || !strings.Contains(got, tc.refusal) {
			t.Errorf("%s %s with %s: got %q, want %q", tc.crd, tc.version, tc.arguments, got, tc.refusal)
		}
	}
}

func TestACheckoutAsWindowsSavesIt(t *testing.T) {
	clean, _ := initFrom(t, toy(t))
	checkout := toy(t)
	for name, text := range checkout {
		checkout[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	dir, _ := initFrom(t, checkout)
	for _, name := range []string{"jetway.yaml", "jetway.lock", "descriptions.json.gz"} {
		check.Equal(t, name, read(t, dir, name), read(t, clean, name))
	}
}

func TestAnEmptyCRDFileIsReported(t *testing.T) {
	checkout := toy(t)
	checkout["package/crds/play.toy.example.org_balls.yaml"] = ""
	_, report := initFrom(t, checkout)
	check.Equal(t, "the kinds with no CRD", report.Upjet.Gaps["CRDMissing"], []string{"Ball.play.toy.example.org"})
}

func TestFlagsOverrideTheCheckout(t *testing.T) {
	checkout := toy(t)
	opts := options(t, checkout)
	opts.Version, opts.Include = "1.0.0", []string{"toy_kite"}
	opts.SchemaFile = filepath.Join(write(t, t.TempDir(), files{"older.json": strings.Replace(checkout["config/schema.json"], "toy_wish_list", "toy_wishes", 1)}), "older.json")
	report, err := project.Init(t.Context(), opts)
	check.Must(t, err)
	check.Equal(t, "the version", report.Config.Terraform.Version, "1.0.0")
	check.Equal(t, "the resources", report.Summary.Resources, 3)
	check.Equal(t, "the types that are left out", report.Upjet.Gaps["TypeMissing"], []string{"toy_robot", "toy_wish_list"})
}

func TestRefusals(t *testing.T) {
	without := func(prefix string) func(files) {
		return func(f files) {
			maps.DeleteFunc(f, func(name, _ string) bool { return strings.HasPrefix(name, prefix) })
		}
	}
	for _, tc := range []struct {
		checkout func(files)
		options  func(*project.InitOptions)
		want     string
	}{
		{checkout: without("apis/"), want: "has no folder apis"},
		{checkout: without("Makefile"), want: "name the Terraform provider with --source"},
		{checkout: without("package/"), want: "in package/crds after `make generate`"},
		{checkout: func(f files) { without("apis/")(f); f["apis/doc.go"] = "package apis" }, want: "no Go types that Upjet generated"},
		{checkout: func(f files) { f["config/external_name.go"] += "func {" }, want: "external_name.go:"},
		{checkout: func(f files) { f["config/schema.json"] = strings.ReplaceAll(f["config/schema.json"], "toy_", "game_") }, want: "none of its CRDs stands for a type"},
		{checkout: func(f files) {
			for name, text := range f {
				f[name] = strings.ReplaceAll(text, "play.toy", "a.play.toy")
			}
			f["package/crds/config.yaml"] = strings.NewReplacer("a.play.", "", "Login", "ProviderConfig", "managed, ", "").Replace(f["package/crds/play.toy.example.org_logins.yaml"])
			f["package/crds/config.m.yaml"] = strings.NewReplacer("a.play.", "", "Login", "ProviderConfig", "managed, ", "").Replace(f["package/crds/play.toy.m.example.org_logins.yaml"])
		}, want: "are not in the group of its provider configs"},
		{options: func(o *project.InitOptions) { o.FromUpjet += "/nowhere" }, want: "nowhere: no such file"},
		{options: func(o *project.InitOptions) { o.APIGroup = "toy.example.com" }, want: "--api-group cannot go with --from-upjet"},
		{options: func(o *project.InitOptions) { write(t, o.Dir, files{"jetway.yaml": ""}) }, want: "is a project already"},
		{options: func(o *project.InitOptions) { o.Dir = o.FromUpjet }, want: "is the checkout itself"},
		// The checkout's schema is that of another release.
		{options: func(o *project.InitOptions) { o.Version, o.TerraformBinary = "2.0.0", "no-such-cli" }, want: "no-such-cli"},
	} {
		checkout := toy(t)
		if tc.checkout != nil {
			tc.checkout(checkout)
		}
		opts := options(t, checkout)
		if tc.options != nil {
			tc.options(&opts)
		}
		if _, err := project.Init(t.Context(), opts); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want an error with %q", err, tc.want)
		}
		if _, err := os.Stat(filepath.Join(opts.Dir, "jetway.lock")); err == nil {
			t.Errorf("the run that failed with %q wrote a lock", tc.want)
		}
	}
}
