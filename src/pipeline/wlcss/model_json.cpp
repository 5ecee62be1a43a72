#include "pipeline/wlcss/model_json.hpp"

#include <limits>

#include <nlohmann/json.hpp>

#include <powertrain/io/wlcss.hpp>

#include "support/escape.hpp"
#include "support/require.hpp"

namespace powertrain::io {
namespace {

using Json = nlohmann::json;

constexpr int model_version = 2;
constexpr int max_model_depth = 16;

template <class Numbers> std::string json_list(const Numbers& numbers) {
    std::string text = "[";
    for (const auto number : numbers) {
        text += concat(text.size() == 1 ? "" : ", ", number);
    }
    return text + "]";
}

// Written by hand, so that a template or a row of the table is one line.
std::string gesture_json(const wlcss::Gesture& gesture) {
    std::vector<std::string> templates;
    for (std::size_t index = 0; index < gesture.templates.size(); ++index) {
        templates.push_back(
            concat("        {",
                   gesture.spot_thresholds.empty()
                       ? ""
                       : concat("\"spot_threshold\": ", gesture.spot_thresholds[index], ", "),
                   "\"samples\": ", json_list(gesture.templates[index]),
                   gesture.raw_templates.empty()
                       ? ""
                       : ",\n         \"raw\": " + json_list(gesture.raw_templates[index]),
                   '}'));
    }
    const auto& [reward, penalty, accepted] = gesture.parameters;
    return concat("    {\n      \"label\": ", json_string(gesture.label),
                  ",\n      \"reward\": ", reward, ",\n      \"penalty\": ", penalty,
                  ",\n      \"accepted\": ", accepted,
                  ",\n      \"threshold\": ", gesture.threshold, ",\n      \"templates\": [\n",
                  join(templates, ",\n"), "\n      ]\n    }");
}

std::string table_json(const wlcss::DistanceTable& table) {
    std::vector<std::string> rows;
    for (std::size_t row = 0; row < table.symbols; ++row) {
        rows.push_back(
            json_list(std::span(table.distances).subspan(row * table.symbols, table.symbols)));
    }
    return rows.empty() ? "null" : "[\n    " + join(rows, ",\n    ") + "\n  ]";
}

/// The members of an object, which the caller closes.
std::string opened_set(const wlcss::Parameters& set) {
    return concat("{\"reward\": ", set.reward, ", \"penalty\": ", set.penalty,
                  ", \"accepted\": ", set.accepted);
}

std::string frames_json(const std::optional<wlcss::Frames>& frames) {
    if (!frames) {
        return "\"step\": null,\n  \"cuts\": null,\n  \"spot\": null";
    }
    std::vector<std::string> cuts(frames->cuts.size());
    std::transform(frames->cuts.begin(), frames->cuts.end(), cuts.begin(),
                   json_list<std::vector<double>>);
    const auto& [events, background, precision, recall, f1] = frames->validation;
    return concat("\"step\": ", frames->step, ",\n  \"cuts\": [\n    ", join(cuts, ",\n    "),
                  "\n  ],\n  \"spot\": ", opened_set(frames->parameters),
                  ", \"quiet\": ", frames->quiet, ", \"threshold\": ", frames->threshold,
                  "},\n  \"spot_validation\": {\"events\": ", events,
                  ", \"background\": ", background, ", \"precision\": ", precision,
                  ", \"recall\": ", recall, ", \"f1\": ", f1, '}');
}

/// A value in the document, which knows its place for messages.
struct Node {
    const Json& value;
    std::string place;

    void expect(bool holds, std::string_view what) const {
        require(holds, "the model", place.empty() ? "" : "'s ", place, " should be ", what);
    }

    Node operator[](const char* key) const {
        expect(value.is_object(), "an object");
        const std::string inner = concat(place, place.empty() ? "" : ".", key);
        require(value.contains(key), "the model has no ", inner);
        return {value.at(key), inner};
    }

    [[nodiscard]] bool has(const char* key) const {
        return value.is_object() && value.contains(key) && !value.at(key).is_null();
    }

    [[nodiscard]] std::string text() const {
        expect(value.is_string(), "text");
        return value.get<std::string>();
    }

    [[nodiscard]] std::vector<Node> items() const {
        expect(value.is_array(), "a list");
        std::vector<Node> nodes;
        for (const Json& item : value) {
            nodes.push_back({item, concat(place, '[', nodes.size(), ']')});
        }
        return nodes;
    }

    template <class T> static bool holds(const Json& item) {
        using Limits = std::numeric_limits<std::int32_t>;
        if constexpr (std::is_floating_point_v<T>) {
            return item.is_number();
        } else {
            return item.is_number_integer() && item.get<double>() <= Limits::max() &&
                   item.get<double>() >= (std::is_signed_v<T> ? Limits::min() : 0);
        }
    }

    template <class T> [[nodiscard]] T number() const {
        expect(holds<T>(value),
               std::is_floating_point_v<T> ? "a number" : "a whole number in range");
        return value.get<T>();
    }

