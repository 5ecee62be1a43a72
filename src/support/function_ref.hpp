#pragma once

#include <type_traits>
#include <utility>

namespace powertrain {

template <class Signature> class FunctionRef;

/// A callable parameter that, unlike std::function, never allocates. It does not own the callable.
template <class Result, class... Arguments> class FunctionRef<Result(Arguments...)> {
public:
    template <class Function,
              class = std::enable_if_t<std::is_invocable_v<const Function&, Arguments...>>>
    FunctionRef(const Function& function) // NOLINT(google-explicit-constructor)
        : function_(&function), call_([](const void* erased, Arguments... arguments) -> Result {
              return (*static_cast<const Function*>(erased))(std::forward<Arguments>(arguments)...);
          }) {}

    Result operator()(Arguments... arguments) const {
        return call_(function_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* function_;
    Result (*call_)(const void*, Arguments...);
};

} // namespace powertrain
