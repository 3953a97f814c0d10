package ir

import "fmt"

// AliasedWGSL is [Kernel.WGSL] for a launch that binds one allocation to several
// writable buffers, which browsers refuse. first[i] is the first of the buffers
// that have the allocation of Buffers[i]. Only those with first[i] == i are
// declared, and the others are reached through them.
func (k *Kernel) AliasedWGSL(first []int) (string, error) {
	merged := map[*memory]*memory{}
	for i, buffer := range k.Buffers {
		m, leader := &buffer.memory, &k.Buffers[first[i]].memory
		if m.space != leader.space {
			return "", fmt.Errorf("%s binds one allocation as %s and %s, which are different kinds of buffer", k.Name, leader.name, m.name)
		}
		if m == leader {
			merged[m] = new(*m)
		}
		merged[m] = merged[leader]
		merged[m].width = min(merged[m].width, m.width)
	}
	return k.printWGSL(merged), nil
}
