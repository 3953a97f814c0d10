package ntt

import (
	"testing"
)

// TestPlansStaySmall makes plans for lengths that only hardware can run.
func TestPlansStaySmall(t *testing.T) {
	for logN := 1; logN <= 31; logN++ {
		for logRows := max(logN-maxPadding-1, 0); logRows <= logN; logRows++ {
			for variant := range 16 {
				s := shape{
					logN: logN, padding: paddingOf(logN, 1<<logRows), srcReversed: variant&1 != 0, dstReversed: variant&2 != 0,
					hasShift: true, hasRatio: true, scarce: variant&4 != 0, shortRuns: variant&8 != 0, stride: 1, twiddleWords: 2, slotWords: 2,
				}
				pl := newPlan(s)
				if most := (logN + 7) / 8; len(pl.passes) > most {
					t.Errorf("%+v takes %d passes, want at most %d", s, len(pl.passes), most)
				}
				if bytes := pl.entries * entryBytes; s.padding <= 3 && bytes > max(2<<20, 8<<logN/8) {
					t.Errorf("%+v has a table of %d bytes, want 2 MiB or an eighth of the column", s, bytes)
				}
			}
		}
	}
}

func TestShortRunsSpareAPass(t *testing.T) {
	for logN, want := range map[int]int{20: 2, 21: 2, 22: 3, 25: 3, 29: 3} {
		if pl := newPlan(shape{logN: logN, dstReversed: true, shortRuns: true, stride: 1, twiddleWords: 2, slotWords: 2}); len(pl.passes) != want {
			t.Errorf("2^%d points take %d passes, want %d", logN, len(pl.passes), want)
		}
	}
}

// cost counts the passes and the exchanges of some plans.
func cost(shapes ...shape) (passes, exchanges int) {
	for _, s := range shapes {
		for _, pass := range newPlan(s).passes {
			passes++
			for _, phase := range pass.itinerary.Value().Phases {
				exchanges += int(phase.Exchange)
			}
		}
	}
	return passes, exchanges
}

func TestTransposingSparesExchanges(t *testing.T) {
	for logN := maxTileBits + 1; logN <= 30; logN++ {
		for variant := range 8 {
			first := shape{logN: logN, dstReversed: true, scarce: variant&1 != 0, shortRuns: variant&2 != 0, stride: 1, twiddleWords: 2, slotWords: 2}
			for padding := range min(maxPadding, 30-logN) + 1 {
				second := first
				second.logN, second.padding, second.srcReversed, second.dstReversed = logN+padding, padding, true, variant&4 != 0
				usualPasses, usual := cost(first, second)
				writer, reader := first, second
				writer.transposed.dst, reader.transposed.src = true, true
				if passes, exchanges := cost(writer, reader); passes > usualPasses || passes == usualPasses && exchanges >= usual {
					t.Errorf("%+v takes %d passes and %d exchanges, against %d and %d", reader, passes, exchanges, usualPasses, usual)
				}
			}
		}
	}
}
