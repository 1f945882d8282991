/* Tests that a host's signals are its own. With an argument, it then dies of SIGTERM's default action. */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <marginrx.h>

#include "check.h"

static sigset_t at_construction;
static volatile sig_atomic_t handled;

/* In a static link, this runs just before the library's constructors. */
__attribute__((constructor)) static void construct(void)
{
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGWINCH);
    pthread_sigmask(SIG_BLOCK, &own, &at_construction);
}

static void test_the_mask_is_untouched(void)
{
    sigset_t now;
    pthread_sigmask(SIG_BLOCK, NULL, &now);
    CHECK(!sigismember(&at_construction, SIGTERM));
    CHECK(!sigismember(&now, SIGTERM) && sigismember(&now, SIGWINCH));
}

/* Makes enough garbage that the runtime starts more threads, to collect it. */
static void use_the_library(void)
{
    const marginrx_config config = {.codebook = "qam256"};
    marginrx_receiver rx;
    for (int i = 0; i < 8; i++)
        CHECK(marginrx_create(&rx, &config, sizeof config, NULL, 0) == 0 && marginrx_destroy(rx) == 0);
}

/* The signal is sent while nothing waits for it, so any thread that has it unblocked would take it. */
static void test_waiting_for(int number)
{
    struct signalfd_siginfo info;
    sigset_t set, before;
    int got, fd;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, &before);

    CHECK(kill(getpid(), number) == 0);
    CHECK(*marginrx_version());
    CHECK(sigwait(&set, &got) == 0 && got == number);

    CHECK((fd = signalfd(-1, &set, 0)) >= 0 && kill(getpid(), number) == 0);
    CHECK(read(fd, &info, sizeof info) == sizeof info && (int)info.ssi_signo == number);
    close(fd);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void handle(int number) { handled = number; }

static void test_a_handler(void)
{
    const struct sigaction once = {.sa_handler = handle, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    CHECK(sigaction(SIGTERM, &once, NULL) == 0 && kill(getpid(), SIGTERM) == 0 && handled == SIGTERM);
}

int main(int argc, char **argv)
{
    const int waited[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGALRM, SIGPIPE, SIGRTMIN + 1};
    (void)argv;
    test_the_mask_is_untouched();
    test_waiting_for(SIGTERM); /* while the Go runtime is still starting */
    use_the_library();
    if (argc > 1)
        return kill(getpid(), SIGTERM);
    for (size_t i = 0; i < sizeof waited / sizeof *waited; i++)
        test_waiting_for(waited[i]);
    test_a_handler();
    CHECK(setgid(getgid()) == 0); /* to drop privileges, the C library signals every thread */
    return report();
}
