#pragma once

#include <memory>

// Signal handlers belong to the host program. The library borrows only those that it left unset.
namespace powertrain::os {

/// Until keep_default_endings, a signal that would end the process calls `last_act` first, which
/// must be safe in a handler. Signals that the program handles or ignores stay as they are.
void act_before_default_endings(void (*last_act)());
void keep_default_endings();

/// For a job that has results to hand over. While this lives, the first SIGINT, SIGTERM or SIGHUP
/// that would end the process does so only at its end. A second one does at once.
class EndingsHeld {
public:
    EndingsHeld();
    EndingsHeld(const EndingsHeld&) = delete;
    EndingsHeld& operator=(const EndingsHeld&) = delete;
    ~EndingsHeld();

    [[nodiscard]] bool pending() const noexcept;
};

/// For a command: Ctrl-C ends it even in a script's background, and a limit on the size of files is
/// an error in writing.
void set_signals_for_a_command();

/// Undoes, at its end, the handlers that OpenCL drivers have installed meanwhile. Their compilers
/// take over a dozen signals, and swallow some.
class HostHandlersKept {
public:
    HostHandlersKept();
    HostHandlersKept(const HostHandlersKept&) = delete;
    HostHandlersKept& operator=(const HostHandlersKept&) = delete;
    ~HostHandlersKept();

private:
    struct Handlers;
    std::unique_ptr<Handlers> before_;
};

} // namespace powertrain::os
