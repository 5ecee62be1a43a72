#pragma once

#include <csignal>
#include <filesystem>

namespace powertrain::os {

/// Access to the list of this process's scratch folders, for one thread at a time. Those on the
/// list are removed if the process ends by exit() or by any signal but SIGKILL; an ending waits
/// while one of these lives, and none can be made after it has begun.
class LiveWorkspaces {
public:
    LiveWorkspaces();
    LiveWorkspaces(const LiveWorkspaces&) = delete;
    LiveWorkspaces& operator=(const LiveWorkspaces&) = delete;
    ~LiveWorkspaces();

    void add(const std::filesystem::path& folder) const;
    void drop(const std::filesystem::path& folder) const;

    struct List;

private:
    List& list_;
#ifndef _WIN32
    sigset_t blocked_before_{};
#endif
};

} // namespace powertrain::os
