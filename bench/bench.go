// Package bench makes test data and measures allpairs on a machine or a cluster.
//
// It measures from outside: it starts the built program as a user would, each
// time with a fresh output folder, and reads the record that the job leaves.
// A figure that comes from a model, and not from a clock, is labelled as
// projected wherever it appears.
package bench

import "allpairs/bench/internal/generate"

// Generation describes a set of related sequence files. Its Write method makes them.
type Generation = generate.Options
