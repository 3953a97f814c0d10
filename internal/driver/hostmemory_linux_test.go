package driver

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	root := fstest.MapFS{}
	for name, text := range map[string]string{
		"service/memory.max": "3000\n", "service/prover/memory.max": "max\n", "service/small/memory.max": "1000\n",
		"memory/memory.limit_in_bytes": "2000\n",
	} {
		root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	for groups, want := range map[string]int64{
		"":                                   math.MaxInt64,
		"0::/\n":                             math.MaxInt64,
		"0::/service/prover\n":               3000,
		"0::/service/small\n":                1000,
		"5:cpu:/service\n4:memory:/hidden\n": 2000,
	} {
		root["proc/self/cgroup"] = &fstest.MapFile{Data: []byte(groups)}
		if got := cgroupLimit(root); got != want {
			t.Errorf("in %q the limit is %d, want %d", groups, got, want)
		}
	}
}
