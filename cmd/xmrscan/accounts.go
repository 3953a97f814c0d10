package main

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/starkgpu/starkgpu/internal/monero"
	"github.com/starkgpu/starkgpu/scan"
)

const (
	maxKeyFileSize      = 64 << 10
	maxAccountsFileSize = 64 << 20
)

var (
	// longWord matches what can only be meant as an address or a key. Labels and separators are shorter.
	longWord = regexp.MustCompile(`[[:alnum:]]{32,}`)
	// comment does not match a line that is numbered, as in "#12".
	comment = regexp.MustCompile(`^\W*#(\D|\d\w{31}|$)`)
)

// wallet is an account, and the address that names it in the output.
type wallet struct {
	address, network string
	account          scan.Account
}

// hideKeys blanks anything like a key in a message that quotes an argument.
func hideKeys(message string) string { return longWord.ReplaceAllString(message, "[hidden]") }

func loadWallets(c *config) ([]wallet, error) {
	if c.accountsFile != "" {
		text, err := readText(c.accountsFile, maxAccountsFileSize)
		if err != nil {
			return nil, fmt.Errorf("-accounts: %w", err)
		}
		wallets, err := parseAccounts(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.accountsFile, err)
		}
		return wallets, nil
	}
	key := os.Getenv(viewKeyVariable)
	if c.viewKeyFile != "" {
		var err error
		if key, err = readText(c.viewKeyFile, maxKeyFileSize); err != nil {
			return nil, fmt.Errorf("-view-key-file: %w", err)
		}
	} else if key == "" {
		return nil, fmt.Errorf("no view key: name a file with -view-key-file, or set $%s", viewKeyVariable)
	}
	w, err := newWallet(strings.TrimSpace(c.address), strings.TrimSpace(key))
	return []wallet{w}, err
}

// readText reads UTF-8, or whatever a byte order mark announces.
func readText(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.New(hideKeys(err.Error())) // the path may be a key, given by mistake
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit+1))
	if int64(len(text)) > limit {
		return "", fmt.Errorf("%s is over %d KiB", path, limit>>10)
	}
	return string(text), err
}

// parseAccounts takes an address and a key from each line, in either order and among any
// separators and labels. A line with neither, such as a heading, is passed over.
func parseAccounts(text string) (wallets []wallet, err error) {
	seen := map[string]bool{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		words := longWord.FindAllString(line, 3)
		if len(words) == 0 || comment.MatchString(line) {
			continue
		}
		if len(words) != 2 {
			return nil, fmt.Errorf("line %d: a line must hold one address and one private view key", i+1)
		}
		slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
		w, err := newWallet(words[0], words[1])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if !seen[w.address] {
			seen[w.address], wallets = true, append(wallets, w)
		}
	}
	if len(wallets) == 0 {
		return nil, errors.New("no line holds an address and its private view key")
	}
	return wallets, nil
}

func newWallet(address, keyText string) (wallet, error) {
	parsed, err := monero.ParseAddress(address)
	if err != nil {
		return wallet{}, err
	}
	key, err := hex.DecodeString(keyText)
	switch length := len([]rune(keyText)); {
	case length != 64:
		return wallet{}, fmt.Errorf("the view key must be 64 hexadecimal digits and nothing else, but has %d characters", length)
	case err != nil:
		return wallet{}, fmt.Errorf("the view key has a character that is no hexadecimal digit, at position %d or %d", 2*len(key)+1, 2*len(key)+2)
	}
	defer clear(key)
	account, err := scan.NewAccount(address, [32]byte(key))
	return wallet{address, parsed.Network, account}, err
}
