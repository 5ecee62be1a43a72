#include "support/os/signals.hpp"

#include <atomic>
#include <cstdio>

#include "support/os/windows/win32.hpp"

namespace powertrain::os {
namespace {

std::atomic<void (*)()> last_act_before_ending = nullptr;
std::atomic<int> holders_of_endings = 0;
std::atomic<bool> ending_is_held = false;
/// Windows does not tell whether a host program handles Ctrl-C, so only a command's is ours.
std::atomic<bool> is_a_command = false;

void act_and_end() {
    if (const auto last_act = last_act_before_ending.load()) {
        last_act();
    }
    // ExitProcess would run the drivers' destructors while their kernels run.
    ::TerminateProcess(::GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

/// It runs on a thread of its own.
BOOL WINAPI on_console_event(DWORD event) {
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
        if (is_a_command && (holders_of_endings == 0 || ending_is_held.exchange(true))) {
            act_and_end();
        }
        return is_a_command ? TRUE : FALSE;
    }
    const auto last_act = last_act_before_ending.load();
    if (event == CTRL_CLOSE_EVENT && last_act != nullptr) {
        last_act();
    }
    return FALSE;
}

void watch_console() {
    [[maybe_unused]] static const BOOL watching = ::SetConsoleCtrlHandler(on_console_event, TRUE);
}

} // namespace

void act_before_default_endings(void (*last_act)()) {
    last_act_before_ending = last_act;
    watch_console();
}

void keep_default_endings() {
    last_act_before_ending = nullptr;
}

EndingsHeld::EndingsHeld() {
    ++holders_of_endings;
}

EndingsHeld::~EndingsHeld() {
    if (--holders_of_endings == 0 && pending()) {
        std::fflush(stdout);
        act_and_end();
    }
}

bool EndingsHeld::pending() const noexcept {
    return ending_is_held;
}

void set_signals_for_a_command() {
    is_a_command = true;
    ::SetConsoleCtrlHandler(nullptr, FALSE);
    watch_console();
}

// A driver's handlers join a list here, and replace none.
struct HostHandlersKept::Handlers {};
HostHandlersKept::HostHandlersKept() = default;
HostHandlersKept::~HostHandlersKept() = default;

} // namespace powertrain::os
