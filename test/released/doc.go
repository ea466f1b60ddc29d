// Package released tests that what a released Jetway made, a provider project and
// a cluster's state, works with the working tree. It builds each release from this
// repository's history, so it needs a clone that has those commits.
package released
