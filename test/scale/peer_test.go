//go:build scale

package scale

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

// The phases, in the order in which they run.
const (
	lone   = "lone"
	create = "create"
	update = "update"
	poll   = "poll"
	plan   = "plan"
	remove = "delete"
)

var (
	sides     = flag.String("sides", "upjet,jetway,release", "the providers that TestPeer runs; it judges the ratios between those")
	phases    = flag.String("phases", "lone,create,update,poll,plan,delete", "what TestPeer measures; create always runs, and plan implies poll")
	rounds    = flag.Int("rounds", 4, "how often TestPeer has Upjet and Jetway create, update and delete a burst")
	burstSize = flag.Int("burst", 200, "the resources in a burst of TestPeer")
)

func listed(list *string, name string) bool { return slices.Contains(strings.Split(*list, ","), name) }

// TestPeer compares polls and changes with those of Upjet, which calls the same Terraform
// provider in its own process, and with those of a release that shares no CLI runs.
func TestPeer(t *testing.T) {
	for _, f := range []*flag.Flag{flag.Lookup("sides"), flag.Lookup("phases")} {
		for name := range strings.SplitSeq(f.Value.String(), ",") {
			if !listed(&f.DefValue, name) {
				t.Fatalf("-%s has %q, which is not one of %s", f.Name, name, f.DefValue)
			}
		}
	}
	t.Run("peer_key", func(t *testing.T) { compare(t, peerKey, upjet, jetway, released) })
	t.Run("aws_iam_user", func(t *testing.T) { compare(t, iamUser, jetway, released) })
}

func compare(t *testing.T, contenderOf func(*testing.T, string) contender, names ...string) {
	var fleets []*fleet
	byName := map[string]*fleet{}
	for _, name := range names {
		size := *burstSize
		if name == released {
			size = min(size, 50) // It shares nothing, so more would only take longer.
		}
		if listed(sides, name) {
			byName[name] = contenderOf(t, name).start(t, size)
			fleets = append(fleets, byName[name])
		}
	}
	if listed(phases, lone) {
		createAlone(fleets, contenderOf(t, jetway).script(t))
	}
	changeAll(fleets, listed(phases, poll) || listed(phases, plan))
	if ours, theirs := byName[jetway], byName[upjet]; ours != nil && theirs != nil && listed(phases, remove) {
		// These two are closer than one burst is to the next.
		for pair := []*fleet{theirs, ours}; len(ours.bursts[remove]) < *rounds; {
			slices.Reverse(pair)
			changeAll(pair, false)
		}
	}

	t.Log("for each resource, in CPU ms and counts:\n" + table(fleets))
	fmt.Fprintf(&tables, "\n%s, for each resource, in CPU ms and counts:\n%s", t.Name(), table(fleets))
	for _, f := range fleets {
		if len(f.lone) > 0 {
			figure(t, "lone create on "+f.name+", s to Ready", median(f.lone))
		}
	}
	if ours := byName[jetway]; ours != nil {
		judgeWrites(t, ours)
		if theirs := byName[upjet]; theirs != nil {
			judgeAgainstUpjet(t, ours, theirs)
		}
		if theirs := byName[released]; theirs != nil {
			judgeAgainstRelease(t, ours, theirs)
		}
	}
}

// changeAll takes new resources through their life. The fleets take turns in each phase, so that they meet the same machine.
func changeAll(fleets []*fleet, polls bool) {
	each := func(wanted bool, step func(*fleet)) {
		for _, f := range fleets {
			if wanted {
				step(f)
			}
		}
	}
	each(true, (*fleet).createAll)
	for _, team := range []string{"b", "c"} {
		each(listed(phases, update), func(f *fleet) { f.updateAll(team) })
	}
	each(polls, func(f *fleet) {
		if f.pollAll(); listed(phases, plan) && f.name != upjet {
			f.planAll()
		}
		f.restartWith(time.Hour, 24*time.Hour)
	})
	each(listed(phases, remove), (*fleet).deleteAll)
}

