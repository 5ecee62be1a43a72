#pragma once

#include <atomic>
#include <memory>

#include "support/os/process.hpp"

namespace powertrain::os {

/// The process's one T, made on first use and never destroyed. A forked child makes its own, but
/// not during the fork, when another thread may have left the allocator locked.
template <class T> class PerProcess {
public:
    static T& get() {
        if (T* const known = existing()) {
            return *known;
        }
        [[maybe_unused]] static const bool watching =
            (call_in_forked_child([] { instance = nullptr; }), true);
        auto made = std::make_unique<T>();
        T* earlier = nullptr;
        return instance.compare_exchange_strong(earlier, made.get()) ? *made.release() : *earlier;
    }

    /// Null before the first use. A signal handler may ask.
    static T* existing() noexcept { return instance; }

private:
    static inline std::atomic<T*> instance = nullptr;
};

} // namespace powertrain::os
