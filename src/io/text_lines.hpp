#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/function_ref.hpp"
#include "support/os/text_decoder.hpp"

// Users' text, as lines of UTF-8. An `encoding` is a name that iconv knows, and "" is UTF-8; a file
// that begins with a byte order mark says its own. Other bytes are a FileError naming --encoding.
namespace powertrain::io {

inline constexpr std::size_t max_line_bytes = std::size_t{1} << 30U;

/// Takes a line without its ending, and its number from 1.
using LineSink = FunctionRef<void(std::string_view line, std::size_t number)>;

/// Finds the lines in text that arrives in blocks of any size. They end in LF, CRLF or CR.
class LineSplitter {
public:
    /// `name` is the file's, for messages.
    explicit LineSplitter(std::string name, const std::string& encoding = {})
        : name_(std::move(name)), encoding_(encoding.empty() ? "UTF-8" : encoding) {}

    void feed(std::string_view bytes, LineSink sink);
    /// Whether a line has begun and not ended.
    [[nodiscard]] bool in_line() const noexcept { return !partial_.empty(); }
    /// Delivers a last line that has no ending.
    void finish(LineSink sink);

private:
    void decode(LineSink sink);
    void split(std::string_view text, LineSink sink);
    void deliver(std::string_view line, LineSink sink);
    [[noreturn]] void fail_to_decode() const;

    std::string name_;
    std::string encoding_;
    std::optional<os::TextDecoder> decoder_;
    std::string undecoded_;
    std::string partial_;
    std::size_t lines_ = 0;
    bool after_return_ = false;
};

/// The path, or "standard input" for `-`.
std::string input_name(const std::filesystem::path& path);

/// The lines of a file, a pipe or standard input (`-`), which is noted as an input of the job.
void read_lines(const std::filesystem::path& path, LineSink sink, const std::string& encoding = {});

/// The lines of bytes in memory.
void split_lines(const std::string& name, std::string_view bytes, LineSink sink);

/// Hands every line of some text to a sink.
using LineSource = FunctionRef<void(LineSink)>;

} // namespace powertrain::io
