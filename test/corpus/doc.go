// Package corpus generates 19 real providers with no configuration, and checks
// every kind of each. Its tests need the build tag corpus: run make test-corpus.
package corpus
