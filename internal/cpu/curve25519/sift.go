package curve25519

import (
	"context"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"

	"github.com/starkgpu/starkgpu/internal/monero"
	"github.com/starkgpu/starkgpu/internal/monero/carrot"
	"github.com/starkgpu/starkgpu/internal/monero/sieve"
)

// SiftLegacy implements [sieve.Backend].
func (b Backend) SiftLegacy(ctx context.Context, w *sieve.Work) ([]sieve.Candidate, error) {
	derivations := make([]sieve.Key, len(w.Keys)*len(w.Views))
	defer clear(derivations)
	if err := b.Derive(ctx, derivations, make([]bool, len(w.Keys)), w.Views, w.Keys); err != nil {
		return nil, err
	}
	var candidates []sieve.Candidate
	var spendKeys []*edwards25519.Point
	for key, span := range w.Spans {
		for offset := range span.Count {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			output, index := span.First+int(offset), int(span.Index+offset)
			var p *edwards25519.Point // decoded for the first account that needs it
			var decoded bool
			for account := range w.Views {
				d := &derivations[key*len(w.Views)+account]
				if tag := w.Tags[output]; tag != sieve.NoTag && tag != uint32(monero.ViewTag(d, index)) {
					continue
				}
				if p == nil {
					p, decoded = monero.Decode(&w.OutputKeys[output])
				}
				if decoded {
					candidates = append(candidates, sieve.Candidate{Key: uint32(key), Offset: offset, Account: uint16(account)})
					spendKeys = append(spendKeys, monero.SpendKey(p, monero.OutputScalar(d, index)))
				}
			}
		}
	}
	encoded := make([]sieve.Key, len(spendKeys))
	encodePoints(encoded, func(i int) *edwards25519.Point { return spendKeys[i] })
	for i := range candidates {
		candidates[i].Fingerprint = sieve.FingerprintOf(&encoded[i])
	}
	return candidates, nil
}

// SiftCarrot implements [sieve.Backend].
func (Backend) SiftCarrot(ctx context.Context, w *sieve.Work) ([]sieve.Candidate, error) {
	accounts := len(w.Views)
	shared := make([]sieve.Key, len(w.Keys)*accounts)
	defer clear(shared)
	encodeRatios(shared, func(i int) (x, z field.Element) { return monero.Ladder(&w.Views[i%accounts], &w.Keys[i/accounts]) })

	var candidates []sieve.Candidate
	for key, span := range w.Spans {
		for offset := range span.Count {
			output := span.First + int(offset)
			passes := func(secret *sieve.Key) bool {
				return carrot.ViewTag(secret, (*carrot.Context)(&w.Contexts[key]), &w.OutputKeys[output]) == w.Tags[output]
			}
			for account := range accounts {
				if passes(&shared[key*accounts+account]) || !monero.IsZero(&w.Balances[account]) && passes(&w.Balances[account]) {
					candidates = append(candidates, sieve.Candidate{Key: uint32(key), Offset: offset, Account: uint16(account)})
				}
			}
		}
	}
	return candidates, ctx.Err()
}

// Subaddresses implements [sieve.Backend].
func (Backend) Subaddresses(ctx context.Context, dst []sieve.Fingerprint, wallets []sieve.Wallet, indices []sieve.SubaddressIndex) error {
	spendKeys := make([]*edwards25519.Point, len(wallets))
	for i := range wallets {
		spendKeys[i], _ = monero.Decode(&wallets[i].Spend)
	}
	encoded := make([]sieve.Key, len(dst))
	encodePoints(encoded, func(i int) *edwards25519.Point {
		index := indices[i]
		return monero.SubaddressKey(&wallets[index.Wallet].View, spendKeys[index.Wallet], index.Major, index.Minor)
	})
	for i := range dst {
		dst[i] = sieve.FingerprintOf(&encoded[i])
	}
	return ctx.Err()
}
