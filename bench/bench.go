// Package bench makes test data and measures allpairs on a machine or a cluster.
//
// It measures from outside: it starts the built program as a user would, each
// time with a fresh output folder, and reads the record that the job leaves.
// A figure that comes from a model, and not from a clock, is labelled as
// projected wherever it appears.
//
// It is exported for allpairs's own use and keeps working, but package spmd is
// the supported API.
package bench

import (
	"allpairs/bench/internal/accuracy"
	"allpairs/bench/internal/generate"
	"allpairs/bench/internal/job"
	"allpairs/bench/internal/peers"
	"allpairs/bench/internal/placements"
	"allpairs/bench/internal/results"
	"allpairs/bench/internal/scaling"
)

// Generation describes a set of related sequence files. Its Write method makes them.
type Generation = generate.Options

// The experiments. Each has the method Run(context.Context, Setup) error, which
// saves a table, JSON and charts.
type (
	// Scaling times a Job on each of several Layouts.
	Scaling = scaling.Options

	// Placement times one job under four ways of putting files on nodes.
	Placement = placements.Options

	// Peers times whole runs on one core, beside other programs.
	Peers = peers.Options

	// Accuracy scores trees against published ones.
	Accuracy = accuracy.Options
)

// Setup names the program to measure and the folder for the results.
type Setup = results.Setup

// A Job is a command line of allpairs, without its output folder or layout.
type Job = job.Job

// A Layout is how many nodes, ranks and threads a job gets.
type Layout = job.Layout
