//go:build !race

package reconcile

const histories = 100_000
