// Command stark proves a computation on a device, verifies the proof on the host,
// and prints the time of each stage. Only roots, openings and the last layer of
// FRI leave the device, and the proof is the same bytes on every back end.
//
// It is an example and not an audited prover. Its proofs are not zero-knowledge.
//
//	go run ./examples/stark -rows 1048576 -cols 64 -device cuda
//
// Read air.go for the statement, and then prover.go and verifier.go.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"time"

	"github.com/starkgpu/starkgpu/device"
)

func main() {
	rows := flag.Int("rows", 1<<14, "rows of the trace, a power of two")
	cols := flag.Int("cols", 16, "columns of the trace")
	spec := flag.String("device", "", `"cuda", "webgpu" or "cpu", with an optional ":index" (default: $STARKGPU_DEVICE, or the best)`)
	var options []device.Option
	flag.Func("memory", "hold at most so many `MiB` on the device", func(s string) error {
		mib, err := strconv.ParseUint(s, 10, 32)
		options = append(options, device.MemoryLimit(int64(mib)<<20))
		return err
	})
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "stark: %q is not a flag\n", flag.Arg(0))
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt kills
	if err := demonstrate(ctx, os.Stdout, *spec, *rows, *cols, options...); err != nil {
		fmt.Fprintln(os.Stderr, "stark:", err)
		os.Exit(1)
	}
}

// demonstrate proves twice, since a device compiles its kernels the first time.
func demonstrate(ctx context.Context, out io.Writer, spec string, rows, cols int, options ...device.Option) (err error) {
	defer catch(&err)
	check(checkShape(rows, cols))
	d := must(device.Open(spec, options...))
	defer d.Close()
	fmt.Fprintf(out, "An example, not an audited prover.\n%d rows x %d columns, blowup %d, on %s (%s)\n\n", rows, cols, blowup, d.Info().Spec, d.Info().Name)

	s, witness := run(rows, cols)
	compiled := must(compile(s))
	_, first, err := compiled.prove(ctx, d, witness, stages)
	check(err)
	proof, warm, err := compiled.prove(ctx, d, witness, stages)
	check(err)

	const line = "%-16s %10.1f %10.1f\n"
	var firstTotal, warmTotal time.Duration
	fmt.Fprintf(out, "%-16s %10s %10s\n", "ms", "first", "warm")
	for i, stage := range stages {
		fmt.Fprintf(out, line, stage.name, ms(first[i]), ms(warm[i]))
		firstTotal, warmTotal = firstTotal+first[i], warmTotal+warm[i]
	}
	fmt.Fprintf(out, line, "total", ms(firstTotal), ms(warmTotal))
	fmt.Fprintf(out, "\ndevice memory: %d MiB at most\nproof: %d bytes, SHA-256 %x\n", d.Memory().Peak>>20, len(proof), sha256.Sum256(proof))

	start := time.Now()
	check(verify(s, proof))
	fmt.Fprintf(out, "verified in %.1f ms\n", ms(time.Since(start)))
	return nil
}

func ms(t time.Duration) float64 { return t.Seconds() * 1000 }
