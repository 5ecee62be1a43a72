#include "python/describe.hpp"

#include "support/text.hpp"

namespace powertrain::python {
namespace {

std::string listed(std::span<const char* const> names) {
    std::string text;
    for (const char* name : names) {
        text += concat(text.empty() ? "" : ", ", name);
    }
    return text;
}

} // namespace

Keywords::Keywords(nb::handle given) : left_(nb::steal<nb::dict>(PyDict_Copy(given.ptr()))) {}

nb::object Keywords::take(const char* name) {
    known_.push_back(name);
    return !left_.empty() && left_.contains(name) ? left_.attr("pop")(name) : nb::object();
}

void Keywords::require_all_taken() const {
    if (!left_.empty()) {
        throw nb::type_error(concat("unknown option ", nb::repr(left_.keys()[0]).c_str(),
                                    "; the options are ", listed(known_))
                                 .c_str());
    }
}

std::string_view record_name(std::string_view type) {
    return type.substr(type.rfind(':') + 1);
}

nb::object make_record(std::string_view type, const nb::dict& members) {
    const nb::object records = package_attribute("_records", "RECORDS");
    return records[std::string(record_name(type)).c_str()](**members);
}

std::size_t index_of_name(nb::handle value, std::span<const char* const> names) {
    auto name = from_python<std::string>(value);
    std::replace(name.begin(), name.end(), '-', '_');
    name = name == "float" ? "floating" : name == "auto" ? "automatic" : name;
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
        throw InvalidArgument(concat("expected one of ", listed(names), ", got '", name, "'"));
    }
    return static_cast<std::size_t>(found - names.begin());
}

} // namespace powertrain::python
