#include "cli/command.hpp"

#include <algorithm>
#include <cstdio>

#include <CLI/CLI.hpp>

#include <powertrain/version.hpp>

#include "support/job_files.hpp"
#include "support/os/files.hpp"
#include "support/os/process.hpp"
#include "support/os/signals.hpp"
#include "support/require.hpp"

namespace powertrain::cli {
namespace {

/// The innermost subcommand that was named.
const CLI::App& chosen_command(const CLI::App& app, std::string& words) {
    words += concat(words.empty() ? "" : " ", app.get_name());
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    return chosen.empty() ? app : chosen_command(*chosen.front(), words);
}

int report_usage_error(const CLI::App& app, const CLI::ParseError& error) {
    std::string words;
    const CLI::App& command = chosen_command(app, words);
    std::string problem = error.what();
    std::vector<std::string> commands;
    for (const CLI::App* subcommand : command.get_subcommands({})) {
        commands.push_back(subcommand->get_name());
    }
    if (!commands.empty()) {
        const std::vector<std::string> unknown = command.remaining();
        problem = concat(unknown.empty() ? "a command is needed"
                                         : "'" + unknown.front() + "' is not a command",
                         "; choose from ", join(commands, ", "));
    }
    std::fputs(
        concat(app.get_name(), ": error: ", problem, "\nSee '", words, " --help'.\n").c_str(),
        stderr);
    return 2;
}

} // namespace

Option Option::required() {
    return Option(option_->required());
}

Option Option::shown_default(const std::string& text) {
    return Option(option_->default_str(text));
}

Option Option::repeated() {
    return Option(option_->expected(1, -1)
                      ->allow_extra_args(option_->get_positional())
                      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
}

Option Option::takes_several() {
    return Option(option_->expected(1, -1)->allow_extra_args());
}

Option Option::alone_means(const std::string& text) {
    return Option(option_->expected(0, 1)->default_str(text));
}

bool Option::given() const {
    return option_->count() != 0;
}

Command Command::subcommand(const std::string& name, const std::string& description) {
    app_->require_subcommand(1);
    return Command(app_->add_subcommand(name, description)
                       ->require_subcommand(0, 1)
                       ->allow_windows_style_options(false));
}

Option Command::parsed(const std::string& name, const std::string& value_name, Parser parser,
                       const std::string& help) {
    auto parse_all = [name, parser = std::move(parser)](const CLI::results_t& texts) {
        try {
            std::for_each(texts.begin(), texts.end(), parser);
        } catch (const InvalidArgument& problem) {
            throw CLI::ValidationError(name, problem.what());
        }
        return true;
    };
    CLI::Option* const option = app_->add_option(name, CLI::callback_t(parse_all), help);
    return Option(option->type_name(value_name)->required(option->get_positional()));
}

Option Command::path(const std::string& name, std::filesystem::path& target,
                     const std::string& help) {
    const auto parse = [&target](const std::string& text) {
        parse_into(text, target);
        note_input(text == "-" ? "/dev/stdin" : target);
    };
    return parsed(name, name.starts_with('-') ? "FILE" : "", parse, help);
}

Option Command::output(const std::string& name, std::filesystem::path& target,
                       const std::string& help) {
    allow_overwrite();
    const auto parse = [&target, outputs = outputs_](const std::string& text) {
        parse_into(text, target);
        if (text == "-" || text.empty()) {
            return;
        }
        if (const os::Destination place = os::destination_of(target); !place.stream) {
            require(std::count(outputs->begin(), outputs->end(), place.path) == 0, text,
                    " is already another output of this command");
            outputs->push_back(place.path);
        }
    };
    return parsed(name, name.starts_with('-') ? "FILE" : "", parse, help);
}

void Command::allow_overwrite() {
    if (app_->get_option_no_throw("--overwrite") == nullptr) {
        app_->add_flag_callback(
            "--overwrite", [] { JobFiles::current()->allow_overwrite(); },
            "Also replace an output that is read-only or holds other data");
    }
}

Option Command::flag(const std::string& name, bool& target, const std::string& help) {
    return Option(app_->add_flag(name, target, help));
}

Option Command::memory(std::size_t& target) {
    const auto parse = [&target](const std::string& text) {
        target = parse_bytes(text).value_or(0);
        require(target != 0, "expected a size such as 512M or 2G, got '", text, '\'');
    };
    return parsed("--memory", "SIZE", parse,
                  "Most memory for the job's buffers, such as 512M or 2G");
}

Option Command::one_of(const std::string& name, const std::vector<std::string>& words,
                       std::function<void(std::size_t)> pick, const std::string& help) {
    const auto parse = [words, pick = std::move(pick)](const std::string& text) {
        const auto word = std::find(words.begin(), words.end(), lower_case(text));
        require(word != words.end(), "expected one of ", join(words, ", "), ", got '", text, '\'');
        pick(static_cast<std::size_t>(word - words.begin()));
    };
    return parsed(name, join(words, "|"), parse, help);
}

void Command::footer(const std::string& text) {
    app_->footer(text);
}

void Command::on_run(std::function<void()> action) {
    app_->callback(std::move(action));
}

int run_program(const std::string& name, const std::string& description, int argc, char** argv,
                const std::function<void(Command)>& declare) {
    os::set_signals_for_a_command();
    const std::vector<std::string> arguments = os::start_command(argc, argv);
    const JobFiles job;
    CLI::App app(description, name);
    app.set_version_flag("--version", concat(name, ' ', version()));
    app.allow_windows_style_options(false); // /dev/stdout and /vsizip/ are paths.
    app.get_formatter()->column_width(34);
    std::string problem;
    try {
        declare(Command(&app));
        app.parse(std::vector(arguments.rbegin(), arguments.rend())); // CLI11 takes from the back.
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) {
            return 0;
        }
        problem = "cannot write to standard output";
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return report_usage_error(app, error);
    } catch (const std::bad_alloc&) {
        problem = "out of host memory";
    } catch (const std::exception& error) {
        problem = error.what();
    }
    std::fflush(stdout);
    std::fputs(concat(name, ": error: ", problem, '\n').c_str(), stderr);
    return 1;
}

} // namespace powertrain::cli
