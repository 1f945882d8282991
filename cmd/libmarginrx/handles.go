//go:build cgo

package main

import (
	"sync"

	"github.com/marginrx/marginrx/receiver"
)

// firstHandle is far from small integers and from addresses, so that a stray value is not taken for a handle.
const firstHandle = 0x6d72 << 48

// table holds the receivers that C owns. Handles count upwards and are never
// reused, so a stale one cannot reach a newer receiver.
var table = struct {
	sync.RWMutex
	next    handle
	entries map[handle]*entry
}{next: firstHandle, entries: map[handle]*entry{}}

type entry struct {
	sync.Mutex                    // held throughout each call
	receiver   *receiver.Receiver // nil once destroyed
}

func register(r *receiver.Receiver) handle {
	table.Lock()
	defer table.Unlock()
	table.next++
	table.entries[table.next] = &entry{receiver: r}
	return table.next
}

// unregister reports whether the handle was valid. It waits for a call in progress.
func unregister(h handle) bool {
	table.Lock()
	e := table.entries[h]
	delete(table.entries, h)
	table.Unlock()
	if e == nil {
		return false
	}
	e.Lock()
	defer e.Unlock()
	e.receiver = nil
	return true
}

// counted calls f with the handle's receiver, unless the arguments were bad,
// and returns f's count or a status.
func counted(h handle, args arguments, f func(*receiver.Receiver) (int, error)) (n count) {
	table.RLock()
	e := table.entries[h]
	table.RUnlock()
	if e == nil {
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
	if e.receiver == nil {
		return count(statusOf(errHandle))
	}
	done, err := f(e.receiver)
	if err != nil {
		return count(statusOf(err))
	}
	return count(done)
}

// call is counted for a function that returns only an error.
func call(h handle, args arguments, f func(*receiver.Receiver) error) status {
	return status(counted(h, args, func(r *receiver.Receiver) (int, error) { return 0, f(r) }))
}

// do is call for a function that has no buffers and cannot fail.
func do(h handle, f func(*receiver.Receiver)) status {
	return call(h, arguments{}, func(r *receiver.Receiver) error { f(r); return nil })
}
