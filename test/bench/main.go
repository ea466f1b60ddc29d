// Command bench measures the generator on the AWS provider, beside Upjet, and
// exits 1 if it misses a target. It is a module of its own, so that Upjet is no
// dependency of Jetway.
//
// Every figure is the CPU time (user and system, children included) or the peak
// memory of a process that starts from the schema's JSON and ends with its files
// on disk. Targets for time are ratios within one run.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const (
	// minRatio is against Upjet's pipeline and controller-gen. Its third stage,
	// angryjet, is not run; with that stage the same target is a ratio of 10.
	minRatio = 7
	maxMiB   = 1024
	// maxGrowth bounds the time per resource at the largest size, against the smallest.
	maxGrowth = 1.25
	// maxDocsCost bounds the time with the provider's docs, against that of the release below.
	maxDocsCost = 1.25
	// release is a commit of Jetway that reads no docs and composes no examples.
	release = "410b770"
)

const resourcesOnly = "dataSources: {include: []}"

func main() {
	withUpjet := flag.Bool("upjet", true, "run Upjet too, which takes minutes and about 4 GiB")
	onlyDocs := flag.Bool("only-docs", false, "measure only what the provider's docs cost")
	flag.Parse()
	log.SetFlags(0)

	b := newBench()
	fmt.Printf("AWS provider %s, both scopes, %d processors\n\n", awsVersion, runtime.NumCPU())
	fmt.Printf("%-52s %8s %9s\n", "", "CPU s", "Peak MiB")

	whole := b.schema()
	check(os.MkdirAll(b.path("runs"), 0o755))
	released := b.generate(b.buildRelease(), whole, resourcesOnly, 3)
	released.print(fmt.Sprintf("The release %s, %d resources", release, len(whole.Resources)))
	ours := b.jetway(whole, resourcesOnly, "none", 3)
	ours.print(fmt.Sprintf("Jetway, %d resources", len(whole.Resources)))
	whole.writeDocs(b.fresh("docs"))
	documented := b.jetway(whole, resourcesOnly, b.path("docs"), 3)
	documented.print("Jetway, the same with docs")
	cost := documented.cpu / released.cpu
	docsResult := result{cost <= maxDocsCost, fmt.Sprintf("with docs it takes %.2f times the release's CPU (at most %.2f), and %.2f times its own without",
		cost, maxDocsCost, documented.cpu/ours.cpu)}
	if *onlyDocs {
		b.finish([]result{docsResult})
		return
	}
	all := b.jetway(whole, "", "none", 1)
	all.print(fmt.Sprintf("Jetway, with %d data sources too", len(whole.DataSources)))

	var perCopy []float64
	for _, copies := range []int{1, 2, 4, 8} {
		s := whole.sample(copies)
		u := b.jetway(s, "", "none", 1)
		u.print(fmt.Sprintf("Jetway, %d copies of a sample: %d resources", copies, len(s.Resources)))
		perCopy = append(perCopy, u.cpu/float64(copies))
	}
	growth, peak := perCopy[len(perCopy)-1]/perCopy[0], max(ours.mib, documented.mib, all.mib)
	results := []result{
		docsResult,
		{peak <= maxMiB, fmt.Sprintf("peak memory is %d MiB (at most %d)", peak, maxMiB)},
		{growth <= maxGrowth, fmt.Sprintf("time per resource at 8 times the size is %.2f of that at 1 (at most %.2f)", growth, maxGrowth)},
	}

	if *withUpjet {
		pipeline, controllerGen := b.upjet()
		pipeline.print("Upjet without 13 resources: pipeline and goimports")
		controllerGen.print("Upjet without 13 resources: controller-gen")
		ratio := (pipeline.cpu + controllerGen.cpu) / ours.cpu
		results = append(results, result{ratio >= minRatio, fmt.Sprintf("Upjet's two stages take %.1f times the CPU (at least %d)", ratio, minRatio)})
	}

	b.finish(results)
}

func (b bench) finish(results []result) {
	check(os.RemoveAll(b.path("runs")))

	fmt.Println()
	for _, r := range results {
		fmt.Println(map[bool]string{true: "met:   ", false: "MISSED:"}[r.met], r.text)
	}
	if slices.ContainsFunc(results, func(r result) bool { return !r.met }) {
		os.Exit(1)
	}
}

type result struct {
	met  bool
	text string
}