// createAlone has each fleet and the script make lone creates, in turns.
func createAlone(fleets []*fleet, s *script) {
	defer s.close()
	const rest = 500 * time.Millisecond // The last create has work left after it is Ready.
	for range 75 {
		for _, f := range fleets {
			time.Sleep(rest)
			f.createAlone()
		}
		time.Sleep(rest)
		s.createAlone()
	}
	s.report(fleets)
}

func table(fleets []*fleet) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "PHASE\tOF\tPROVIDER AND CHILDREN\t(ITSELF\tCLI\tPLUGIN)\tAPI SERVER AND ETCD\tWRITES\tGETS\tCLI RUNS\tPEAK MiB\t(ITSELF\tCLI\tPLUGIN\tANONYMOUS)\tALL DONE, s")
	for _, phase := range []string{poll, create, update, remove, plan} {
		for _, f := range fleets {
			c, ok := f.costs[phase]
			if !ok {
				continue
			}
			fmt.Fprintf(w, "%s\t%s\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\t%.2f\t%.2f\t%.2f\t", phase, f.name, c.cpu, c.own, c.cpu-c.own-c.plugins, c.plugins, c.servers, c.writes, c.gets, c.cliRuns)
			if m := c.peak; m.total > 0 {
				fmt.Fprintf(w, "%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.1f", m.total, m.own, m.total-m.own-m.plugins, m.plugins, m.anonymous, c.seconds)
			}
			fmt.Fprintln(w)
		}
	}
	_ = w.Flush() // A builder does not fail.
	return text.String()
}

func judgeWrites(t *testing.T, ours *fleet) {
	for _, target := range []struct {
		phase  string
		writes float64
	}{{poll, 0}, {create, 7}, {update, 4}, {remove, 5}, {plan, 0}} {
		if c, ok := ours.costs[target.phase]; ok {
			atMost(t, target.phase+", API writes besides the config's", math.Round((c.writes-c.configWrites)*1e6)/1e6, target.writes)
		}
	}
}

func judgeAgainstUpjet(t *testing.T, ours, theirs *fleet) {
	var ourPeak, theirPeak float64
	for _, phase := range []string{poll, create, update, remove} {
		a, ok := ours.costs[phase]
		if b := theirs.costs[phase]; ok {
			atMost(t, phase+", provider and children / Upjet's", a.cpu/b.cpu, 2)
			atMost(t, phase+", with API server and etcd / Upjet's", (a.cpu+a.servers)/(b.cpu+b.servers), 1)
			for i, c := range ours.bursts[phase] {
				other := theirs.bursts[phase][i]
				t.Logf("%s, burst %d, with API server and etcd: %.1f ms against Upjet's %.1f", phase, i+1, c.cpu+c.servers, other.cpu+other.servers)
			}
			ourPeak, theirPeak = max(ourPeak, a.peak.total), max(theirPeak, b.peak.total)
		}
	}
	atMost(t, "peak memory / Upjet's", ourPeak/theirPeak, 1.5)
	if len(ours.lone) > 0 {
		figure(t, "lone create / Upjet's", median(ours.lone)/median(theirs.lone))
	}
}

func judgeAgainstRelease(t *testing.T, ours, theirs *fleet) {
	for _, phase := range []string{create, update, remove} {
		if c, ok := ours.costs[phase]; ok {
			figure(t, phase+", provider and children / the release's", c.cpu/theirs.costs[phase].cpu)
		}
	}
	if c, ok := ours.costs[plan]; ok {
		atLeast(t, "the release's hourly plan / ours", theirs.costs[plan].cpu/c.cpu, 6)
	}
	if len(ours.lone) > 0 {
		atMost(t, "lone create / the release's", median(ours.lone)/median(theirs.lone), 0.4)
	}
}
