#include "isochrone/access/streets.hpp"

#include <algorithm>
#include <numeric>

namespace powertrain::isochrone {
namespace {

/// Street s has the ends 2 s and 2 s + 1.
std::uint32_t node_at(std::span<const Street> streets, std::uint32_t end) {
    return end % 2 == 0 ? streets[end / 2].from : streets[end / 2].to;
}

double time_from(std::span<const Street> streets, std::uint32_t end) {
    return end % 2 == 0 ? streets[end / 2].forth : streets[end / 2].back;
}

/// The ends that meet at each node, in rising order.
class EndsByNode {
public:
    EndsByNode(std::span<const Street> streets, std::size_t nodes)
        : starts_(nodes + 2), ends_(2 * streets.size()) {
        for (std::uint32_t end = 0; end < ends_.size(); ++end) {
            ++starts_[node_at(streets, end) + 2];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::uint32_t end = 0; end < ends_.size(); ++end) {
            ends_[starts_[node_at(streets, end) + 1]++] = end;
        }
    }

    [[nodiscard]] std::span<const std::uint32_t> of(std::size_t node) const {
        return std::span(ends_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> ends_;
};

/// The nodes in the order in which a depth-first walk leaves them.
std::vector<std::uint32_t> leaving_order(std::span<const Street> streets, const EndsByNode& ends,
                                         std::size_t nodes) {
    std::vector<std::uint32_t> order;
    order.reserve(nodes);
    std::vector<bool> seen(nodes);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> path;
    const auto enter = [&](std::uint32_t node) {
        if (!seen[node]) {
            seen[node] = true;
            path.emplace_back(node, 0);
        }
    };
    for (std::uint32_t root = 0; root < nodes; ++root) {
        for (enter(root); !path.empty();) {
            const std::span<const std::uint32_t> own = ends.of(path.back().first);
            if (path.back().second == own.size()) {
                order.push_back(path.back().first);
                path.pop_back();
            } else if (const std::uint32_t end = own[path.back().second++];
                       std::isfinite(time_from(streets, end))) {
                enter(node_at(streets, end ^ 1U));
            }
        }
    }
    return order;
}

} // namespace

void merge_streets(std::vector<Street>& streets, std::size_t nodes) {
    const EndsByNode ends(streets, nodes);
    // For the node in hand: the end here of the first street to each neighbour.
    std::vector<std::uint32_t> first_to(nodes, no_node);
    std::vector<bool> merged(streets.size());
    for (std::uint32_t node = 0; node < nodes; ++node) {
        for (const std::uint32_t end : ends.of(node)) {
            const std::uint32_t other = node_at(streets, end ^ 1U);
            if (other <= node) {
                continue;
            }
            std::uint32_t& first = first_to[other];
            if (first == no_node || node_at(streets, first) != node) {
                first = end;
                continue;
            }
            Street& kept = streets[first / 2];
            kept.forth = std::min(kept.forth, time_from(streets, end ^ (first % 2)));
            kept.back = std::min(kept.back, time_from(streets, end ^ (first % 2) ^ 1U));
            kept.tunnel = kept.tunnel && streets[end / 2].tunnel;
            merged[end / 2] = true;
        }
    }
    std::size_t count = 0;
    for (std::size_t at = 0; at < streets.size(); ++at) {
        if (!merged[at] && streets[at].from != streets[at].to) {
            streets[count++] = streets[at];
        }
    }
    streets.resize(count);
}

// Kosaraju's method.
std::vector<std::uint32_t> connected_pieces(std::span<const Street> streets, std::size_t nodes) {
    const EndsByNode ends(streets, nodes);
    std::vector<std::uint32_t> order(nodes);
    std::iota(order.begin(), order.end(), 0);
    // Where all streets go both ways, any order will do.
    if (std::any_of(streets.begin(), streets.end(),
                    [](const Street& street) { return std::isinf(street.forth + street.back); })) {
        order = leaving_order(streets, ends, nodes);
        std::reverse(order.begin(), order.end());
    }
    std::vector<std::uint32_t> pieces(nodes, no_node);
    std::vector<std::uint32_t> pending;
    for (const std::uint32_t root : order) {
        const auto join = [&](std::uint32_t node) {
            if (pieces[node] == no_node) {
                pieces[node] = root;
                pending.push_back(node);
            }
        };
        for (join(root); !pending.empty();) {
            const std::uint32_t node = pending.back();
            pending.pop_back();
            for (const std::uint32_t end : ends.of(node)) {
                if (std::isfinite(time_from(streets, end ^ 1U))) {
                    join(node_at(streets, end ^ 1U));
                }
            }
        }
    }
    return pieces;
}

std::vector<std::uint32_t> arcs_of_streets(std::vector<Street> streets, std::size_t nodes) {
    const EndsByNode ends(streets, nodes);
    auto all_nodes = static_cast<std::uint32_t>(nodes);
    for (std::uint32_t node = 0; node < nodes; ++node) {
        if (ends.of(node).size() <= network_arcs) {
            continue;
        }
        // Links queue up behind the streets, which makes a tree and not a long chain.
        std::vector<std::uint32_t> queue(ends.of(node).begin(), ends.of(node).end());
        for (std::size_t next = 0; queue.size() - next > network_arcs; ++all_nodes) {
            for (const std::size_t stop = next + network_arcs - 1; next < stop; ++next) {
                Street& street = streets[queue[next] / 2];
                (queue[next] % 2 == 0 ? street.from : street.to) = all_nodes;
            }
            queue.push_back(static_cast<std::uint32_t>(2 * streets.size()));
            streets.push_back({node, all_nodes});
        }
    }
    std::vector<std::uint32_t> arcs(std::size_t{all_nodes} * network_arcs * 3, never);
    for (std::size_t at = 0; at < arcs.size(); at += 3) {
        arcs[at] = no_node;
    }
    std::vector<std::uint8_t> used(all_nodes);
    for (std::uint32_t end = 0; end < 2 * streets.size(); ++end) {
        const std::size_t node = node_at(streets, end);
        std::uint32_t* arc = &arcs[(node * network_arcs + used[node]++) * 3];
        arc[0] = node_at(streets, end ^ 1U);
        arc[1] = capped_time(time_from(streets, end));
        arc[2] = capped_time(time_from(streets, end ^ 1U));
    }
    return arcs;
}

} // namespace powertrain::isochrone
