#include "io/text_lines.hpp"

#include <algorithm>
#include <utility>

#include <powertrain/error.hpp>

#include "support/os/byte_streams.hpp"
#include "support/text.hpp"

namespace powertrain::io {

void LineSplitter::feed(std::string_view bytes, LineSink sink) {
    undecoded_ += bytes;
    // A byte order mark has up to three bytes.
    if (decoder_ || undecoded_.size() >= 3) {
        decode(sink);
    }
}

void LineSplitter::finish(LineSink sink) {
    decode(sink);
    if (!undecoded_.empty()) {
        fail_to_decode();
    }
    if (!partial_.empty()) {
        deliver(std::exchange(partial_, {}), sink);
    }
}

void LineSplitter::decode(LineSink sink) {
    if (!decoder_) {
        const bool wide = undecoded_.starts_with("\xff\xfe") || undecoded_.starts_with("\xfe\xff");
        if (undecoded_.starts_with("\xef\xbb\xbf")) {
            encoding_ = "UTF-8";
        } else if (wide && !lower_case(encoding_).ends_with("32")) {
            encoding_ = "UTF-16";
        }
        decoder_.emplace(encoding_);
    }
    std::string text;
    std::string_view rest = undecoded_;
    const bool sound = decoder_->decode(rest, text);
    undecoded_.erase(0, undecoded_.size() - rest.size());
    split(text, sink);
    if (!sound) {
        fail_to_decode();
    }
}

void LineSplitter::fail_to_decode() const {
    throw FileError(name_, concat("line ", lines_ + 1, " is not text in ", encoding_,
                                  "; name the file's encoding, as in --encoding windows-1252 (in "
                                  "Python and C++, the option encoding), or save it as UTF-8"));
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
            fail_to_decode();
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

void read_lines(const std::filesystem::path& path, LineSink sink, const std::string& encoding) {
    LineSplitter splitter(input_name(path), encoding);
    os::read_blocks(path, input_name(path),
                    [&](std::string_view bytes, bool /*more*/) { splitter.feed(bytes, sink); });
    splitter.finish(sink);
}

void split_lines(const std::string& name, std::string_view bytes, LineSink sink) {
    LineSplitter splitter(name);
    splitter.feed(bytes, sink);
    splitter.finish(sink);
}

} // namespace powertrain::io
