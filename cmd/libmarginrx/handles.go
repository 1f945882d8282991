//go:build cgo

package main

import (
	"sync"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/framer"
)

// firstHandle is far from small integers and from addresses, so that a stray value is not taken for a handle.
const firstHandle = 0x6d72 << 48

// table holds the receivers and framers that C owns. Handles count upwards and
// are never reused, so a stale one cannot reach a newer object.
var table = struct {
	sync.RWMutex
	next    handle
	entries map[handle]entry
}{next: firstHandle, entries: map[handle]entry{}}

// A kind is what a handle stands for. A call on a handle of another kind is refused.
type kind int

const (
	noKind kind = iota
	receiverKind
	framerKind
	ofdmKind
)

// An entry is a receiver, a framer that runs one, or an OFDM receiver.
type entry struct {
	*owner
	kind   kind
	framer *framer.Framer
}

// An owner makes the calls on a receiver and on its framers take turns.
type owner struct {
	sync.Mutex // held throughout each call
	// One of these is set, until it is destroyed.
	receiver *receiver.Receiver
	ofdm     *ofdmReceiver
}

func entryOf(r *receiver.Receiver, err error) (entry, error) {
	return entry{owner: &owner{receiver: r}, kind: receiverKind}, err
}

func register(e entry) handle {
	table.Lock()
	defer table.Unlock()
	table.next++
	table.entries[table.next] = e
	return table.next
}

// lookUp returns the zero entry for a bad handle.
func lookUp(h handle) entry {
	table.RLock()
	defer table.RUnlock()
	return table.entries[h]
}

// destroy ends a handle. It waits for a call in progress.
func destroy(h handle, k kind) status {
	table.Lock()
	e := table.entries[h]
	if e.kind != k {
		table.Unlock()
		return statusOf(errHandle)
	}
	delete(table.entries, h)
	table.Unlock()
	e.Lock()
	defer e.Unlock()
	if k != framerKind {
		e.receiver, e.ofdm = nil, nil
	}
	return statusOf(nil)
}

// use calls f in the handle's turn, unless the arguments were bad, and returns f's count or a status.
func use(h handle, k kind, args arguments, f func(entry) (int, error)) (n count) {
	e := lookUp(h)
	if e.kind != k {
		return count(statusOf(errHandle))
	}
	if args.err != nil {
		return count(statusOf(args.err))
	}
	e.Lock()
	defer func() {
		e.Unlock()
		if recover() != nil { // a panic would end the host's process
			n = count(statusOf(errInternal))
		}
	}()
	if e.receiver == nil && e.ofdm == nil {
		return count(statusOf(errHandle))
	}
	done, err := f(e)
	if err != nil {
		return count(statusOf(err))
	}
	return count(done)
}

// framing is use for a framer.
func framing(h handle, args arguments, f func(*framer.Framer) (int, error)) count {
	return use(h, framerKind, args, func(e entry) (int, error) { return f(e.framer) })
}

// counted is use for a receiver.
func counted(h handle, args arguments, f func(*receiver.Receiver) (int, error)) count {
	return use(h, receiverKind, args, func(e entry) (int, error) { return f(e.receiver) })
}

// call is counted for a function that returns only an error.
func call(h handle, args arguments, f func(*receiver.Receiver) error) status {
	return status(counted(h, args, func(r *receiver.Receiver) (int, error) { return 0, f(r) }))
}

// do is call for a function that has no buffers and cannot fail.
func do(h handle, f func(*receiver.Receiver)) status {
	return call(h, arguments{}, func(r *receiver.Receiver) error { f(r); return nil })
}
