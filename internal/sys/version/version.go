// Package version names this release.
package version

// Number is the release, as run.json and the packages give it.
const Number = "1.0.0"
