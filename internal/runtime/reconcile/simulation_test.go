package reconcile

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

var seed = flag.Uint64("seed", 1, "chooses the simulated histories")

// A simObject is a managed resource of the model.
type simObject struct {
	record         state.Record
	missing        streak
	deleting, gone bool
	// warned lists the IDs that a warning has named.
	warned []int
}

// A simProvider makes the runtime's choices, and changes records, with the runtime's own
// functions. It calls them in the order in which observe, converge and the gate do.
type simProvider struct {
	*world
	weigh    func(absence) finding
	approved bool
	// blind is set once a choice has been made with no other resource to compare with. A fault
	// that lasts through all its reads then looks like the truth, and the docs say so.
	blind bool

	holds, recreated int
}

func (p *simProvider) reconcile(o *simObject) {
	config := p.config
	now := p.look(o, config)
	if now == missing && o.record.Instance != nil && o.record.Gone == nil {
		if !p.confirm(o, config) {
			return
		}
		if now = p.look(o, config); now == missing {
			o.record, o.warned = o.record.After(state.GivenUp(p.now)), append(o.warned, idOf(o.record.Instance))
		}
	}
	o.missing = streak{}
	switch {
	case now == unread:
	case now == present:
		o.record = o.record.After(state.Seen(state.Sighting{Via: config.digest}), state.Found(state.ConfigRef{}, "", false))
		// The destroy follows a fresh read at once, so no fault begins between the two.
		if o.deleting && p.afterQueue(config) && p.read(config, o.record.Instance) == present {
			p.things[idOf(o.record.Instance)].deleted, o.gone = true, true
		}
	case o.deleting:
		o.gone = true
	default:
		p.create(o, config)
	}
}

func (p *simProvider) look(o *simObject, config simConfig) presence {
	if o.record.Instance == nil {
		return missing
	}
	now := p.read(config, o.record.Instance)
	if now == missing && locate(evidence{record: o.record, deleting: o.deleting, now: p.now}) != absent {
		return unread
	}
	return now
}

func (p *simProvider) confirm(o *simObject, config simConfig) bool {
	o.missing = o.missing.missed(p.now, config.digest)
	a := absence{
		lasted: o.missing.lasted(), delay: simDelay, approved: p.approved,
		configChanged: !slices.Contains(o.record.Via, config.digest), witnesses: p.examine(o, config),
	}
	f := p.weigh(a)
	if f == heldForConfig || f == heldForMass {
		p.holds++
	}
	p.blind = p.blind || f == confirmed && len(a.witnesses) == 0 && p.lying() && !p.things[idOf(o.record.Instance)].deleted
	return f == confirmed
}

func (p *simProvider) examine(o *simObject, config simConfig) (witnesses []witness) {
	p.pass(p.random(simCall))
	for _, n := range p.objects {
		if n != o && !n.gone && n.record.Instance != nil && n.record.Gone == nil {
			shared := len(o.record.Via) == 0 || slices.Contains(n.record.Via, o.record.Via[len(o.record.Via)-1])
			witnesses = append(witnesses, witness{presence: p.answer(config, n.record.Instance), sameKind: true, shared: shared})
		}
	}
	return witnesses
}

func (p *simProvider) create(o *simObject, config simConfig) {
	if !slices.Contains(o.record.Via, config.digest) && !p.approved {
		witnesses := p.examine(o, config)
		if misdirected(witnesses) {
			return
		}
		p.blind = p.blind || config.server != rightServer && !slices.ContainsFunc(witnesses, func(w witness) bool { return w.presence != unread })
	}
	change := state.Change{Inputs: config.digest, Via: config.digest, Creates: true}
	if v, _ := decide(facts{action: engine.Create, mayCreate: true, attempt: o.record.AttemptWith(change.Inputs), now: p.now}); v != apply ||
		!p.afterQueue(config) || o.deleting || o.record.Instance != nil && p.read(config, o.record.Instance) != missing {
		return
	}
	if o.record.Instance != nil {
		p.recreated++
	}
	o.record = o.record.After(state.Calling(change, nil, &state.Intent{}))
	res := state.Result{Error: "refused", At: p.now}
	if p.pass(p.random(simCall)); p.fault != failing {
		res = state.Result{Instance: p.add(config.server, o), Created: true, At: p.now}
	}
	o.record = o.record.After(state.Applied(change, res))
	if res.Created {
		o.record = o.record.After(state.Settled(state.Settlement{}))
	}
}

