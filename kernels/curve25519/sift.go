package curve25519

import (
	"context"
	"iter"
	"math/bits"
	"slices"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/monero"
	"github.com/starkgpu/starkgpu/internal/monero/sieve"
)

// SiftLegacy implements [sieve.Backend]. The tags come back as a bitmap, from which the host lists
// the candidates. Only their output keys go to the device, where the derivations have waited.
func (b *Backend) SiftLegacy(ctx context.Context, w *sieve.Work) (candidates []sieve.Candidate, err error) {
	err = b.run(ctx, func(p plan) {
		derivations, _ := p.derive(w.Views, w.Keys)
		p.Submit()
		candidates = p.passLegacyTags(w, derivations)
		p.fingerprintSpendKeys(w, derivations, candidates, b.ladders)
	})
	if err != nil {
		return nil, err
	}
	return candidates, nil
}

// passLegacyTags returns the trials that pass or have no tag. Those of one output are next to each other.
func (p plan) passLegacyTags(w *sieve.Work, derivations engine.View) []sieve.Candidate {
	accounts, all := len(w.Views), countTrials(w)
	column := p.column(all, 8)
	tagged := 0
	for _, span := range w.Spans {
		for _, tag := range w.Tags[span.First:][:span.Count] {
			tagged += int(^tag / sieve.NoTag)
		}
	}
	var passed []uint32
	if tagged > 0 {
		trials := engine.Send[trial](p.Session, column, tagged)[:0]
		for key, span := range w.Spans {
			for offset, tag := range w.Tags[span.First:][:span.Count] {
				if tag != sieve.NoTag {
					trials = append(trials, trial{uint32(key), (uint32(span.Index)+uint32(offset))<<8 | tag})
				}
			}
		}
		bitmap := p.newBitmap(tagged * accounts)
		p.launchWith(legacyTagKernel{}, tagged*accounts, accounts, false, derivations, column, bitmap)
		passed = engine.Receive[uint32](p.Session, bitmap)
	}

	candidates := make([]sieve.Candidate, 0, (all-tagged)*accounts+tagged*accounts/200)
	next, stop := iter.Pull(setBits(passed))
	defer stop()
	bit, more := next()
	first := 0 // the bit of the current trial's first account
	for key, span := range w.Spans {
		for offset, tag := range w.Tags[span.First:][:span.Count] {
			c := sieve.Candidate{Key: uint32(key), Offset: uint16(offset)}
			if tag == sieve.NoTag {
				for c.Account = 0; int(c.Account) < accounts; c.Account++ {
					candidates = append(candidates, c)
				}
				continue
			}
			for ; more && bit < first+accounts; bit, more = next() {
				c.Account = uint16(bit - first)
				candidates = append(candidates, c)
			}
			first += accounts
		}
	}
	return candidates
}

// fingerprintSpendKeys gives each candidate the fingerprint of P − s·G, so many at a time.
// A point and its negation have one fingerprint, so what it computes is −P + s·G.
func (p plan) fingerprintSpendKeys(w *sieve.Work, derivations engine.View, candidates []sieve.Candidate, atOnce int) {
	if len(candidates) == 0 {
		return
	}
	atOnce = min(atOnce, len(candidates))
	o, encoded, decoded := p.newOffsets(atOnce), p.column(atOnce, keyBytes), p.newDecodedKeys(atOnce)
	for round := range slices.Chunk(candidates, atOnce) {
		startsOutput := func(i int) bool {
			return i == 0 || round[i].Key != round[i-1].Key || round[i].Offset != round[i-1].Offset
		}
		outputs := 0
		for i := range round {
			if startsOutput(i) {
				outputs++
			}
		}
		outputKeys := engine.Send[monero.Key](p.Session, encoded, outputs)[:0]
		slots, pairs := engine.Send[uint32](p.Session, o.slots, len(round)), engine.Send[[2]uint32](p.Session, o.pairs, len(round))
		for i, c := range round {
			span := &w.Spans[c.Key]
			if startsOutput(i) {
				outputKeys = append(outputKeys, w.OutputKeys[span.First+int(c.Offset)])
			}
			slots[i] = uint32(len(outputKeys) - 1)
			pairs[i] = [2]uint32{c.Key*uint32(len(w.Views)) + uint32(c.Account), uint32(span.Index + c.Offset)}
		}
		p.decode(decoded, encoded.Slice(0, outputs), true)
		p.launch(outputScalarKernel{}, len(round), derivations, o.pairs, o.scalars)
		for i, fingerprint := range engine.Receive[sieve.Fingerprint](p.Session, p.fingerprint(o, len(round), decoded.points)) {
			round[i].Fingerprint = fingerprint
		}
	}
}

// SiftCarrot implements [sieve.Backend].
func (b *Backend) SiftCarrot(ctx context.Context, w *sieve.Work) (candidates []sieve.Candidate, err error) {
	err = b.run(ctx, func(p plan) {
		shared := p.x25519(w.Views, w.Keys)
		p.Submit()

		accounts, n := len(w.Views), countTrials(w)
		trialColumn, trials := newInput[trial](p, n)
		keyColumn, outputKeys := newInput[monero.Key](p, n)
		contextColumn, contexts := newInput[[4 * contextWords]byte](p, len(w.Keys))
		trials, outputKeys = trials[:0], outputKeys[:0]
		for key, span := range w.Spans {
			var context [4 * contextWords]byte
			copy(context[:], w.Contexts[key][:])
			contexts[key], outputKeys = context, append(outputKeys, w.OutputKeys[span.First:][:span.Count]...)
			for _, tag := range w.Tags[span.First:][:span.Count] {
				trials = append(trials, trial{uint32(key), tag})
			}
		}
		bitmap := p.newBitmap(2 * n * accounts)
		p.launchWith(carrotTagKernel{}, n*accounts, accounts, false, shared, trialColumn, contextColumn, keyColumn, bitmap)
		if slices.ContainsFunc(w.Balances, func(secret monero.Key) bool { return !monero.IsZero(&secret) }) {
			balances := p.uploadSecrets(accounts, func(i int) monero.Key { return w.Balances[i] })
			p.launchWith(carrotTagKernel{}, n*accounts, accounts, true, balances, trialColumn, contextColumn, keyColumn, bitmap)
		}

		key, first := 0, 0 // a key, and the number of its first trial
		for bit := range setBits(engine.Receive[uint32](p.Session, bitmap)) {
			t, account := bit/2/accounts, bit/2%accounts
			for ; t >= first+int(w.Spans[key].Count); key++ {
				first += int(w.Spans[key].Count)
			}
			candidates = append(candidates, sieve.Candidate{Key: uint32(key), Offset: uint16(t - first), Account: uint16(account)})
		}
	})
	if err != nil {
		return nil, err
	}
	return slices.Compact(candidates), nil
}

func countTrials(w *sieve.Work) (n int) {
	for _, span := range w.Spans {
		n += int(span.Count)
	}
	return n
}

func (p plan) newBitmap(n int) engine.View {
	bitmap := p.column(engine.Groups(n, 32), 4)
	p.Clear(bitmap)
	return bitmap
}

// setBits yields the positions of a bitmap's ones, in order.
func setBits(bitmap []uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range bitmap {
			for ; word != 0; word &= word - 1 {
				if !yield(32*i + bits.TrailingZeros32(word)) {
					return
				}
			}
		}
	}
}
