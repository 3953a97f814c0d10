package scan

import "github.com/starkgpu/starkgpu/internal/monero/sieve"

func (s *Scanner) SetSegmentTrials(n int) { s.segmentTrials = n }

func (s *Scanner) WrapBackend(wrap func(sieve.Backend) sieve.Backend) { s.backend = wrap(s.backend) }
