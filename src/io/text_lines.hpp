#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/function_ref.hpp"

namespace powertrain::io {

inline constexpr std::size_t max_line_bytes = std::size_t{1} << 30U;

/// Takes a line without its ending, and its number from 1.
using LineSink = FunctionRef<void(std::string_view line, std::size_t number)>;

/// Finds the lines in text that arrives in blocks of any size: UTF-8, an 8-bit encoding or UTF-16
/// with a byte order mark; LF, CRLF or CR.
class LineSplitter {
public:
    /// `name` is the file's, for messages.
    explicit LineSplitter(std::string name) : name_(std::move(name)) {}

    void feed(std::string_view bytes, LineSink sink);
    /// Delivers a last line that has no ending.
    void finish(LineSink sink);

private:
    enum class Encoding { unknown, bytes, utf16_little, utf16_big };

    void split(std::string_view text, LineSink sink);
    void deliver(std::string_view line, LineSink sink);
    std::string decode_utf16();

    std::string name_;
    Encoding encoding_ = Encoding::unknown;
    std::string undecoded_;
    std::string partial_;
    std::size_t lines_ = 0;
    bool after_return_ = false;
};

/// The path, or "standard input" for `-`.
std::string input_name(const std::filesystem::path& path);

/// Hands over the bytes of a file, a pipe or standard input (`-`) as they arrive, with whether
/// more are ready at once.
void read_blocks(const std::filesystem::path& path,
                 FunctionRef<void(std::string_view bytes, bool more)> sink);

/// The lines of such a file, or of text in memory.
void read_lines(const std::filesystem::path& path, LineSink sink);
void split_lines(const std::string& name, std::string_view text, LineSink sink);

/// Hands every line of some text to a sink.
using LineSource = FunctionRef<void(LineSink)>;

} // namespace powertrain::io
