//go:build !unit

package engine

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf"
)

func ordered(name, order string) tf.Object { return tf.Object{"name": name, "order": order} }

// bystanders returns one function for each sort of change. done waits for them, and checks their results.
func (f *fixture) bystanders() (functions []func(*Client), done func()) {
	prior := func(name string) *tf.Instance { return f.create(ordered(name, "")).Instance }
	var all sync.WaitGroup
	for want, r := range map[Action]Request{
		Create:  {Body: ordered("created", "")},
		Update:  {Body: ordered("updated", "anything"), Prior: prior("updated")},
		Replace: {Body: ordered("successor", ""), Prior: prior("replaced")},
		Delete:  {Prior: prior("deleted")},
		None:    {Body: ordered("kept", ""), Prior: prior("kept")},
	} {
		all.Add(1)
		functions = append(functions, func(c *Client) {
			defer all.Done()
			if action, o := f.change(c, r); action != want || o.Err != nil {
				f.Errorf("a bystander's %q came to %q, with the error %v", want, action, o.Err)
			}
		})
	}
	return functions, func() {
		all.Wait()
		for call, want := range map[[2]string]int{
			{"apply", "created"}: 1, {"apply", "updated"}: 2, {"destroy", "replaced"}: 1, {"apply", "successor"}: 1, {"destroy", "deleted"}: 1, {"apply", "kept"}: 1,
		} {
			check.Equal(f, fmt.Sprint("the calls to ", call), f.calls(call[0], call[1]), want)
		}
	}
}

func TestEverySortOfChangeSharesOneRun(t *testing.T) {
	bothCLIs(t, func(t *testing.T, cli string) {
		f := withTestPlugin(t, cli)
		functions, done := f.bystanders()
		applies, plans, shows := f.countRuns("apply"), f.countRuns("plan"), f.countRuns("show")
		f.together(f.changes, functions...)
		done()
		check.Equal(t, "the apply, plan and show commands", []int{applies(), plans(), shows()}, []int{1, 0, 0})
	})
}

func TestAFailureStaysWithItsResource(t *testing.T) {
	for purpose, c := range map[string]struct {
		body    tf.Object
		want    string
		invalid bool
		// runs is 2 where the CLI itself gives up.
		runs int
	}{
		"the plugin rejects it":          {ordered("private", "fail to validate"), "cannot validate private", true, 1},
		"the plugin cannot plan it":      {ordered("private", "fail to plan"), "cannot plan private", false, 1},
		"the plugin cannot apply it":     {ordered("private", "fail to apply"), "cannot apply private", false, 1},
		"the CLI rejects it":             {tf.Object{"name": []any{"private"}}, "Incorrect attribute value type", true, 2},
		"the CLI rejects its plan":       {ordered("private", "plan another name"), "invalid value for test_thing.this.name", false, 2},
		"the CLI finds its result amiss": {ordered("private", "apply another name"), "changes to test_thing.this", false, 1},
	} {
		t.Run(purpose, func(t *testing.T) {
			bothCLIs(t, func(t *testing.T, cli string) {
				f := withTestPlugin(t, cli)
				functions, done := f.bystanders()
				_, alone := f.change(f.client(), Request{Body: c.body})
				var shared Outcome
				runs := f.countRuns("apply")
				f.together(f.changes, append(functions, func(client *Client) { _, shared = f.change(client, Request{Body: c.body}) })...)()
				done()
				if _, invalid := errors.AsType[InvalidError](shared.Err); invalid != c.invalid || !strings.Contains(fmt.Sprint(shared.Err), c.want) {
					t.Errorf("got the error %#v; want one with %q", shared.Err, c.want)
				}
				check.Equal(t, "its error, against that of a run of its own", fmt.Sprint(shared.Err), fmt.Sprint(alone.Err))
				check.Equal(t, "its state, likewise", shared.Instance, alone.Instance)
				check.Equal(t, "the runs", runs(), c.runs)
			})
		})
	}
}

func TestASlowCallHoldsUpNoOtherResource(t *testing.T) {
	for _, stage := range []string{"validate", "plan", "apply"} {
		t.Run(stage, func(t *testing.T) {
			bothCLIs(t, func(t *testing.T, cli string) {
				f := withTestPlugin(t, cli)
				functions, done := f.bystanders()
				var slow Outcome
				amiss := make(chan error)
				wait := f.together(f.changes, append(functions,
					func(c *Client) { _, slow = f.change(c, Request{Body: ordered("slow", "wait to "+stage)}) },
					func(c *Client) { // The CLI tells of this one only as it exits.
						_, o := f.change(c, Request{Body: ordered("amiss", "apply another name")})
						amiss <- o.Err
					})...)
				done()
				check.Equal(t, "whether the CLI's complaint has come", strings.Contains(fmt.Sprint(<-amiss), "inconsistent result"), true)
				f.create(ordered("later", ""))
				f.proceed()
				wait()
				check.Must(t, slow.Err)
				check.Equal(t, "its ID", slow.Result.Values["id"], any("id of slow"))
				for _, stage := range []string{"validate", "plan", "apply"} {
					check.Equal(t, "its calls to "+stage+", against a quick one's", f.calls(stage, "slow"), f.calls(stage, "created"))
				}
			})
		})
	}
}

