/* Tests that the child of a fork is refused by every call, and that its parent is not. */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <marginrx.h>

#include "check.h"

enum { PATIENCE = 20 /* seconds, after which a child has hung */, BUSY_FORKS = 5 };

static const marginrx_config qpsk = {.codebook = "qpsk"};
static marginrx_receiver rx;
static const char *version; /* as the parent has seen it */

/* The guard comes before any look at the arguments, so enough zeros serve every signature. */
#define ANY(type, name) \
    ((type(*)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t))(void (*)(void))name)

/* calls.h is made from marginrx.h, with a CALL for each function that returns a status. */
static void make_every_call(void)
{
#define CALL(type, name)                                                    \
    {                                                                       \
        __typeof__(ANY(type, name)) volatile name##_ = ANY(type, name);     \
        CHECK(name##_(0, 0, 0, 0, 0, 0, 0) == MARGINRX_ERR_FORKED);         \
    }
#include "calls.h"
}

static void be_refused(void)
{
    const char *message = marginrx_strerror(MARGINRX_ERR_FORKED);
    char why[200] = "", brief[] = "xxxxxx";
    marginrx_receiver made = 1;
    marginrx_framer framer = 1;
    marginrx_framer_config frames = {0};

    make_every_call();
    CHECK(strstr(message, "fork"));
    CHECK(marginrx_create(&made, &qpsk, sizeof qpsk, why, sizeof why) == MARGINRX_ERR_FORKED);
    CHECK(made == 0 && strcmp(why, message) == 0);
    CHECK(marginrx_framer_create(&framer, rx, &frames, sizeof frames, brief, 4) == MARGINRX_ERR_FORKED);
    CHECK(framer == 0 && strlen(brief) == 3 && brief[4] == 'x');
    CHECK(marginrx_destroy(rx) == MARGINRX_ERR_FORKED);
    CHECK(version ? strcmp(marginrx_version(), version) == 0 : *marginrx_version());
}

static int passes_in_a_child(void (*test)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE);
        failed = 0;
        test();
        exit(failed != 0);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void fork_again(void) { CHECK(passes_in_a_child(be_refused)); }

/* Keeps a call in progress, and the Go runtime allocating, until the receiver is gone. */
static void *keep_busy(void *unused)
{
    float points[2 * 4];
    ptrdiff_t result;
    while ((result = marginrx_get_codebook(rx, points, 2 * 4)) == 4)
        continue;
    return result == MARGINRX_ERR_HANDLE ? unused : &rx;
}

int main(void)
{
    pthread_t thread;
    void *wrong;

    setvbuf(stdout, NULL, _IOLBF, 0);
    CHECK(passes_in_a_child(be_refused)); /* while the Go runtime is still starting */

    CHECK(marginrx_create(&rx, &qpsk, sizeof qpsk, NULL, 0) == MARGINRX_OK);
    version = marginrx_version();
    CHECK(passes_in_a_child(be_refused));
    CHECK(passes_in_a_child(fork_again));

    CHECK(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
    for (int i = 0; i < BUSY_FORKS; i++)
        CHECK(passes_in_a_child(be_refused));
    CHECK(marginrx_destroy(rx) == MARGINRX_OK);
    CHECK(pthread_join(thread, &wrong) == 0 && !wrong);
    return report();
}
