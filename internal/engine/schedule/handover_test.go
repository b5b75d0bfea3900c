package schedule

import (
	"testing"
	"time"
)

func TestFilesThatAreHandedOverArePreparedOnce(t *testing.T) {
	for _, exchange := range []Exchange{Always, WithinHosts, WhileFaster} {
		// The network is given up at various times, some while files are changing hands.
		var handedOver, slowNetworks int
		for sendTime := time.Millisecond; sendTime < 3*time.Second; sendTime = sendTime * 3 / 2 {
			s := simulation{
				files: 60, hosts: 4, ranksPerHost: 2, config: Config{Exchange: exchange}, handOver: true,
				itemSize: 1 << 20, filesPerRound: 2, prepareTime: 10 * time.Millisecond, sendTime: sendTime,
			}
			h := s.run(t)
			h.checkComplete(t, s.files)
			for hostAndFile, times := range h.prepared {
				if times != 1 {
					t.Fatalf("exchange %d, %v to send: host and file %v were prepared %d times", exchange, sendTime, hostAndFile, times)
				}
			}
			if handedOver += h.handedOver; h.handedOver > 0 {
				slowNetworks += h.slowNetworks
			}
		}
		if handedOver == 0 || (slowNetworks > 0) != (exchange == WhileFaster) {
			t.Errorf("exchange %d: %d files were handed over, and %d ranks gave up the network", exchange, handedOver, slowNetworks)
		}
	}
}
