#include "io/text_lines.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <utility>

#include <poll.h>
#include <unistd.h>

#include "support/file_errors.hpp"
#include "support/text.hpp"

namespace powertrain::io {
namespace {

void append_utf8(std::string& text, char32_t point) {
    const int tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    const unsigned lead = tail == 0 ? 0 : 0xff80U >> tail;
    text += static_cast<char>(lead | (point >> (6 * tail)));
    for (int byte = tail - 1; byte >= 0; --byte) {
        text += static_cast<char>(0x80U | ((point >> (6 * byte)) & 0x3fU));
    }
}

} // namespace

void LineSplitter::feed(std::string_view bytes, LineSink sink) {
    if (encoding_ == Encoding::bytes) {
        split(bytes, sink);
        return;
    }
    undecoded_ += bytes;
    if (encoding_ == Encoding::unknown) {
        if (undecoded_.empty() || undecoded_ == "\xff" || undecoded_ == "\xfe") {
            return;
        }
        if (!undecoded_.starts_with("\xff\xfe") && !undecoded_.starts_with("\xfe\xff")) {
            encoding_ = Encoding::bytes;
            split(std::exchange(undecoded_, {}), sink);
            return;
        }
        encoding_ = undecoded_[0] == '\xff' ? Encoding::utf16_little : Encoding::utf16_big;
    }
    split(decode_utf16(), sink);
}

void LineSplitter::finish(LineSink sink) {
    if (!undecoded_.empty()) {
        throw FileError(name_, "ends in the middle of a UTF-16 character");
    }
    if (!partial_.empty()) {
        deliver(std::exchange(partial_, {}), sink);
    }
}

std::string LineSplitter::decode_utf16() {
    const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
    const auto unit = [&](std::size_t at) -> char32_t {
        return static_cast<unsigned char>(undecoded_[at + high]) * 256U +
               static_cast<unsigned char>(undecoded_[at + 1 - high]);
    };
    std::string text;
    std::size_t at = 0;
    for (; at + 2 <= undecoded_.size(); at += 2) {
        char32_t point = unit(at);
        if (point >= 0xd800 && point < 0xdc00) {
            if (at + 4 > undecoded_.size()) {
                break;
            }
            at += 2;
            point = 0x10000 + ((point & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
        }
        append_utf8(text, point);
    }
    undecoded_.erase(0, at);
    return text;
}

void LineSplitter::split(std::string_view text, LineSink sink) {
    while (!text.empty()) {
        if (std::exchange(after_return_, false) && text.front() == '\n') {
            text.remove_prefix(1);
            continue;
        }
        const auto* ending = std::find_if(text.begin(), text.end(), [](char byte) {
            return byte == '\n' || byte == '\r' || byte == '\0';
        });
        const std::string_view line(text.begin(), ending);
        if (partial_.size() + line.size() > max_line_bytes) {
            throw FileError(name_, concat("line ", lines_ + 1, " is longer than the limit of ",
                                          format_bytes(max_line_bytes)));
        }
        if (ending == text.end()) {
            partial_ += line;
            return;
        }
        if (*ending == '\0') {
            throw FileError(name_, concat("is not text: line ", lines_ + 1, " holds a zero byte"));
        }
        if (partial_.empty()) {
            deliver(line, sink);
        } else {
            deliver(std::exchange(partial_, {}).append(line), sink);
        }
        after_return_ = *ending == '\r';
        text.remove_prefix(line.size() + 1);
    }
}

void LineSplitter::deliver(std::string_view line, LineSink sink) {
    // Files that were joined have a byte order mark at each join.
    constexpr std::string_view mark = "\xef\xbb\xbf";
    sink(line.starts_with(mark) ? line.substr(mark.size()) : line, ++lines_);
}

std::string input_name(const std::filesystem::path& path) {
    return path == "-" ? "standard input" : path.string();
}

void read_blocks(const std::filesystem::path& path,
                 FunctionRef<void(std::string_view bytes, bool more)> sink) {
    const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
    std::unique_ptr<std::FILE, decltype(close)> file(nullptr, close);
    if (path != "-") {
        file.reset(std::fopen(path.c_str(), "rbe"));
        if (!file) {
            throw_system_error(path, "open");
        }
    }
    pollfd input{file ? fileno(file.get()) : STDIN_FILENO, POLLIN, 0};
    std::string block(std::size_t{1} << 18U, '\0');
    while (true) {
        const ssize_t count = ::read(input.fd, block.data(), block.size());
        if (count == 0) {
            return;
        }
        if (count > 0) {
            sink({block.data(), static_cast<std::size_t>(count)}, ::poll(&input, 1, 0) > 0);
        } else if (errno == EAGAIN) {
            ::poll(&input, 1, -1);
        } else if (errno != EINTR) {
            throw_system_error(input_name(path), "read");
        }
    }
}

void read_lines(const std::filesystem::path& path, LineSink sink) {
    LineSplitter splitter(input_name(path));
    read_blocks(path, [&](std::string_view bytes, bool /*more*/) { splitter.feed(bytes, sink); });
    splitter.finish(sink);
}

void split_lines(const std::string& name, std::string_view text, LineSink sink) {
    LineSplitter splitter(name);
    splitter.feed(text, sink);
    splitter.finish(sink);
}

} // namespace powertrain::io
