#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

#include <powertrain/context.hpp>

#include "support/function_ref.hpp"

namespace powertrain::runtime {

/// Names a table by all that its content depends on. It never allocates.
class TableKey {
public:
    /// `values` are numbers and enums: `TableKey("resize.taps", from, to, interpolation)`.
    template <class... Values> explicit TableKey(std::string_view table, const Values&... values) {
        static_assert((std::is_scalar_v<Values> && ...), "padding would make equal keys differ");
        add_bytes(table.data(), table.size());
        (add_bytes(&values, sizeof values), ...);
    }

    /// One list of any length (without padding in T), which outlives the key.
    template <class T> TableKey& with_list(std::span<const T> list) {
        list_ = {reinterpret_cast<const char*>(list.data()), list.size_bytes()};
        return *this;
    }

    [[nodiscard]] std::string_view head() const noexcept { return {head_.data(), head_bytes_}; }
    [[nodiscard]] std::string_view list() const noexcept { return list_; }

private:
    void add_bytes(const void* data, std::size_t bytes);

    std::array<char, 256> head_{};
    std::size_t head_bytes_ = 0;
    std::string_view list_;
};

/// A read-only table on the device, which `make` computes on first use. The Context keeps the
/// most recently used ones, so a warm call neither allocates nor uploads.
Array cached_array(const Context& context, const TableKey& key, FunctionRef<HostArray()> make);

/// The same for a table that `make` has a kernel compute.
Array cached_on_device(const Context& context, const TableKey& key, FunctionRef<Array()> make);

} // namespace powertrain::runtime
