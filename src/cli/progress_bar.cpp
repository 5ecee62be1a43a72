#include "cli/progress_bar.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

#include "support/os/process.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace powertrain::cli {
namespace {

class Bar {
public:
    explicit Bar(std::string label) : label_(std::move(label)) {}
    Bar(const Bar&) = delete;
    Bar& operator=(const Bar&) = delete;
    ~Bar() { show(""); }

    void update(std::size_t done, std::size_t total) {
        const double seconds = stopwatch_.milliseconds() / 1000;
        if (done >= total) {
            show("");
        } else if (!visible_ || seconds - drawn_at_ > 0.1) {
            drawn_at_ = seconds;
            show(line(static_cast<double>(done) / static_cast<double>(total), seconds));
        }
    }

private:
    [[nodiscard]] std::string line(double share, double seconds) const {
        constexpr std::size_t width = 30;
        std::string bar(static_cast<std::size_t>(share * width), '#');
        bar.resize(width, '.');
        const bool can_estimate = share > 0 && seconds > 1;
        return concat(label_, " [", bar, "] ", static_cast<int>(share * 100), '%',
                      can_estimate ? ", " + fixed(seconds / share - seconds, 0) + " s left" : "");
    }

    /// The cursor goes back to the line's start, so that a message printed meanwhile covers the
    /// bar.
    void show(const std::string& text) {
        if (visible_ || !text.empty()) {
            std::fprintf(stderr, "\r%s\033[K\r", text.c_str());
        }
        visible_ = !text.empty();
    }

    std::string label_;
    Stopwatch stopwatch_;
    double drawn_at_ = 0;
    bool visible_ = false;
};

} // namespace

Progress progress_bar(std::string label) {
    if (!os::standard_error_is_a_terminal()) {
        return {};
    }
    return [bar = std::make_shared<Bar>(std::move(label))](std::size_t done, std::size_t total) {
        bar->update(done, total);
    };
}

} // namespace powertrain::cli
