// Package chaos keeps a fleet of resources changing while it kills every part of
// the system, and then audits the outside system. Run it with `make test-chaos`.
package chaos
