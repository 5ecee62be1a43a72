#include "support/os/live_workspaces.hpp"

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>

#include "support/os/descriptors.hpp"
#include "support/os/signals.hpp"

namespace powertrain::os {

struct LiveWorkspaces::List {
    std::timed_mutex mutex;
    std::set<std::filesystem::path> folders;
};

namespace {

/// Never destroyed: Ctrl-C may come during exit.
LiveWorkspaces::List* workspace_list = nullptr;

/// The wait is bounded, since at exit the lock's holder may have been ended already.
std::unique_lock<std::timed_mutex> remove_listed_workspaces() {
    std::unique_lock lock(workspace_list->mutex, std::chrono::seconds(5));
    for (const std::filesystem::path& folder : workspace_list->folders) {
        // Other threads may still be adding files, and an open one keeps its folder. This folder
        // itself goes with its lock.
        std::error_code gone;
        for (int attempt = 0; attempt < 100; ++attempt) {
            remove_tree(folder);
            if (std::filesystem::is_empty(folder, gone) || gone) {
                break;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
    return lock;
}

LiveWorkspaces::List& started_workspace_list() {
    [[maybe_unused]] static const bool started = [] {
        workspace_list = new LiveWorkspaces::List;
        // The lock is never given back, so that no workspace is begun while the process ends.
        act_before_default_endings([] { remove_listed_workspaces().release(); });
        return 0 == std::atexit([] { remove_listed_workspaces(); });
    }();
    return *workspace_list;
}

} // namespace

LiveWorkspaces::LiveWorkspaces() : list_(started_workspace_list()) {
    list_.mutex.lock();
}

LiveWorkspaces::~LiveWorkspaces() {
    list_.mutex.unlock();
}

void LiveWorkspaces::add(const std::filesystem::path& folder) const {
    list_.folders.insert(folder);
}

void LiveWorkspaces::drop(const std::filesystem::path& folder) const {
    list_.folders.erase(folder);
}

} // namespace powertrain::os
