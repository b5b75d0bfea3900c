package engine

// Adapt returns the engine's view of an spmd.Kernel, a type that cannot be named
// here. Package spmd sets it, so that a job's estimate can try a kernel on some
// files without spmd exporting its insides.
var Adapt func(kernel any) *Kernel
