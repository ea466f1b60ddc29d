// Package chaos keeps a fleet of resources changing, and then audits the outside
// system. One test meanwhile kills every part of the system. In the other, the
// outside system and the operator misbehave. Run them with `make test-chaos`.
package chaos