type bench struct {
	// root is the repository, and work is a scratch folder inside this module.
	root, work string
}

func newBench() bench {
	here, err := os.Getwd()
	check(err)
	b := bench{root: filepath.Join(here, "..", ".."), work: filepath.Join(here, "_build")}
	check(os.MkdirAll(b.path("bin"), 0o755))
	run(b.root, nil, "go", "build", "-o", b.path("bin"), "./cmd/jetway")
	return b
}

func (b bench) path(elem ...string) string {
	return filepath.Join(append([]string{b.work}, elem...)...)
}

// fresh returns an empty folder.
func (b bench) fresh(name string) string {
	check(os.RemoveAll(b.path(name)))
	check(os.MkdirAll(b.path(name), 0o755))
	return b.path(name)
}

// buildRelease builds the release's command from this repository's history.
func (b bench) buildRelease() (program string) {
	source, archive := b.fresh("release"), b.path("release.tar")
	run(b.root, nil, "git", "archive", "--output="+archive, release)
	run(source, nil, "tar", "-xf", archive)
	program = b.path("bin", "jetway-release")
	run(source, nil, "go", "build", "-o", program, "./cmd/jetway")
	return program
}

func (b bench) jetway(s providerSchema, settings, docs string, times int) usage {
	return b.generate(b.path("bin", "jetway"), s, settings, times, "--docs", docs)
}

// generate returns the median of some runs of jetway generate, each into a project
// that has a schema snapshot and no output yet. Old output is moved aside, not
// removed: on ext4 with no journal, making a file takes time in proportion to
// the files that were just removed.
func (b bench) generate(program string, s providerSchema, settings string, times int, initFlags ...string) usage {
	dir, err := os.MkdirTemp(b.path("runs"), "")
	check(err)
	configure := func(settings string) {
		write(filepath.Join(dir, "jetway.yaml"), `apiVersion: jetway.io/v1alpha1
kind: Provider
name: aws
terraform: {source: hashicorp/aws, version: `+awsVersion+`}
api: {scope: Both, grouping: Service}
`+settings+"\n")
	}
	// The snapshot is whole, however little is generated with it.
	configure("include: [" + slices.Min(slices.Collect(maps.Keys(s.Resources))) + "]")
	s.save(filepath.Join(dir, "input.json"))
	run(dir, nil, program, append([]string{"init", ".", "--schema", "input.json"}, initFlags...)...)
	configure(settings)

	want := 2*len(s.Resources) + 3 // There are three configs.
	if program == b.path("bin", "jetway") {
		want += 2 // There is a Preview in each scope.
	}
	if settings == "" {
		want += 2 * len(s.DataSources)
	}
	var runs []usage
	for i := range times {
		for _, output := range []string{"apis", "internal", "package", "examples", "docs"} {
			check(os.Rename(filepath.Join(dir, output), filepath.Join(dir, fmt.Sprint("_", output, i))))
		}
		runs = append(runs, run(dir, nil, program, "generate"))
		if got := countFiles(filepath.Join(dir, "package", "crds")); got != want {
			log.Fatalf("Jetway wrote %d CRDs, and should have written %d", got, want)
		}
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return runs[times/2]
}

func (b bench) upjet() (pipeline, controllerGen usage) {
	module := filepath.Dir(b.work)
	run(module, nil, "go", "build", "-o", b.path("bin"), "./upjet",
		"golang.org/x/tools/cmd/goimports", "sigs.k8s.io/controller-tools/cmd/controller-gen")

	dir := b.fresh("upjet")
	check(os.Mkdir(filepath.Join(dir, "hack"), 0o755))
	write(filepath.Join(dir, "hack", "boilerplate.go.txt"), "// Generated for a benchmark.\n")
	env := []string{"PATH=" + b.path("bin") + string(os.PathListSeparator) + os.Getenv("PATH")}
	pipeline = run(dir, env, b.path("bin", "upjet"), b.path(schemaFile), "github.com/jetway-io/jetway/test/bench/_build/upjet", dir)
	controllerGen = run(dir, nil, b.path("bin", "controller-gen"),
		"object", "crd:allowDangerousTypes=true,crdVersions=v1", "paths=./apis/...", "output:artifacts:config=./crds")
	if countFiles(filepath.Join(dir, "crds")) == 0 {
		log.Fatal("controller-gen wrote no CRD for Upjet")
	}
	check(os.RemoveAll(dir))
	return pipeline, controllerGen
}
