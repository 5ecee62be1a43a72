#include "wlcss/claims.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/require.hpp"
#include "wlcss/classify.hpp"
#include "wlcss/model.hpp"

namespace powertrain::wlcss {
namespace {

template <class Counts> void work_out_shares(Counts& counts) {
    counts.precision = share(counts.correct, counts.hits);
    counts.recall = share(counts.correct, counts.events);
    counts.f1 = share(2 * counts.correct, counts.hits + counts.events);
}

} // namespace

std::vector<bool> claim_events(std::span<const Hit> hits, std::span<const Event> events) {
    // The ends of the free events, by label and start.
    std::map<std::string_view, std::multimap<std::uint64_t, std::uint64_t>> free;
    for (const Event& event : events) {
        require(event.start <= event.end, "wlcss: an event starts at ", event.start,
                " and ends at ", event.end);
        free[event.label].emplace(event.start, event.end);
    }
    std::vector<std::size_t> order(hits.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return hits[a].start < hits[b].start; });
    std::vector<bool> correct(hits.size());
    for (const std::size_t index : order) {
        const Hit& hit = hits[index];
        require(hit.start <= hit.end, "wlcss: a hit starts at ", hit.start, " and ends at ",
                hit.end);
        auto& own = free[hit.label];
        // An event that starts more than the hit's length before it is too long to share half.
        for (auto event = own.lower_bound(hit.start - std::min(hit.start, hit.end - hit.start + 1));
             event != own.end() && event->first <= hit.end; ++event) {
            const auto [early_start, late_start] = std::minmax(hit.start, event->first);
            const auto [early_end, late_end] = std::minmax(hit.end, event->second);
            if (late_start <= early_end &&
                2 * (early_end - late_start + 1) > late_end - early_start) {
                correct[index] = true;
                own.erase(event);
                break;
            }
        }
    }
    return correct;
}

SpotEvaluation evaluate_hits(std::span<const Hit> hits, std::span<const Event> events) {
    const std::vector<bool> correct = claim_events(hits, events);
    std::map<LabelOrder, HitCounts> classes;
    for (const Event& event : events) {
        ++classes[label_order(event.label)].events;
    }
    for (std::size_t index = 0; index < hits.size(); ++index) {
        HitCounts& counts = classes[label_order(hits[index].label)];
        ++counts.hits;
        counts.correct += correct[index] ? 1 : 0;
    }
    SpotEvaluation all{hits.size(), events.size()};
    for (auto& [order, counts] : classes) {
        counts.label = std::get<std::string>(order);
        work_out_shares(counts);
        all.correct += counts.correct;
        all.classes.push_back(counts);
    }
    work_out_shares(all);
    return all;
}

} // namespace powertrain::wlcss
