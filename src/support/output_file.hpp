#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

namespace powertrain {

/// A file that appears under its name only on commit(), so that an error, a full disk or a kill
/// leaves no partial result and harms no existing file. Failures are FileErrors.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Appends, without buffering.
    void write(const void* data, std::size_t bytes);
    void write(std::string_view text) { write(text.data(), text.size()); }
    /// Safe from several threads.
    void write_at(std::uint64_t position, const void* data, std::size_t bytes);
    void commit();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// A whole file at once, through OutputFile.
void write_file(const std::filesystem::path& path, std::string_view content);

} // namespace powertrain
