#include "support/require.hpp"

#include <algorithm>

namespace powertrain {

void require_dtype(std::string_view role, const ArrayLayout& array,
                   std::initializer_list<DType> allowed) {
    if (std::find(allowed.begin(), allowed.end(), array.dtype()) != allowed.end()) {
        return;
    }
    std::string names;
    for (const DType& dtype : allowed) {
        const bool last = &dtype + 1 == allowed.end();
        names += concat(names.empty() ? "" : last ? " or " : ", ", dtype);
    }
    refuse(role, " must be ", names, ", not ", array.dtype());
}

void require_not_empty(std::string_view role, const ArrayLayout& array) {
    require(array.size() != 0, role, " is empty: its shape is ", array.shape());
}

void require_layout(std::string_view role, const ArrayLayout& array, DType dtype,
                    const Shape& shape) {
    require(array.dtype() == dtype && array.shape() == shape, role, " must be ", dtype, ' ', shape,
            ", not ", array.dtype(), ' ', array.shape());
}

} // namespace powertrain
