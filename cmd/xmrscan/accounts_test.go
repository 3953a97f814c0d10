package main

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestViewKeyAsPeopleSaveIt(t *testing.T) {
	s := newStage(t)
	want := s.payInSteps(1)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.key + "\r\n")
	must(t, err)
	for _, text := range []string{" \t" + s.key + " \r\n\r\n", strings.ToUpper(s.key)} {
		t.Setenv(viewKeyVariable, text)
		s.scan().expect(t, 0, want)
	}
	t.Setenv(viewKeyVariable, "the file comes first")
	for _, text := range []string{s.key, "\ufeff" + strings.ToUpper(s.key) + "\r\n", utf16} {
		s.scan("-view-key-file", writeFile(t, "key", text)).expect(t, 0, want)
	}
}

func TestAccountsFile(t *testing.T) {
	s := newStage(t)
	other, unwatched := s.Wallet(), s.Wallet()
	want := []credit{s.pay(other, subaddress{1, 1}, 5), s.pay(s.wallet, subaddress{}, 6)}
	s.pay(unwatched, subaddress{}, 7)
	address, key := textOf(other)
	unwatchedAddress, unwatchedKey := textOf(unwatched)
	for _, layout := range []string{
		"%[1]s %[2]s\n%[3]s\t%[4]s\n\n#%[5]s %[6]s\n# %[5]s %[6]s\n%[1]s %[2]s",
		"\ufeffname;key;address\r\n\"Shop\";\"%[2]s\";\"%[1]s\"\r\n;;\r\nCafé;%[4]s;%[3]s\r\n",
		"#1,%[1]s,%[2]s\r#2,%[3]s,%[4]s\r",
	} {
		text := fmt.Sprintf(layout, s.address, s.key, address, strings.ToUpper(key), unwatchedAddress, unwatchedKey)
		s.run("-json", "-accounts", writeFile(t, "accounts", text)).expect(t, 0, want, s.address+" received", address+" received")
	}
	if table := s.run("-accounts", "accounts").stdout; !strings.Contains(table, address) {
		t.Errorf("the table does not name the account:\n%s", table)
	}
}

// runWith also checks that no message quotes the key.
func TestBadInput(t *testing.T) {
	s := newStage(t)
	s.payInSteps(2)
	otherAddress, otherKey := textOf(s.Wallet())
	keyFile := func(text string) outcome { return s.scan("-view-key-file", writeFile(t, "key", text)) }
	accounts := func(text string) outcome { return s.run("-accounts", writeFile(t, "accounts", text)) }
	for phrase, o := range map[string]outcome{
		"has 63 characters":         keyFile(s.key[:63]),
		"at position 63 or 64":      keyFile(s.key[:63] + "O"),
		"does not belong":           keyFile(otherKey),
		"over 64 KiB":               keyFile(strings.Repeat(s.key, 2000)),
		"-view-key-file: open":      s.scan("-view-key-file", s.key),
		"has 64 characters, not 95": s.run("-address", s.key),
		"is a subaddress":           s.run("-address", s.wallet.Address(0, 1).Text(42)),
		"is for stagenet":           s.run("-address", s.wallet.Address(0, 0).Text(24)),
		"has only 2 blocks":         s.scan("-from", "3"),
		"line 2: a line must hold":  accounts(s.address + " " + s.key + "\n" + otherAddress + ",1.2E+63"),
		"line 1: scan.NewAccount":   accounts(otherAddress + " " + s.key),
		"no line holds":             accounts("address,key\n"),
	} {
		o.expect(t, exitFailure, nil, phrase)
	}
	for phrase, o := range map[string]outcome{
		"goes in a file":     s.scan(s.key),
		"not defined":        s.scan("-view-key", s.key),
		"plain digits":       s.scan("-from", s.key),
		"is past -to":        s.scan("-from", "2", "-to", "1"),
		"such as 50:200":     s.scan("-lookahead", "0:5"),
		"one of -address":    s.run(),
		"holds its own keys": s.run("-accounts", "a", "-view-key-file", "b"),
	} {
		o.expect(t, exitUsage, nil, phrase)
	}
	t.Setenv(viewKeyVariable, "")
	s.scan().expect(t, exitFailure, nil, "no view key")
}
