package reconcile

import (
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/configs"
	"github.com/jetway-io/jetway/pkg/apis"
)

// trust is what this process knows of where each config leads. Losing it costs a few
// reads, or at worst a second approval.
type trust struct {
	mu       sync.Mutex
	byConfig map[cluster.Key]configTrust
}

type configTrust struct {
	// digest is that of the configuration which was last shown to lead to the right place.
	digest   string
	approval approval
}

// An approval outlasts the hold that it has ended, for the resources that could not be
// read until others were Ready again.
type approval struct {
	id         string
	at         time.Time
	generation int64
	// digest is that of the configuration for which it was first used.
	digest string
}

func (t *trust) update(key cluster.Key, edit func(*configTrust)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.byConfig[key]
	if edit(&c); c == (configTrust{}) {
		delete(t.byConfig, key)
	} else {
		t.byConfig[key] = c
	}
}

// watch takes note of a config, which is nil if it is gone.
func (t *trust) watch(key cluster.Key, config *cluster.Config) {
	t.update(key, func(c *configTrust) {
		if config == nil {
			*c = configTrust{}
			return
		}
		if config.Status.GetCondition(apis.TypeHeld).Reason == apis.ReasonConfigChanged {
			c.digest = ""
		}
		if id := configs.Approval(config); id != "" && id != c.approval.id {
			c.approval = approval{id: id, at: time.Now(), generation: config.Generation}
		} else if config.Generation != c.approval.generation {
			c.approval = approval{}
		}
	})
}

func (t *trust) add(config providerConfig) {
	t.update(config.key, func(c *configTrust) { c.digest = config.Digest })
}

func (t *trust) has(config providerConfig) (trusted bool) {
	t.update(config.key, func(c *configTrust) { trusted = c.digest == config.Digest })
	return trusted
}

// approvedSince reports whether a hold of the config, as that is now, was released after the given time.
func (t *trust) approvedSince(key cluster.Key, digest string, since time.Time) (approved bool) {
	t.update(key, func(c *configTrust) {
		if a := &c.approval; a.at.After(since) && (a.digest == "" || a.digest == digest) {
			a.digest, approved = digest, true
		}
	})
	return approved
}
