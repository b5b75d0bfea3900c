package e2e

import (
	"testing"

	"allpairs/internal/test/testbed"
)

func TestSamplingErrorOnShigella(t *testing.T) {
	archive, inputs := testbed.ReferenceData(t, "shigella.tar.xz"), t.TempDir()
	testbed.Succeed(t, testbed.Command(t, "tar", "-xf", archive, "-C", inputs, "--strip-components=1"))
	sampled := runInto(t, t.TempDir(), inputs, "--sample", "16")
	got := rmsError(t, sampled, runInto(t, t.TempDir(), inputs))
	t.Logf("the RMS error is %.5f, and the job's own estimate %+v", got, *readRecord(t, sampled).Estimate)
	if !(got <= 0.004) {
		t.Errorf("the RMS error of --sample 16 is %.5f, above 0.004", got)
	}
}
