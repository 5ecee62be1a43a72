#include "support/os/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include <dlfcn.h>
#ifdef __GLIBC__
#include <link.h>
#endif

namespace powertrain::os {
namespace {

/// Those whose default is to end the process, but for SIGKILL.
constexpr std::array ending_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP,  SIGABRT, SIGBUS,
                                    SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,  SIGALRM, SIGTERM,
                                    SIGXCPU, SIGXFSZ, SIGPROF, SIGSYS,  SIGVTALRM};

using Handler = void (*)(int);

std::atomic<void (*)()> last_act_before_ending = nullptr;
std::atomic<int> holders_of_endings = 0;
std::atomic<int> held_ending = 0;

Handler handler_of(int number) {
    struct sigaction action {};
    ::sigaction(number, nullptr, &action);
    return action.sa_handler;
}

void set_handler(int number, Handler handler) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigfillset(&action.sa_mask);
    ::sigaction(number, &action, nullptr);
}

void act_and_end(int number) {
    const bool may_wait = number == SIGINT || number == SIGTERM || number == SIGHUP;
    if (may_wait && holders_of_endings > 0 && held_ending.exchange(number) == 0) {
        return;
    }
    if (const auto last_act = last_act_before_ending.load()) {
        last_act();
    }
    set_handler(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(number);
    std::_Exit(128 + number); // A container's first process outlives the signal.
}

void replace_handlers(Handler from, Handler to) {
    for (const int number : ending_signals) {
        if (handler_of(number) == from) {
            set_handler(number, to);
        }
    }
}

#ifdef __GLIBC__

const link_map* module_of(Handler function) {
    Dl_info ignored;
    void* module = nullptr;
    const int found =
        ::dladdr1(reinterpret_cast<void*>(function), &ignored, &module, RTLD_DL_LINKMAP);
    return found == 0 ? nullptr : static_cast<const link_map*>(module);
}

/// Drivers are loaded after this code, and the host program, or its interpreter, before.
bool was_loaded_later(Handler handler) {
    const link_map* const ours = module_of(act_and_end);
    for (const link_map* module = module_of(handler); module != nullptr; module = module->l_prev) {
        if (module->l_prev == ours) {
            return true;
        }
    }
    return false;
}

#else // Without the order of loading, a handler may be the host's, and so it stays.

bool was_loaded_later(Handler /*handler*/) {
    return false;
}

#endif

} // namespace

void act_before_default_endings(void (*last_act)()) {
    last_act_before_ending = last_act;
    replace_handlers(SIG_DFL, act_and_end);
}

void keep_default_endings() {
    last_act_before_ending = nullptr;
    if (holders_of_endings == 0) {
        replace_handlers(act_and_end, SIG_DFL);
    }
}

EndingsHeld::EndingsHeld() {
    ++holders_of_endings;
    replace_handlers(SIG_DFL, act_and_end);
}

EndingsHeld::~EndingsHeld() {
    if (--holders_of_endings > 0) {
        return;
    }
    if (pending()) {
        std::raise(held_ending);
    }
    if (last_act_before_ending == nullptr) {
        replace_handlers(act_and_end, SIG_DFL);
    }
}

bool EndingsHeld::pending() const noexcept {
    return held_ending != 0;
}

void set_signals_for_a_command() {
    set_handler(SIGINT, SIG_DFL);
    set_handler(SIGXFSZ, SIG_IGN);
}

struct HostHandlersKept::Handlers : std::array<struct sigaction, ending_signals.size()> {};

HostHandlersKept::HostHandlersKept() : before_(std::make_unique<Handlers>()) {
    for (std::size_t index = 0; index < ending_signals.size(); ++index) {
        ::sigaction(ending_signals[index], nullptr, &(*before_)[index]);
    }
}

HostHandlersKept::~HostHandlersKept() {
    for (std::size_t index = 0; index < ending_signals.size(); ++index) {
        const int number = ending_signals[index];
        const struct sigaction& before = (*before_)[index];
        const Handler now = handler_of(number);
        // A CPU's driver needs SIGFPE: in OpenCL C, an integer may be divided by zero.
        if (number != SIGFPE && now != before.sa_handler && was_loaded_later(now) &&
            !was_loaded_later(before.sa_handler)) {
            ::sigaction(number, &before, nullptr);
        }
    }
}

} // namespace powertrain::os
