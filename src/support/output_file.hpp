#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "support/job_files.hpp"

namespace powertrain {

/// A file that appears under its name only on commit(), so that an error, a full disk or a kill
/// leaves no partial result and harms no existing file. A pipe or /dev/stdout is written through.
/// Failures are FileErrors.
class OutputFile {
public:
    /// Throws at once unless check_replaceable allows it.
    explicit OutputFile(std::filesystem::path path, const ForeignContent& foreign = {});
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Appends, without buffering.
    void write(const void* data, std::size_t bytes);
    void write(std::string_view text) { write(text.data(), text.size()); }

    /// Comes before the first write_at, with the file's final size. A full disk shows here.
    void reserve(std::uint64_t bytes);
    /// Safe from several threads.
    void write_at(std::uint64_t position, const void* data, std::size_t bytes);

    void commit();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// A whole file at once, through OutputFile.
void write_file(const std::filesystem::path& path, std::string_view content,
                const ForeignContent& foreign = {});

/// Throws what writing this file would, before the work that makes it begins.
void check_output(const std::filesystem::path& path, const ForeignContent& foreign = {});

} // namespace powertrain
