#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

// A thin front for CLI11, whose header is slow to compile and whose numbers follow the locale.
namespace powertrain::cli {

/// Each throws InvalidArgument, saying what it expected.
void parse_into(const std::string& text, std::string& value);
void parse_into(const std::string& text, std::filesystem::path& value);
void parse_into(const std::string& text, std::size_t& value);
void parse_into(const std::string& text, int& value);
/// Also takes a fraction such as 1/255.
void parse_into(const std::string& text, double& value);
void parse_into(const std::string& text, float& value);

template <class T> void parse_into(const std::string& text, std::vector<T>& values);

template <class T> void parse_into(const std::string& text, std::optional<T>& value) {
    parse_into(text, value.emplace());
}

std::vector<std::string> split_list(const std::string& text);

/// A list separated by commas.
template <class T> void parse_into(const std::string& text, std::vector<T>& values) {
    values.clear();
    for (const std::string& piece : split_list(text)) {
        parse_into(piece, values.emplace_back());
    }
}

class Option {
public:
    explicit Option(CLI::Option* option) : option_(option) {}

    Option required();
    /// The default as --help shows it.
    Option shown_default(const std::string& text);
    /// May come several times; the parser sees each.
    Option repeated();
    /// Is followed by one or more values; the parser sees each.
    Option takes_several();
    /// May stand without a value; the parser then sees this one.
    Option alone_means(const std::string& text);
    /// Whether it was on the command line; ask once the command runs.
    [[nodiscard]] bool given() const;

private:
    CLI::Option* option_;
};

/// A command or subcommand. A name such as "--size" is an option, and one such as "IN" a required
/// positional. Targets must outlive parsing: keep them in a shared_ptr that on_run captures.
class Command {
public:
    using Parser = std::function<void(const std::string&)>;

    explicit Command(CLI::App* app) : app_(app) {}

    Command subcommand(const std::string& name, const std::string& description);

    /// `value_name` stands for the value in --help: "WxH". Parsers run in the order declared.
    Option parsed(const std::string& name, const std::string& value_name, Parser parser,
                  const std::string& help);

    template <class T>
    Option value(const std::string& name, const std::string& value_name, T& target,
                 const std::string& help) {
        return parsed(
            name, value_name, [&target](const std::string& text) { parse_into(text, target); },
            help);
    }

    /// A file that the command reads, which no output may then replace.
    Option path(const std::string& name, std::filesystem::path& target, const std::string& help);
    /// A file that it writes. The first brings `--overwrite`, and no two may be the same.
    Option output(const std::string& name, std::filesystem::path& target, const std::string& help);
    /// Only `--overwrite`, for a command whose output is not one path.
    void allow_overwrite();
    Option flag(const std::string& name, bool& target, const std::string& help);
    /// `--memory 512M`, in bytes. Left out, the target keeps its value.
    Option memory(std::size_t& target);

    /// One of several words. The word for the target's present value is shown as the default.
    template <class T>
    Option choice(const std::string& name, T& target,
                  std::vector<std::pair<std::string, T>> choices, const std::string& help) {
        std::vector<std::string> words;
        std::string default_word;
        for (const auto& [word, meaning] : choices) {
            words.push_back(word);
            default_word = meaning == target ? word : default_word;
        }
        auto pick = [&target, choices](std::size_t index) { target = choices[index].second; };
        return one_of(name, words, pick, help).shown_default(default_word);
    }

    /// Text below the options in --help, such as an example.
    void footer(const std::string& text);

    /// An exception from `action` becomes a message on standard error and status 1.
    void on_run(std::function<void()> action);

private:
    Option one_of(const std::string& name, const std::vector<std::string>& words,
                  std::function<void(std::size_t)> pick, const std::string& help);

    CLI::App* app_;
    std::shared_ptr<std::vector<std::filesystem::path>> outputs_ =
        std::make_shared<std::vector<std::filesystem::path>>();
};

/// Parses the command line as `declare` describes it, runs the command and gives the exit status.
int run_program(const std::string& name, const std::string& description, int argc, char** argv,
                const std::function<void(Command)>& declare);

} // namespace powertrain::cli
