#include <powertrain/io/wlcss.hpp>

#include <algorithm>
#include <cctype>

#include "pipeline/wlcss/export_template.hpp"
#include "pipeline/wlcss/outputs.hpp"
#include "support/arithmetic.hpp"
#include "support/require.hpp"
#include "wlcss/bounds.hpp"
#include "wlcss/model.hpp"

namespace powertrain::io {
namespace {

constexpr std::string_view header_opening = "/* A gesture model from `powertrain wlcss export`";

struct CType {
    std::string name;
    std::size_t bytes;
};

CType unsigned_for(std::size_t highest) {
    return highest <= 0xff     ? CType{"uint8_t", 1}
           : highest <= 0xffff ? CType{"uint16_t", 2}
                               : CType{"uint32_t", 4};
}

/// Anything but plain letters is escaped, so that no text can end a string or a comment.
std::string c_string(std::string_view text) {
    std::string literal = "\"";
    for (const unsigned char byte : text) {
        const bool plain =
            byte < 0x80 && (std::isalnum(byte) != 0 ||
                            std::string_view(" _-+.,()[]").find(static_cast<char>(byte)) !=
                                std::string_view::npos);
        literal += plain ? concat(static_cast<char>(byte))
                         : concat('\\', byte / 64, byte / 8 % 8, byte % 8);
    }
    return literal + '"';
}

template <class T> std::string c_number(T value) {
    std::string text = concat(value);
    if constexpr (std::is_floating_point_v<T>) {
        return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
    return text;
}

/// The text of a header, part by part, with the memory that it takes.
class HeaderWriter {
public:
    HeaderWriter(const wlcss::Model& model, std::string prefix)
        : model_(model), report_{std::move(prefix)}, longest_(wlcss::longest_template(model)),
          step_(model.frames ? model.frames->step : 1) {
        for (std::size_t index = 0; index < model.classes.size(); ++index) {
            const wlcss::Gesture& gesture = model.classes[index];
            const wlcss::Parameters& set =
                model.frames ? model.frames->parameters : gesture.parameters;
            sets_.push_back(set);
            levels_.insert(levels_.end(), gesture.templates.values().begin(),
                           gesture.templates.values().end());
            for (std::size_t pattern = 0; pattern < gesture.templates.size(); ++pattern) {
                first_rows_.push_back(first_rows_.back() + gesture.templates.length(pattern));
                classes_.push_back(index);
                thresholds_.push_back(model.frames ? model.frames->threshold
                                                   : gesture.spot_thresholds[pattern]);
            }
        }
    }

    /// The whole header.
    std::string write() {
        const wlcss::SeriesSummary any{wlcss::template_channels(model_), longest_, 0,
                                       static_cast<std::int32_t>(model_.quantiser.levels - 1)};
        const bool narrow = wlcss::checked_bound(any, any, sets_, model_.table) <= 0x7fff;
        score_ = narrow ? CType{"int16_t", 2} : CType{"int32_t", 4};
        level_ = unsigned_for(model_.quantiser.levels - 1);
        index_ = unsigned_for(classes_.size());
        // With frames a span may stop counting once it is too long for a hit.
        span_ = unsigned_for(model_.frames ? 3 * longest_ + 1 : 0xffffffff);
        write_tables();
        const std::string state = state_struct();
        std::vector<std::string> columns(model_.columns.size());
        std::transform(model_.columns.begin(), model_.columns.end(), columns.begin(), c_string);
        return concat(
            header_opening, ": C99, no heap, no library.\n * It takes ", report_.state_bytes,
            " bytes of RAM for each state, and ", report_.constant_bytes,
            " bytes of constants besides its code.\n",
            columns.empty() ? "" : " * The channels are " + join(columns, ", ") + ".\n",
            model_.rate ? concat(" * It was trained on ", *model_.rate, " samples a second.\n")
                        : "",
            " *", prefixed(c_source::usage), " */\n", prefixed(constants() + state + tables_),
            labels(),
            prefixed(concat(c_source::tracing,
                            model_.frames ? c_source::with_frames : c_source::with_samples,
                            c_source::closing)));
    }

    [[nodiscard]] const ExportModelReport& report() const noexcept { return report_; }

private:
    [[nodiscard]] std::string prefixed(std::string_view source) const {
        std::string upper = report_.prefix;
        std::transform(upper.begin(), upper.end(), upper.begin(), [](char letter) {
            return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
        });
        std::string text;
        while (!source.empty()) {
            const bool lower = source.starts_with("gestures_");
            const bool named = lower || source.starts_with("GESTURES_");
            text += !named ? source.substr(0, 1) : lower ? report_.prefix : upper;
            source.remove_prefix(named ? std::string_view("gestures").size() : 1);
        }
        return text;
    }

    [[nodiscard]] std::string constants() const {
        std::string text =
            "#ifndef GESTURES_MODEL_H\n#define GESTURES_MODEL_H\n\n#include <stdint.h>\n\n";
        const auto define = [&](const char* name, const auto& value) {
            text += concat("#define GESTURES_", name, ' ', value, '\n');
        };
        define("CHANNELS", model_.channels());
        define("CLASSES", model_.classes.size());
        define("DELAY", (model_.frames ? 3 : 2) * longest_ * step_);
        define("STATE_BYTES", report_.state_bytes);
        define("CONSTANT_BYTES", report_.constant_bytes);
        text += "\n/* From here to the functions at the end, all but the hit and the state is "
                "internal. */\n";
        define("WIDTH", wlcss::template_channels(model_));
        define("TEMPLATES", classes_.size());
        define("LONGEST", concat("UINT32_C(", longest_, ')'));
        define("STEP", step_);
        define("LEVELS", model_.quantiser.levels);
        define("QUIET", model_.frames ? model_.frames->quiet : 0);
        define("LONGER(span)", "(gestures_span)((span) + ((span) != (gestures_span)-1))");
        define("DISTANCE(a, b)",
               model_.table.symbols == 0
                   ? "((a) > (b) ? (a) - (b) : (b) - (a))"
                   : concat("gestures_distances[(a) * ", model_.table.symbols, " + (b)]"));
        return concat(
            text, "\ntypedef ", level_.name, " gestures_level;\ntypedef ", score_.name,
            " gestures_score;\ntypedef ", span_.name, " gestures_span;\ntypedef ", index_.name,
            " gestures_index;\n\n",
            "typedef struct {\n    uint64_t start, end; /* both included */\n    int32_t score;\n"
            "    int gesture;\n} gestures_hit;\n");
    }

    std::string state_struct() {
        struct Member {
            CType type;
            const char* name;
            /// 0 for a scalar.
            std::size_t count = 0;
        };
        const CType real{"double", 8};
        const CType count{"uint64_t", 8};
        const CType word{"uint32_t", 4};
        const std::size_t rows = first_rows_.back();
        const std::size_t templates = classes_.size();
        const std::size_t width = wlcss::template_channels(model_);
        std::vector<Member> members{{count, "samples"},
                                    {count, "ticks"},
                                    {count, "first_free"},
                                    {score_, "scores", rows},
                                    {span_, "spans", rows},
                                    {score_, "history", rows},
                                    {score_, "peak_score", templates},
                                    {span_, "peak_span", templates},
                                    {span_, "peak_age", templates}};
        // The frames that a contest spans, or the peaks that fit in three times the longest
        // template.
        std::size_t held = model_.frames ? 5 * longest_ : 0;
        for (std::size_t pattern = 0; !model_.frames && pattern < templates; ++pattern) {
            held += 3 * longest_ / (first_rows_[pattern + 1] - first_rows_[pattern] + 1) + 1;
        }
        members.insert(members.end(),
                       {{span_, "end_age", held}, {span_, "span", held}, {index_, "owner", held}});
        if (model_.frames) {
            members.insert(members.end(), {{score_, "gain", held},
                                           {{"uint8_t", 1}, "quiet", held},
                                           {real, "sums", width},
                                           {real, "last", width / 2},
                                           {word, "filled"},
                                           {level_, "recent", 4 * width}});
        } else {
            members.insert(
                members.end(),
                {{score_, "entry_score", held}, {real, "standing", held}, {word, "entries"}});
        }
        // Widest first, which leaves no padding between them.
        std::stable_sort(members.begin(), members.end(), [](const Member& a, const Member& b) {
            return a.type.bytes > b.type.bytes;
        });
        std::string text = "\ntypedef struct {\n";
        for (const Member& member : members) {
            text += concat("    ", member.type.name, ' ', member.name,
                           member.count == 0 ? "" : concat('[', member.count, ']'), ";\n");
            report_.state_bytes += member.type.bytes * std::max<std::size_t>(member.count, 1);
        }
        report_.state_bytes = round_up(report_.state_bytes, 8);
        return text + "} gestures_state;\n";
    }

    /// `group` values make a row of a table with two axes.
    template <class T>
    void add_table(const CType& type, const char* name, const std::vector<T>& values,
                   std::size_t group = 0) {
        tables_ += concat("\nstatic const ", type.name, " gestures_", name,
                          group == 0 ? "[]" : concat("[][", group, ']'), " = {");
        const std::size_t on_a_line = group != 0 ? group : type.bytes == 8 ? 4 : 20;
        for (std::size_t at = 0; at < values.size(); ++at) {
            tables_ +=
                concat(at % on_a_line != 0 ? " "
                       : group != 0        ? "\n    {"
                                           : "\n    ",
                       c_number(values[at]), group != 0 && (at + 1) % group == 0 ? "}," : ",");
        }
        tables_ += "\n};\n";
        report_.constant_bytes += type.bytes * values.size();
    }

    void write_tables() {
        const CType real{"double", 8};
        const CType integer{"int32_t", 4};
        const wlcss::Standing standing(model_);
        std::vector<std::int32_t> parameters;
        std::vector<double> scales;
        for (std::size_t gesture = 0; gesture < sets_.size(); ++gesture) {
            parameters.insert(parameters.end(), {sets_[gesture].reward, sets_[gesture].penalty,
                                                 sets_[gesture].accepted});
            scales.insert(scales.end(), {standing.floor(gesture), standing.span(gesture)});
            report_.constant_bytes += model_.classes[gesture].label.size() + 1 + sizeof(void*);
        }
        add_table(level_, "templates", levels_);
        add_table({"uint32_t", 4}, "first_rows", first_rows_);
        add_table(index_, "classes", classes_);
        add_table(integer, "thresholds", thresholds_);
        add_table(integer, "parameters", parameters, 3);
        if (model_.frames) {
            std::vector<double> cuts;
            for (const std::vector<double>& feature : model_.frames->cuts) {
                cuts.insert(cuts.end(), feature.begin(), feature.end());
            }
            add_table(real, "cuts", cuts);
        } else {
            add_table(real, "low", model_.quantiser.low);
            add_table(real, "high", model_.quantiser.high);
            add_table(real, "scales", scales, 2);
        }
        if (model_.table.symbols != 0) {
            add_table(integer, "distances", model_.table.distances);
        }
    }

    [[nodiscard]] std::string labels() const {
        std::string text = prefixed("\nstatic const char* const gestures_labels[] = {\n");
        for (const wlcss::Gesture& gesture : model_.classes) {
            text += concat("    ", c_string(gesture.label), ",\n");
        }
        return text + "};\n";
    }

    const wlcss::Model& model_;
    ExportModelReport report_;
    std::size_t longest_;
    std::size_t step_;
    /// For each class; then the templates end to end, and for each of those.
    std::vector<wlcss::Parameters> sets_;
    std::vector<std::int32_t> levels_;
    std::vector<std::size_t> first_rows_{0};
    std::vector<std::size_t> classes_;
    std::vector<std::int32_t> thresholds_;
    CType score_{};
    CType level_{};
    CType index_{};
    CType span_{};
    std::string tables_;
};

std::string c_prefix(const std::filesystem::path& path, const std::string& given) {
    std::string prefix = given.empty() ? path.stem().string() : given;
    std::replace_if(
        prefix.begin(), prefix.end(),
        [](unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) == 0; }, '_');
    const bool is_name =
        !prefix.empty() && std::isalpha(static_cast<unsigned char>(prefix[0])) != 0;
    require(given.empty() || (is_name && prefix == given),
            "wlcss export: a prefix is a letter, then letters, digits and _; got ", given);
    return is_name ? prefix : "gestures";
}

} // namespace

ExportModelReport export_model(const std::filesystem::path& path, const wlcss::Model& model,
                               const ExportModelOptions& options) {
    const JobFiles files(options.write.overwrite);
    wlcss::check_model(model);
    HeaderWriter header(model, c_prefix(path, options.prefix));
    TextOutput out(path, "an exported gesture model", header_opening);
    out.write(header.write());
    out.commit();
    return header.report();
}

} // namespace powertrain::io
