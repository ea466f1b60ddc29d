package reconcile

import (
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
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
	hold     *hold
	approval approval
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
		now := time.Now()
		c.hold = c.hold.see(config, now)
		c.approval = c.approval.see(config, c.hold, now)
	})
}

func (t *trust) add(config providerConfig) {
	t.update(config.key, func(c *configTrust) { c.digest = config.Digest })
}

func (t *trust) has(config providerConfig) (trusted bool) {
	t.update(config.key, func(c *configTrust) { trusted = c.digest == config.Digest })
	return trusted
}

// approval returns the last release of a hold of the config, unless that now has other values.
func (t *trust) approval(key cluster.Key, digest string) (inForce approval) {
	t.update(key, func(c *configTrust) {
		if a := &c.approval; a.id != "" && (a.digest == "" || a.digest == digest) {
			a.digest = digest
			inForce = *a
		}
	})
	return inForce
}
