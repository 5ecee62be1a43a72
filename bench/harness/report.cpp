#include "harness/report.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace powertrain::bench {
namespace {

std::optional<Verdict> judge_by_neighbour(const Result& result) {
    constexpr double share_to_keep = 0.7;
    const double share = result.share_of_neighbour;
    if (share == 0) {
        return std::nullopt;
    }
    return Verdict{concat(fixed(100 * share, 0), "% of ", result.neighbour),
                   fixed(100 * share_to_keep, 0) + '%', share / share_to_keep};
}

} // namespace

const Result* Report::find(const std::string& name) const {
    const auto found = std::find_if(results.begin(), results.end(),
                                    [&](const Result& result) { return result.name == name; });
    return found == results.end() ? nullptr : &*found;
}

double giga_rate(double amount, const Result& result) {
    return amount / result.device.median * 1e-6;
}

double share_of_copy(const Report& report, const Result& result) {
    return giga_rate(result.bytes, result) / report.copy_gbps;
}

std::vector<std::string> workload_names(const std::vector<Report>& reports) {
    std::vector<std::string> names;
    for (const Report& report : reports) {
        for (const Result& result : report.results) {
            if (std::find(names.begin(), names.end(), result.name) == names.end()) {
                names.push_back(result.name);
            }
        }
    }
    return names;
}

std::optional<Rival> strongest_baseline(const Result& result) {
    std::optional<Rival> strongest;
    for (const auto& [name, milliseconds] : result.baselines) {
        const double ratio = milliseconds / result.device.median;
        if (name != "reference" && (!strongest || ratio < strongest->ratio)) {
            strongest = {name, ratio};
        }
    }
    return strongest;
}

std::optional<Verdict> judge_end_to_end(const Report& report, const Result& result) {
    const double in = result.host_bytes_in;
    const double out = result.host_bytes_out;
    if (result.end_to_end == 0 || in + out == 0 || report.memcpy_gbps == 0) {
        return std::nullopt;
    }
    const bool shared = report.shares_host_memory;
    const double floor =
        shared ? result.device.median
               : std::max({result.device.median, 1e-6 * (in + out) / report.memcpy_gbps,
                           1e-6 * std::max(in, out) / report.upload_gbps});
    const double allowed = shared ? 1.2 : 1.25;
    return Verdict{concat(fixed(result.end_to_end / floor, 2), "x its floor"), concat(allowed, 'x'),
                   allowed * floor / result.end_to_end};
}

std::optional<Verdict> judge(const Report& report, const Result& result) {
    if (!result.verified) {
        return std::nullopt;
    }
    const Target& target = result.target;
    const auto as_share = [&](double share, const char* of) {
        return Verdict{concat(fixed(100 * share, 1), "% of ", of),
                       fixed(100 * target.value, 0) + '%', share / target.value};
    };
    switch (target.unit) {
    case Target::Unit::share_of_copy: return as_share(share_of_copy(report, result), "copy");
    case Target::Unit::share_of_upload:
        return as_share(giga_rate(result.bytes, result) / report.upload_gbps, "upload");
    case Target::Unit::giga_updates: {
        const double rate = giga_rate(result.updates, result);
        return Verdict{fixed(rate, 0) + " G/s", fixed(target.value, 0), rate / target.value};
    }
    case Target::Unit::times_baseline: {
        const auto baseline = result.baselines.find(target.baseline);
        if (baseline == result.baselines.end()) {
            return std::nullopt;
        }
        const double times = baseline->second / result.device.median;
        return Verdict{concat(fixed(times, times < 100 ? 2 : 0), "x ", target.baseline),
                       concat(target.value, 'x'), times / target.value};
    }
    case Target::Unit::milliseconds:
        return Verdict{fixed(result.device.median, 2) + " ms", concat(target.value),
                       target.value / result.device.median};
    default: return judge_by_neighbour(result);
    }
}

} // namespace powertrain::bench
