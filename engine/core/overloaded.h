#pragma once

namespace headroom {

/// Combines lambdas into one visitor for `std::visit`.
template <typename... Functions>
struct Overloaded : Functions... {
    using Functions::operator()...;
};

} // namespace headroom