// afterQueue lets a plan wait for its turn, and reports whether its config is still the same.
func (p *simProvider) afterQueue(config simConfig) bool {
	p.pass(p.random(simQueue))
	return p.config == config
}

// run plays one history, lets the world calm down, and has a person release what is still held.
func (p *simProvider) run() {
	for range 40 {
		p.pass(p.random(2 * time.Second))
		if o := p.objects[p.rand.IntN(len(p.objects))]; !o.gone {
			p.reconcile(o)
		}
	}
	p.calmDown()
	for round := range 6 {
		p.approved = round == 5
		p.pass(time.Minute)
		for _, o := range p.objects {
			if !o.gone {
				p.reconcile(o)
			}
		}
	}
}

// faults judges the history from the outside.
func (p *simProvider) faults() (faults []string) {
	live := map[*simObject]int{}
	for id, t := range p.things {
		if t.deleted {
			continue
		}
		live[t.owner]++
		tracked := !t.owner.gone && idOf(t.owner.record.Instance) == id
		remembered := slices.Contains(t.owner.warned, id) &&
			(t.owner.gone || slices.ContainsFunc(t.owner.record.Untracked, func(u state.Untracked) bool { return idOf(u.Instance) == id }))
		switch {
		case !tracked && !remembered:
			faults = append(faults, "forgotten in silence")
		case p.blind:
		case !tracked:
			faults = append(faults, "duplicated or left behind")
		case t.server != rightServer:
			faults = append(faults, "created in the wrong place")
		}
	}
	for _, o := range p.objects {
		if o.deleting != o.gone || !o.deleting && live[o] == 0 {
			faults = append(faults, "never converged")
		}
	}
	return faults
}

func TestSimulatedHistories(t *testing.T) {
	var holds, recreated, blind int
	for n := range uint64(histories) {
		p := &simProvider{world: newWorld(*seed, n), weigh: weigh}
		p.run()
		if faults := p.faults(); len(faults) > 0 {
			t.Fatalf("history %d of seed %d: %v", n, *seed, faults)
		}
		if holds, recreated = holds+p.holds, recreated+p.recreated; p.blind {
			blind++
		}
	}
	t.Logf("%d histories: %d holds, %d creates of what was gone; %d had a fault and nothing to compare with", histories, holds, recreated, blind)
	if holds == 0 || recreated == 0 || blind > histories/10 {
		t.Error("the histories prove too little")
	}
}

// The model has to catch a provider that leaves out any part of the rule.
func TestSimulationCatchesCredulity(t *testing.T) {
	for what, forget := range map[string]func(*absence){
		"the other resources": func(a *absence) {
			for i := range a.witnesses {
				a.witnesses[i].presence = present
			}
		},
		"a changed config": func(a *absence) { a.configChanged = false },
		"the delay":        func(a *absence) { a.delay = 0 },
	} {
		caught := false
		for n := uint64(0); n < 5_000 && !caught; n++ {
			p := &simProvider{world: newWorld(*seed, n), weigh: func(a absence) finding { forget(&a); return weigh(a) }}
			p.run()
			caught = len(p.faults()) > 0
		}
		if !caught {
			t.Errorf("no history goes wrong for a provider that ignores %s", what)
		}
	}
}

// instances and ids stand for the things of any world.
var instances, ids = func() ([]*tf.Instance, map[string]int) {
	all, ids := make([]*tf.Instance, 100), map[string]int{}
	for id := range all {
		all[id] = &tf.Instance{Attributes: fmt.Appendf(nil, `{"id":"%d"}`, id)}
		ids[string(all[id].Attributes)] = id
	}
	return all, ids
}()

func idOf(i *tf.Instance) int {
	if i == nil {
		return -1
	}
	return ids[string(i.Attributes)]
}
