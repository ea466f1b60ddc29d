// Package scale is the runtime's benchmark, under the build tag scale. Each test
// measures one case, prints its figures, and fails if they miss their target.
// docs/performance.md describes the method.
package scale
