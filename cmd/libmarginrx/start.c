/*
 * What the library does as it loads, before and after the Go runtime's own constructor.
 *
 * That constructor starts a thread, whose signal mask every later thread of the runtime
 * copies (initSigmask in runtime/proc.go). Left as it is before main, that mask would let
 * those threads take, and die of, a signal that the host goes on to block for sigwait.
 * So signals are blocked while it runs. No handler or disposition is touched.
 */
#include <pthread.h>
#include <signal.h>

#include "binding.h"

int go_marginrx_forked;

static sigset_t host_mask;

static void note_fork(void) { go_marginrx_forked = 1; }

/* A priority puts this ahead of the runtime's constructor, which has none. */
__attribute__((constructor(101))) static void before_runtime(void)
{
    /* A fault that is blocked kills the process without running its handler. */
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &host_mask);
    pthread_atfork(NULL, NULL, note_fork);
}

/* Constructors with no priority run in link order, and Go links its own object first. */
__attribute__((constructor)) static void after_runtime(void) { pthread_sigmask(SIG_SETMASK, &host_mask, NULL); }