    template <class T> [[nodiscard]] std::vector<T> numbers() const {
        expect(value.is_array() && std::all_of(value.begin(), value.end(), holds<T>),
               std::is_floating_point_v<T> ? "a list of numbers" : "a list of whole numbers");
        return value.get<std::vector<T>>();
    }
};

wlcss::Parameters parameters_from(const Node& node) {
    return {node["reward"].number<std::int32_t>(), node["penalty"].number<std::int32_t>(),
            node["accepted"].number<std::int32_t>()};
}

void add_template(const Node& node, std::size_t channels, wlcss::IntegerSeries& templates) {
    const std::vector<std::int32_t> samples = node.numbers<std::int32_t>();
    if (templates.empty()) {
        templates = wlcss::IntegerSeries(channels);
    }
    node.expect(!samples.empty() && samples.size() % channels == 0, "one or more whole samples");
    templates.add(samples);
}

wlcss::Gesture gesture_from(const Node& node, const wlcss::Model& model) {
    wlcss::Gesture gesture{node["label"].text(), parameters_from(node),
                           node["threshold"].number<double>()};
    for (const Node& pattern : node["templates"].items()) {
        add_template(pattern["samples"], model.channels() * (model.frames ? 2 : 1),
                     gesture.templates);
        if (!model.frames) {
            gesture.spot_thresholds.push_back(pattern["spot_threshold"].number<std::int32_t>());
        } else if (pattern.has("raw")) {
            add_template(pattern["raw"], model.channels(), gesture.raw_templates);
        }
    }
    return gesture;
}

wlcss::Frames frames_from(const Node& root) {
    const Node spot = root["spot"];
    wlcss::Frames frames{root["step"].number<std::size_t>(),
                         {},
                         parameters_from(spot),
                         spot["quiet"].number<std::int32_t>(),
                         spot["threshold"].number<std::int32_t>()};
    for (const Node& cuts : root["cuts"].items()) {
        frames.cuts.push_back(cuts.numbers<double>());
    }
    if (root.has("spot_validation")) {
        const Node node = root["spot_validation"];
        // Unlike the other counts, a recording's samples may pass 2^31.
        node["background"].expect(node["background"].value.is_number_unsigned(), "a whole number");
        frames.validation = {node["events"].number<std::size_t>(),
                             node["background"].value.get<std::size_t>(),
                             node["precision"].number<double>(), node["recall"].number<double>(),
                             node["f1"].number<double>()};
    }
    return frames;
}

wlcss::DistanceTable table_from(const Node& node) {
    wlcss::DistanceTable table;
    for (const Node& row : node.value.is_null() ? std::vector<Node>() : node.items()) {
        const std::vector<std::int32_t> distances = row.numbers<std::int32_t>();
        row.expect(distances.size() == node.value.size(), "as long as the table has rows");
        table.distances.insert(table.distances.end(), distances.begin(), distances.end());
        ++table.symbols;
    }
    return table;
}

Json parse_document(std::string_view text) {
    // Nothing that we write nests deeply, and a file that does costs memory.
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        at += in_string && byte == '\\' ? 1 : 0;
        in_string = in_string != (byte == '"');
        depth += in_string ? 0 : int{byte == '[' || byte == '{'} - int{byte == ']' || byte == '}'};
        require(depth <= max_model_depth, "the model is nested too deeply to be one");
    }
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        refuse("the model is not valid JSON: ",
               to_utf8(message.substr(message.find(' ') + 1, 200)));
    }
}

} // namespace

std::string json_string(std::string_view text) {
    return Json(to_utf8(text)).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string model_to_json(const wlcss::Model& model) {
    wlcss::check_model(model);
    std::vector<std::string> classes;
    classes.reserve(model.classes.size());
    for (const wlcss::Gesture& gesture : model.classes) {
        classes.push_back(gesture_json(gesture));
    }
    std::vector<std::string> columns(model.columns.size());
    std::transform(model.columns.begin(), model.columns.end(), columns.begin(), json_string);
    const auto& [examples, accuracy, f1] = model.validation;
    return concat("{\n  \"format\": \"", model_format, "\",\n  \"version\": ", model_version,
                  ",\n  \"columns\": ", columns.empty() ? "null" : '[' + join(columns, ", ") + ']',
                  ",\n  \"rate\": ", model.rate ? concat(*model.rate) : "null",
                  ",\n  \"levels\": ", model.quantiser.levels,
                  ",\n  \"low\": ", json_list(model.quantiser.low),
                  ",\n  \"high\": ", json_list(model.quantiser.high),
                  ",\n  \"distance_table\": ", table_json(model.table), ",\n  ",
                  frames_json(model.frames),
                  ",\n  \"blend\": ", model.blend ? opened_set(*model.blend) + '}' : "null",
                  ",\n  \"validation\": {\"examples\": ", examples, ", \"accuracy\": ", accuracy,
                  ", \"f1\": ", f1, "},\n  \"classes\": [\n", join(classes, ",\n"), "\n  ]\n}\n");
}

wlcss::Model model_from_json(std::string_view text) {
    const Json document = parse_document(text);
    const Node root{document, ""};
    require(document.is_object() && document.contains("format") &&
                document.at("format") == std::string(model_format),
            "this is not a gesture model: its format is not \"", model_format, '"');
    const int version = root["version"].number<int>();
    require(version >= 1 && version <= model_version, "the model has version ", version,
            ", and this powertrain reads versions 1 to ", model_version);

    wlcss::Model model;
    model.quantiser = {root["levels"].number<std::size_t>(), root["low"].numbers<double>(),
                       root["high"].numbers<double>()};
    model.table = table_from(root["distance_table"]);
    const Node validation = root["validation"];
    model.validation = {validation["examples"].number<std::size_t>(),
                        validation["accuracy"].number<double>(), validation["f1"].number<double>()};
    if (version >= 2) {
        for (const Node& name :
             root.has("columns") ? root["columns"].items() : std::vector<Node>()) {
            model.columns.push_back(name.text());
        }
        model.rate = root.has("rate") ? std::optional(root["rate"].number<double>()) : std::nullopt;
        model.frames = root.has("cuts") ? std::optional(frames_from(root)) : std::nullopt;
        model.blend =
            root.has("blend") ? std::optional(parameters_from(root["blend"])) : std::nullopt;
    }
    for (const Node& gesture : root["classes"].items()) {
        model.classes.push_back(gesture_from(gesture, model));
    }
    wlcss::check_model(model);
    return model;
}

} // namespace powertrain::io
