#include "runtime/cached_array.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/context_state.hpp"
#include "support/require.hpp"

namespace powertrain::runtime {
namespace {

constexpr std::size_t most_tables = 128;
constexpr std::size_t most_table_bytes = std::size_t{64} << 20U;

/// Keeps the newest table whatever its size.
void evict_tables(std::list<CachedTable>& tables, std::size_t byte_limit) {
    std::size_t bytes = 0;
    std::size_t count = 0;
    const auto first_evicted =
        std::find_if(std::next(tables.begin()), tables.end(), [&](auto& table) {
            bytes += table.array.bytes() + table.list.size();
            return ++count >= most_tables || bytes > byte_limit;
        });
    tables.erase(first_evicted, tables.end());
}

} // namespace

void TableKey::add_bytes(const void* data, std::size_t bytes) {
    require(head_bytes_ + bytes <= head_.size(), "a table's key is too long");
    std::memcpy(head_.data() + head_bytes_, data, bytes);
    head_bytes_ += bytes;
}

Array cached_array(const Context& context, const TableKey& key, FunctionRef<HostArray()> make) {
    return cached_on_device(context, key, [&] { return context.upload(make()); });
}

Array cached_on_device(const Context& context, const TableKey& key, FunctionRef<Array()> make) {
    ContextState& state = Access::state(context);
    std::unique_lock lock(state.mutex);
    const auto known = std::find_if(state.tables.begin(), state.tables.end(), [&](auto& table) {
        return table.head == key.head() && table.list == key.list();
    });
    if (known != state.tables.end()) {
        state.tables.splice(state.tables.begin(), state.tables, known);
        return known->array;
    }
    lock.unlock();
    Array array = make();
    lock.lock();
    state.tables.push_front({std::string(key.head()), std::string(key.list()), array});
    evict_tables(state.tables, std::min(most_table_bytes, context.device().memory / 16));
    return array;
}

} // namespace powertrain::runtime
