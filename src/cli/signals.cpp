#include "cli/signals.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "support/pending_path.hpp"

namespace powertrain::cli {

// A thread waits for the signals because a handler could not safely remove folders, and because
// OpenCL compilers install handlers of their own over ours.
void clean_up_on_signals() {
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) { // Under nohup it stays ignored.
        std::signal(SIGHUP, SIG_DFL);
        sigaddset(&ending, SIGHUP);
    }
    sigset_t blocked = ending;
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    std::atexit(discard_pending_paths); // PoCL's compiler calls exit() when the disk is full.
    std::thread([ending] {
        int received = SIGTERM;
        sigwait(&ending, &received);
        discard_pending_paths();
        std::signal(received, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);
        std::raise(received);
    }).detach();
}

} // namespace powertrain::cli
