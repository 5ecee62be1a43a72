#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <powertrain/io/wlcss.hpp>

namespace powertrain::io {

/// Counts hits as SpotEvaluation describes.
class HitJudge {
public:
    /// `labels` are the model's.
    HitJudge(const std::filesystem::path& truth, const std::vector<std::string>& labels);

    /// Hits come in order.
    void add(const wlcss::Hit& hit, const std::string& label);

    [[nodiscard]] SpotEvaluation evaluation() const;

private:
    struct TrueGesture {
        std::uint64_t start;
        std::uint64_t end;
        std::string label;
        bool claimed = false;
    };

    /// In order of start.
    std::vector<TrueGesture> gestures_;
    std::size_t passed_ = 0;
    std::size_t hits_ = 0;
    std::size_t correct_ = 0;
};

} // namespace powertrain::io
