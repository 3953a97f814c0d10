package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/scan"
	"github.com/starkgpu/starkgpu/scan/monerod"
)

// saveInterval is the most work that a crash can lose, with -state.
const saveInterval = 10 * time.Second

// job is one run over the chain.
type job struct {
	*config
	wallets   []wallet
	state     *state
	client    *monerod.Client
	scanner   *scan.Scanner
	addresses map[scan.AccountID]string
	report    *report
	batch     scan.Batch
}

func scanChain(ctx context.Context, c *config, stdout, stderr io.Writer) (err error) {
	j := &job{config: c, addresses: map[scan.AccountID]string{}}
	if j.wallets, err = loadWallets(c); err != nil {
		return err
	}
	if j.state, err = loadState(c, j.wallets); err != nil {
		return err
	}
	height, err := j.connect(ctx, stderr)
	if err != nil {
		return err
	}
	d, err := device.Open(c.device)
	if err != nil {
		return err
	}
	defer d.Close()
	if j.scanner, err = scan.New(d); err != nil {
		return err
	}
	defer j.scanner.Close()
	if err := j.addAccounts(); err != nil {
		return err
	}
	if err := j.saveIfNamed(); err != nil { // a file that cannot be written is better known now
		return err
	}

	j.report = &report{stdout: stdout, stderr: stderr, json: c.json, many: c.accountsFile != "", bar: newProgressBar(stderr, j.state.Next, min(c.end, height))}
	err = j.follow(ctx)
	if reorg := new(monerod.ReorgError); errors.As(err, &reorg) {
		j.state.rewind(reorg.Height)
		err = fmt.Errorf("%w\nDisregard any output printed with height %d or more", err, j.state.Next)
	}
	j.report.totals(j.wallets, j.state, d.Info().Name)
	if err == nil {
		err = j.saveIfNamed()
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, j.saveToGoOn())
	}
	return nil
}

// saveToGoOn saves the state, under a new name if it has none, and says how to go on from it.
func (j *job) saveToGoOn() string {
	path, err := j.state.save(j.stateFile)
	if err != nil {
		major, minor := j.state.lookaheadReached(j.lookahead)
		return fmt.Sprintf("The progress could not be saved: %v\nTo go on, with new totals, run the same command without -state and with: -from %d -lookahead %d:%d",
			err, j.state.Next, major, minor)
	}
	return fmt.Sprintf("To go on from height %d with the lookahead reached, run the same command with: -state %s", j.state.Next, shellWord(path))
}

// connect returns the length of the node's chain, having checked that it is the accounts' network.
func (j *job) connect(ctx context.Context, stderr io.Writer) (height uint64, err error) {
	opts := []monerod.Option{monerod.Patience(j.patience)}
	if login := strings.TrimRight(os.Getenv(loginVariable), "\r\n"); login != "" {
		user, password, ok := strings.Cut(login, ":")
		if !ok {
			return 0, fmt.Errorf("$%s must be USER:PASSWORD", loginVariable)
		}
		opts = append(opts, monerod.Login(user, password))
	}
	// Patience is for a node that was there. A mistyped one is reported at once.
	impatient, err := monerod.New(j.node, append(opts, monerod.Patience(0))...)
	if err != nil {
		return 0, err
	}
	info, err := impatient.Info(ctx)
	if errors.Is(err, monerod.ErrLogin) {
		return 0, fmt.Errorf("%w; set $%s to USER:PASSWORD", err, loginVariable)
	} else if err != nil {
		return 0, err
	}
	for _, w := range j.wallets {
		if w.network != info.Network && info.Network != "fakechain" {
			return 0, fmt.Errorf("address %s is for %s, and the node is on %q", w.address, w.network, info.Network)
		}
	}
	if j.from > info.Height {
		return 0, fmt.Errorf("-from is %d, and the node has only %d blocks", j.from, info.Height)
	}
	if j.end > info.Height && (!info.Synchronized || j.end != monerod.Tip) {
		fmt.Fprintf(stderr, "The node has only %d blocks so far, and later ones will not be scanned.\n", info.Height)
	}
	j.client, err = monerod.New(j.node, opts...)
	return info.Height, err
}

func (j *job) addAccounts() error {
	accounts := convert(j.wallets, func(w wallet) scan.Account {
		w.account.Used, w.account.Lookahead = j.state.Accounts[w.address].used(), j.lookahead
		w.account.MaxSubaddresses = maxSubaddresses
		return w.account
	})
	defer clear(accounts)
	ids, err := j.scanner.Add(accounts...)
	for i, id := range ids {
		j.addresses[id], j.wallets[i].account = j.wallets[i].address, scan.Account{}
	}
	return err
}

// maxSubaddresses is higher than the library's default, since these accounts are the user's own.
const maxSubaddresses = 1 << 25

func (j *job) saveIfNamed() (err error) {
	if j.stateFile != "" {
		if _, err = j.state.save(j.stateFile); err != nil {
			err = fmt.Errorf("cannot save %s: %w", j.stateFile, err)
		}
	}
	return err
}

// follow scans page after page. However it ends, the state stands just after the last page printed.
func (j *job) follow(ctx context.Context) error {
	saved := time.Now()
	for page, err := range j.client.Blocks(ctx, j.state.cursor(), j.end) {
		if err != nil {
			return err
		}
		if err := j.scanPage(ctx, page); err != nil {
			return err
		}
		if time.Since(saved) > saveInterval {
			if err := j.saveIfNamed(); err != nil {
				return err
			}
			saved = time.Now()
		}
	}
	return nil
}

func (j *job) scanPage(ctx context.Context, page []monerod.Block) error {
	type origin struct {
		block *monerod.Block
		tx    *monerod.Tx
	}
	var origins []origin
	j.batch.Reset()
	for b := range page {
		for t := range page[b].Txs {
			tx := &page[b].Txs[t]
			if err := j.batch.Add(tx.Raw); err != nil {
				return fmt.Errorf("block %d, transaction %x: %w", page[b].Height, tx.ID, err)
			}
			origins = append(origins, origin{&page[b], tx})
		}
	}
	outputs, err := j.scanner.Scan(ctx, &j.batch)
	if err != nil {
		return err
	}
	var rows []row
	for _, out := range outputs {
		address, from := j.addresses[out.Account], origins[out.Tx]
		used, err := j.scanner.Used(out.Account)
		if err != nil {
			return err
		}
		account := j.state.Accounts[address]
		account.setUsed(used)
		credit, repeated := account.receive(receipt{from.block.Height, out.Key, out.Amount})
		rows = append(rows, newRow(address, from.block, from.tx, &out, credit, repeated))
	}
	if err := j.report.print(rows); err != nil {
		j.state.rewind(j.state.Next)
		return err
	}
	j.state.moveTo(j.state.cursor().After(page))
	j.report.bar.advance(j.state.Next, len(origins))
	return nil
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// shellWord quotes a path for a shell, where it needs it.
func shellWord(path string) string {
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
