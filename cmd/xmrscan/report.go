package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/starkgpu/starkgpu/scan"
	"github.com/starkgpu/starkgpu/scan/monerod"
)

// row is an output as -json prints it.
type row struct {
	Address    string     `json:"address"`
	TxID       hash       `json:"txid"`
	Height     uint64     `json:"height"`
	Time       uint64     `json:"time"`
	Index      int        `json:"index"`
	Key        hash       `json:"key"`
	Subaddress subaddress `json:"subaddress"`
	Amount     uint64     `json:"amount"` // what the output adds, so that rows can be summed
	UnlockTime uint64     `json:"unlock_time,omitempty"`
	PaymentID  string     `json:"payment_id,omitempty"`
	Coinbase   bool       `json:"coinbase,omitempty"`

	RepeatedKey   bool   `json:"repeated_key,omitempty"`
	FaceAmount    uint64 `json:"face_amount,omitempty"` // of an output with a repeated key
	LookaheadFull bool   `json:"lookahead_full,omitempty"`
}

func newRow(address string, block *monerod.Block, tx *monerod.Tx, out *scan.Output, credit uint64, repeated bool) row {
	r := row{
		Address: address, TxID: tx.ID, Height: block.Height, Time: block.Time, Index: out.Index,
		Key: out.Key, Subaddress: subaddress(out.Subaddress), Amount: credit, UnlockTime: out.UnlockTime, Coinbase: out.Coinbase,
		RepeatedKey: repeated, LookaheadFull: out.LookaheadFull,
	}
	if out.PaymentID != [8]byte{} {
		r.PaymentID = hex.EncodeToString(out.PaymentID[:])
	}
	if repeated {
		r.FaceAmount = out.Amount
	}
	return r
}

func (r *row) notes() (notes []string) {
	if r.Coinbase {
		notes = append(notes, "coinbase")
	} else if r.UnlockTime != 0 {
		notes = append(notes, fmt.Sprint("unlock time ", r.UnlockTime))
	}
	if r.RepeatedKey {
		notes = append(notes, fmt.Sprintf("REPEATED KEY: pays %s, but only one output of a key can be spent", xmr(new(big.Int).SetUint64(r.FaceAmount))))
	}
	if r.LookaheadFull {
		notes = append(notes, "LOOKAHEAD FULL: higher subaddresses may be missed")
	}
	return notes
}

// report writes the outputs to stdout, and all else to stderr.
type report struct {
	stdout, stderr     io.Writer
	json, many, headed bool
	bar                *progressBar
}

func (r *report) print(rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	var text bytes.Buffer
	tableLine := func(height any, txID, subaddress, amount, address, notes string) {
		line := fmt.Sprintf("%8v  %-64s  %-10s  %20s  ", height, txID, subaddress, amount)
		if r.many {
			line += fmt.Sprintf("%-95s  ", address)
		}
		fmt.Fprintln(&text, strings.TrimRight(line+notes, " "))
	}
	if !r.json && !r.headed {
		tableLine("HEIGHT", "TXID", "SUBADDRESS", "AMOUNT (XMR)", "ACCOUNT", "NOTES")
		r.headed = true
	}
	for _, row := range rows {
		if !r.json {
			tableLine(row.Height, hex.EncodeToString(row.TxID[:]), fmt.Sprintf("%d/%d", row.Subaddress.Major, row.Subaddress.Minor),
				xmr(new(big.Int).SetUint64(row.Amount)), row.Address, strings.Join(row.notes(), "; "))
		} else if err := json.NewEncoder(&text).Encode(row); err != nil {
			return err
		}
	}
	r.bar.erase()
	_, err := text.WriteTo(r.stdout)
	return err
}

// totals covers the whole state, so earlier runs too.
func (r *report) totals(wallets []wallet, s *state, deviceName string) {
	r.bar.erase()
	if s.Next == s.From {
		fmt.Fprintln(r.stderr, "No block has been scanned.")
		return
	}
	fmt.Fprintf(r.stderr, "Scanned heights %d to %d on %s.\n", s.From, s.Next-1, deviceName)
	for _, w := range wallets {
		amounts := s.Accounts[w.address].amounts()
		total := new(big.Int) // change is received again and again, so this can pass 2^64
		for _, amount := range amounts {
			total.Add(total, new(big.Int).SetUint64(amount))
		}
		noun := "outputs"
		if len(amounts) == 1 {
			noun = "output"
		}
		fmt.Fprintf(r.stderr, "%s received %s XMR in %d %s.\n", w.address, xmr(total), len(amounts), noun)
	}
	fmt.Fprintln(r.stderr, "A view key shows what was received, change included, and not what was spent: this is not the balance.")
}

func xmr(atomicUnits *big.Int) string {
	return new(big.Rat).SetFrac(atomicUnits, big.NewInt(1e12)).FloatString(12)
}
