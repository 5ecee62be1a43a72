#pragma once

#include <algorithm>
#include <type_traits>

#include "python/convert.hpp"

// One line tells how one of the library's types looks from Python:
//
//   POWERTRAIN_OPTIONS  members are keywords, and so are the members of nested options
//   POWERTRAIN_RECORD   is the package's dataclass of the same name
//   POWERTRAIN_ENUM     values are strings
//   POWERTRAIN_HANDLE   is opaque
namespace powertrain::python {

/// Each specialisation has `visit(value, visitor)`, which calls `visitor(name, member)`.
template <class T> struct Members {};

template <class T>
concept Options = Members<T>::are_keywords;

/// The keywords of one call, which its options take one by one.
class Keywords {
public:
    explicit Keywords(nb::handle given);

    /// An outer member hides a nested one of the same name.
    template <Options T> void read(T& options) {
        Members<T>::visit(options, [&]<class Member>(const char* name, Member& member) {
            if constexpr (!Options<Member>) {
                const nb::object value = take(name);
                if (value.is_valid()) {
                    naming_errors(name, [&] { member = from_python<Member>(value); });
                } else if constexpr (std::is_same_v<Member, Progress>) {
                    member = from_python<Progress>(nb::none());
                }
            }
        });
        Members<T>::visit(options, [&]<class Member>(const char* /*name*/, Member& member) {
            if constexpr (Options<Member>) {
                read(member);
            }
        });
    }

    /// Raises TypeError, listing the known keywords, if another was given.
    void require_all_taken() const;

private:
    nb::object take(const char* name);

    nb::dict left_;
    std::vector<const char*> known_;
};

/// A step that is off unless given: True for its defaults, or a dict of its keywords.
template <Options T> struct Converter<std::optional<T>> {
    static std::optional<T> from(nb::handle value) {
        const bool is_dict = nb::isinstance<nb::dict>(value);
        if (value.is_none() || (!is_dict && !from_python<bool>(value))) {
            return {};
        }
        T options{};
        Keywords keywords(is_dict ? nb::borrow<nb::dict>(value) : nb::dict());
        keywords.read(options);
        keywords.require_all_taken();
        return options;
    }
};

/// The C++ name without its namespaces.
std::string_view record_name(std::string_view type);
nb::object make_record(std::string_view type, const nb::dict& members);

template <class T> struct RecordConverter {
    static T from(nb::handle value) {
        T record{};
        Members<T>::visit(record, [&]<class Member>(const char* name, Member& member) {
            if (!nb::hasattr(value, name)) {
                throw_unexpected(record_name(Converter<T>::name), value);
            }
            naming_errors(name, [&] { member = from_python<Member>(nb::getattr(value, name)); });
        });
        return record;
    }

    static nb::object to(const T& record) {
        nb::dict members;
        Members<T>::visit(record, [&](const char* name, const auto& member) {
            members[name] = to_python(member);
        });
        return make_record(Converter<T>::name, members);
    }
};

/// Takes the command line's spellings too. Raises ValueError, listing the names, for any other.
std::size_t index_of_name(nb::handle value, std::span<const char* const> names);

template <class T> struct EnumConverter {
    static T from(nb::handle value) {
        return Converter<T>::values[index_of_name(value, Converter<T>::names)];
    }

    static nb::object to(T value) {
        const auto& values = Converter<T>::values;
        return nb::str(
            Converter<T>::names[std::find(values.begin(), values.end(), value) - values.begin()]);
    }
};

// Applies `macro` to each of up to 48 names.
#define POWERTRAIN_RESCAN4(...)                                                                    \
    POWERTRAIN_RESCAN(POWERTRAIN_RESCAN(POWERTRAIN_RESCAN(POWERTRAIN_RESCAN(__VA_ARGS__))))
#define POWERTRAIN_RESCAN(...) POWERTRAIN_PASS(POWERTRAIN_PASS(__VA_ARGS__))
#define POWERTRAIN_PASS(...) __VA_ARGS__
#define POWERTRAIN_PARENTHESES ()
#define POWERTRAIN_NEXT() POWERTRAIN_STEP
#define POWERTRAIN_STEP(macro, name, ...)                                                          \
    macro(name) __VA_OPT__(POWERTRAIN_NEXT POWERTRAIN_PARENTHESES(macro, __VA_ARGS__))
#define POWERTRAIN_EACH(macro, ...)                                                                \
    POWERTRAIN_RESCAN4(POWERTRAIN_RESCAN4(                                                         \
        POWERTRAIN_RESCAN4(POWERTRAIN_RESCAN4(POWERTRAIN_STEP(macro, __VA_ARGS__, )))))

#define POWERTRAIN_VISIT(member) visitor(#member, value.member);
#define POWERTRAIN_MEMBERS(Type, keywords, ...)                                                    \
    template <> struct Members<Type> {                                                             \
        static constexpr bool are_keywords = keywords;                                             \
        static void visit(auto& value, auto visitor) {                                             \
            POWERTRAIN_EACH(POWERTRAIN_VISIT, __VA_ARGS__)                                         \
        }                                                                                          \
    }

#define POWERTRAIN_OPTIONS(Type, ...) POWERTRAIN_MEMBERS(Type, true, __VA_ARGS__)

#define POWERTRAIN_RECORD(Type, ...)                                                               \
    POWERTRAIN_MEMBERS(Type, false, __VA_ARGS__);                                                  \
    template <> struct Converter<Type> : RecordConverter<Type> {                                   \
        static constexpr std::string_view name = #Type;                                            \
    }

#define POWERTRAIN_ENUM_NAME(name) #name,
#define POWERTRAIN_ENUM_VALUE(name) Enum::name,
#define POWERTRAIN_ENUM(Type, ...)                                                                 \
    template <> struct Converter<Type> : EnumConverter<Type> {                                     \
        using Enum = Type;                                                                         \
        static constexpr std::array names{POWERTRAIN_EACH(POWERTRAIN_ENUM_NAME, __VA_ARGS__)};     \
        static constexpr std::array values{POWERTRAIN_EACH(POWERTRAIN_ENUM_VALUE, __VA_ARGS__)};   \
    }

} // namespace powertrain::python
