#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <powertrain/isochrone.hpp>

#include "support/output_file.hpp"
#include "support/task_queue.hpp"

namespace powertrain::isochrone {

bool names_npy(const std::filesystem::path& output);

/// Has `format` append each line, without its ending, on all cores, and writes them in order.
void write_lines(OutputFile& file, std::size_t count,
                 FunctionRef<void(std::size_t line, std::string& text)> format);

/// Writes the table as .npy or .csv from the top down, in the background.
class TableWriter {
public:
    /// `results` is f32 (B, H, W), and is filled while this object lives.
    TableWriter(const std::filesystem::path& path, Grid grid, const HostView& results,
                const std::vector<std::string>& names);

    /// Starts on the rows below `end`, whose results are final.
    void write_until(std::size_t end);
    /// Writes all that is left, and waits for it.
    void finish();
    void commit() { file_.commit(); }

private:
    void write_rows(std::size_t begin, std::size_t end);
    [[nodiscard]] std::string format_rows(std::size_t begin, std::size_t end) const;

    bool csv_;
    OutputFile file_;
    Grid grid_;
    HostView results_;
    std::size_t started_ = 0;
    std::atomic<std::size_t> written_ = 0;
    /// Last, so that its destructor waits while the other members are still there.
    TaskQueue writing_{1};
};

} // namespace powertrain::isochrone
