package testbed

import "strings"

// RaceFlag makes go build use the race detector if the running binary does. It
// is the only flag that affects compilation, so a provider shares its compiled
// dependencies with the tests.
const RaceFlag = "-race=" + raceEnabled

// BuildProvider is [Build] for a provider's main package, with [RaceFlag].
func BuildProvider(t T, pkg string) string {
	t.Helper()
	binary := Root("_build", "bin"+raceSuffix, binaryName(pkg))
	Compile(t, Root(), binary, RaceFlag, pkg)
	return binary
}

// failOnRace ends the provider, and fails if the race detector has reported in
// any of its lives. It goes by the log, since a killed process has no exit status.
func (p *Provider) failOnRace() {
	const heading, rule = "WARNING: DATA RACE\n", "==================\n"
	p.Kill()
	reports := strings.Split(p.Log(), heading)[1:]
	for i, report := range reports {
		reports[i], _, _ = strings.Cut(report, rule)
	}
	if len(reports) > 0 {
		p.t.Fatalf("the race detector reported in %s:\n%s%s", p.name, heading, strings.Join(reports, heading))
	}
}
