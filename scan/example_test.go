package scan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/internal/monero/synth"
	"github.com/starkgpu/starkgpu/internal/monero/wire"
	"github.com/starkgpu/starkgpu/scan"
)

// madeUp stands in for a wallet, and for a node that has a payment to it.
func madeUp() (address string, viewKey [32]byte, rawTxs [][]byte) {
	source := synth.NewSource(0)
	w := source.Wallet()
	return w.Address(0, 0).Text(18), w.View, [][]byte{
		source.Foreign(wire.Tagged, 2).Append(nil), payment(source, wire.Tagged, w, at(0, 7), 1_500_000_000_000).Append(nil),
	}
}

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	address, viewKey, rawTxs := madeUp()

	d, err := device.Open("")
	check(err)
	defer d.Close()
	scanner, err := scan.New(d)
	check(err)
	defer scanner.Close()

	account, err := scan.NewAccount(address, viewKey)
	check(err)
	ids, err := scanner.Add(account)
	check(err)

	var batch scan.Batch
	for _, raw := range rawTxs {
		check(batch.Add(raw))
	}
	outputs, err := scanner.Scan(context.Background(), &batch)
	check(err)
	for _, o := range outputs {
		fmt.Printf("output %d of transaction %d pays %d to %v\n", o.Index, o.Tx, o.Amount, o.Subaddress)
	}
	used, err := scanner.Used(ids[0])
	check(err)
	fmt.Println("save", used)
	// Output:
	// output 1 of transaction 1 pays 1500000000000 to {0 7}
	// save [{0 7}]
}