func TestOnlyAPlanThatIsAppliedReachesThePlugin(t *testing.T) {
	bothCLIs(t, func(t *testing.T, cli string) {
		f := withTestPlugin(t, cli)
		functions, done := f.bystanders()
		prior, refusal, decided := f.create(ordered("held", "")).Instance, errors.New("the claim is taken"), make(chan struct{})
		plan := func(r Request, use func(*Plan)) func(*Client) {
			return func(c *Client) {
				if p, err := c.Plan(t.Context(), r); err != nil {
					t.Error(err)
				} else {
					use(p)
				}
			}
		}
		var refused, late Outcome
		wait := f.together(f.changes, append(functions,
			plan(Request{Body: ordered("unapproved", ""), Prior: prior}, (*Plan).Close),
			plan(Request{Body: ordered("refused", "")}, func(p *Plan) { refused = p.Apply(t.Context(), func(*tf.Instance) error { return refusal }) }),
			plan(Request{Body: ordered("late", "")}, func(p *Plan) {
				<-decided
				late = p.Apply(t.Context(), func(*tf.Instance) error { return nil })
			}))...)
		done()
		check.Equal(t, "the calls of a plan that is not yet applied", f.calls("apply", "late"), 0)
		close(decided)
		wait()
		check.Must(t, late.Err)
		check.Equal(t, "whether the refusal is the outcome", refused == Outcome{Err: refusal}, true)
		check.Equal(t, "the calls", []int{f.calls("destroy", "held"), f.calls("apply", "unapproved"), f.calls("apply", "refused"), f.calls("apply", "late")}, []int{0, 0, 0, 1})
	})
}

func TestANinthDestroyWaitsUntilTheOthersAreSlow(t *testing.T) {
	f := withTestPlugin(t, testbed.Program(t, "tofu"))
	var functions []func(*Client)
	admitted := make(chan time.Time)
	for i := range maxDestroys + 1 {
		prior := f.create(ordered(fmt.Sprint("slow-", i), "wait to destroy")).Instance
		functions = append(functions, func(c *Client) {
			p, err := c.PlanDelete(t.Context(), prior)
			if err == nil {
				err = p.Apply(t.Context(), func(*tf.Instance) error { admitted <- time.Now(); return nil }).Err
			}
			check.Equal(t, "a destroy's error", fmt.Sprint(err), "<nil>")
		})
	}
	began, wait := time.Now(), f.together(f.changes, functions...)
	for range maxDestroys {
		<-admitted
	}
	check.Equal(t, "whether the last has waited", (<-admitted).Sub(began) >= slowDestroy, true)
	f.proceed()
	wait()
}

func TestACrashIsNothingToTheChangesThatWereNotYetSent(t *testing.T) {
	f := withTestPlugin(t, testbed.Program(t, "tofu"))
	planned, crashed := make(chan struct{}), make(chan struct{})
	var bystander, culprit *Client
	var late, crash Outcome
	f.together(f.changes,
		func(c *Client) {
			bystander = c
			p, err := c.Plan(t.Context(), Request{Body: ordered("late", "")})
			close(planned)
			if <-crashed; err != nil {
				late.Err = err
				return
			}
			late = p.Apply(t.Context(), func(*tf.Instance) error { return nil })
		},
		func(c *Client) {
			defer close(crashed)
			culprit = c
			p, err := c.Plan(t.Context(), Request{Body: ordered("crashing", "crash to apply")})
			if <-planned; err != nil {
				crash.Err = err
				return
			}
			crash = p.Apply(t.Context(), func(*tf.Instance) error { return nil })
		})()
	check.Must(t, late.Err)
	check.Equal(t, "whether the bystander has heard of a crash", bystander.Calls().Crash != nil, false)
	if !crash.Unknown || !culprit.Calls().CreateCutOff || !strings.Contains(fmt.Sprint(crash.Err), "panic: cannot apply crashing") {
		t.Errorf("the culprit got %+v, after the calls %+v", crash, culprit.Calls())
	}
	check.Equal(t, "the calls", []int{f.calls("apply", "late"), f.calls("apply", "crashing")}, []int{1, 1})
}

func TestNoChangeIsSentOnceThePluginsAreInterrupted(t *testing.T) {
	f := withTestPlugin(t, testbed.Program(t, "tofu"))
	p, err := f.client().Plan(t.Context(), Request{Body: ordered("a", "")})
	check.Must(t, err)
	o := p.Apply(t.Context(), func(*tf.Instance) error {
		f.Interrupt(t.Context())
		return nil
	})
	check.Equal(t, "whether it was refused", o == Outcome{Err: errStopping}, true)
	check.Equal(t, "the calls", f.calls("apply", "a"), 0)
}

func TestPlansThatOnlyLookShareARun(t *testing.T) {
	bothCLIs(t, func(t *testing.T, cli string) {
		f := withTestPlugin(t, cli)
		prior, got := f.create(ordered("a", "")).Instance, make([]string, 5)
		foresee := func(i int, body tf.Object) func(*Client) {
			return func(c *Client) {
				if plan, err := c.Foresee(t.Context(), Request{Body: body, Prior: prior}); err != nil {
					got[i] = err.Error()
				} else {
					got[i] = fmt.Sprintf("%s %v", plan.Action, plan.Details)
				}
			}
		}
		differs := func(i int, body tf.Object) func(*Client) {
			return func(c *Client) {
				got[i] = fmt.Sprint(c.Differs(t.Context(), Request{Body: body, Prior: prior}, time.Hour))
			}
		}
		applies, plans, shows := f.countRuns("apply"), f.countRuns("plan"), f.countRuns("show")
		f.together(f.looks, foresee(0, ordered("a", "")), foresee(1, tf.Object{"name": "a", "order": tf.Unknown{}}), foresee(2, ordered("b", "fail to plan")),
			differs(3, ordered("a", "")), differs(4, ordered("b", "")))()
		check.Equal(t, "the plans", got, []string{
			" <nil>", "update &{map[id:id of a name:a order:] map[id:id of a name:a] map[order:true] []}", "cannot plan b", "false <nil>", "true <nil>",
		})
		check.Equal(t, "the apply, plan and show commands", []int{applies(), plans(), shows()}, []int{0, 1, 1})
	})
}
